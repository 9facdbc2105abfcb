import os
import signal

import pytest
from hypothesis import settings

from tests.support.release import Release

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A shell ignores Ctrl-C in a background job, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def outside_ci(monkeypatch):
    """The gate acts differently in CI, which is where these tests may be running."""
    for name in os.environ:
        if name.startswith(("GITHUB_", "GITLAB_", "JENKINS_", "CI_")):
            monkeypatch.delenv(name)


@pytest.fixture
def release(tmp_path):
    return Release(tmp_path)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("label_studio"):
            item.add_marker(pytest.mark.xdist_group("label_studio"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("GATE_TESTS_FORBID_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr[-1]}"
    return report
