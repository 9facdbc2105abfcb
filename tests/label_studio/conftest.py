import pytest

from tests.label_studio.harness import Harness
from tests.label_studio.server import LEGACY_TOKEN, PROGRAM, Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    if not PROGRAM.exists():
        pytest.skip("Label Studio is not installed; run .ci/install-label-studio.sh")
    server = Server(tmp_path_factory.mktemp("label-studio"))
    server.start()
    yield server
    server.stop()


@pytest.fixture
def harness(server, tmp_path):
    return Harness(server, tmp_path, LEGACY_TOKEN)
