"""The choice of where state is kept."""

from gate.backends import Surroundings
from gate.config import Config
from gate.store.local import FolderVault
from gate.store.vault import Vault

STATE_FOLDER = ".gate"


def open_vault(config: Config, surroundings: Surroundings) -> Vault:
    return FolderVault(surroundings.folder / STATE_FOLDER, config.name)
