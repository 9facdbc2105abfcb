import pytest

from tests.support.browser import chromium, tabs
from tests.web.hosts import Host

__all__ = ["chromium", "tabs"]


@pytest.fixture
def host(tmp_path):
    host = Host(tmp_path)
    yield host
    host.server.stop()
