"""State in a folder."""

from collections.abc import Callable
from pathlib import Path

from gate.errors import StateError
from gate.files.atomic import write_atomically
from gate.store.vault import Blobs, Result

LOCK_SECONDS = 120


class FolderVault:
    def __init__(self, root: Path, gate: str) -> None:
        self._root = root
        self._folder = root / gate

    def describe(self, name: str) -> str:
        return str(self._folder / name)

    def view(self, work: Callable[[Blobs], Result]) -> Result:
        return work(self)

    def transact(self, work: Callable[[Blobs], Result]) -> Result:
        from filelock import FileLock, Timeout

        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            # The state holds outputs and gold answers, which must not be committed by accident.
            if not (self._root / ".gitignore").exists():
                write_atomically(self._root / ".gitignore", b"*\n")
            with FileLock(self._folder / "lock", timeout=LOCK_SECONDS):
                return work(self)
        except Timeout:
            raise StateError(f"{self._folder}: another run holds the lock; try again") from None
        except OSError as error:
            raise StateError(
                f"{self._folder}: cannot save the round ({error.strerror}); fix that and run again"
            ) from None

    def read(self, name: str) -> bytes | None:
        try:
            return (self._folder / name).read_bytes()
        except FileNotFoundError:
            return None

    def names(self, folder: str) -> list[str]:
        return [f"{folder}{path.name}" for path in (self._folder / folder).glob("*.json")]

    def write(self, name: str, data: bytes) -> None:
        write_atomically(self._folder / name, data)
