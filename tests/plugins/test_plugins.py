import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gate.backends.registry import GROUP
from tests.support.release import outputs

SOURCE = Path(__file__).parent / "json_files"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder into which pip has installed the plug-in."""
    folder = tmp_path_factory.mktemp("site")
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *options]
    subprocess.run([*pip, "--target", folder, SOURCE], check=True)
    return folder


@pytest.fixture
def installed(site, monkeypatch):
    monkeypatch.syspath_prepend(site)


def run_contract(folder, *path):
    shutil.copy(SOURCE / "contract_tests.py", folder / "test_contract.py")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    command = [sys.executable, "-m", "pytest", "-q"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize(("bad", "code"), [(0, 0), (100, 1)])
def test_a_round_runs_on_an_installed_plugin(release, bad, code):
    release.configure(backend={"type": "json_files", "path": "tasks"})
    release.write_outputs(outputs(bad=bad))
    for _ in range(10):
        if (result := release.gate("run", "--wait", "0")).code != 3:
            break
        for path in release.folder.glob("tasks/*/*.json"):
            task = json.loads(path.read_text())
            answer = "yes" if task["outputs"][0].startswith("good") else "no"
            path.write_text(json.dumps(task | {"answers": {"ok": answer}}))
    assert result.code == code, result.stderr
    assert len(list(release.folder.glob("tasks/*/CLOSED"))) == 1


def test_its_author_can_run_the_contract_suite(site, tmp_path):
    result = run_contract(tmp_path, site)
    assert result.returncode == 0, result.stdout
    assert int(re.search(r"(\d+) passed", result.stdout)[1]) >= 14


def test_the_contract_suite_catches_a_plugin_that_loses_ratings(tmp_path):
    source = (SOURCE / "gate_json_files.py").read_text()
    (tmp_path / "gate_json_files.py").write_text(source.replace("if not path.exists()", "if True"))
    result = run_contract(tmp_path, tmp_path)
    assert "::test_tasks_are_served_once_and_in_order_however_often_ensured" in result.stdout
    assert result.returncode == 1


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize(
    ("backend", "message"),
    [
        ({"type": "json_file"}, "not installed; did you mean json_files?"),
        ({"type": "argilla"}, "write one of sheets, web, github, label_studio, json_files"),
        ({"type": "json_files"}, "backend.path: Field required"),
        ({"type": "json_files", "pth": "a"}, "backend.pth is not a setting of json_files; did you"),
    ],
)
def test_bad_settings_exit_2(release, backend, message):
    result = release.configure(backend=backend).gate("run", "--wait", "0")
    assert result.code == 2
    assert message in result.stderr


def offer(folder, package, name, source):
    (folder / f"{package}.py").write_text(source)
    metadata = folder / f"{package}-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Name: {package}\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[{GROUP}]\n{name} = {package}:Mine\n")


@pytest.mark.parametrize(
    ("package", "source", "message"),
    [
        ("needy", "import its_sdk", "No module named 'its_sdk'"),
        ("exiting", "raise SystemExit(0)", "cannot be loaded: SystemExit(0)"),
        ("unrelated", "Mine = dict", "not a subclass of gate.backends.Backend"),
        ("unfinished", "from gate.backends import Backend as Mine", "open, read, pace"),
    ],
)
def test_a_broken_plugin_exits_5(release, monkeypatch, package, source, message):
    offer(release.folder, package, "mine", source)
    monkeypatch.syspath_prepend(release.folder)
    result = release.configure(backend="mine").gate("run", "--wait", "0")
    assert result.code == 5
    assert f"the plug-in mine ({package}:Mine)" in result.stderr
    assert message in result.stderr


@pytest.mark.parametrize("call", ["validate", "__init__", "open", "read", "acknowledge", "ensure"])
@pytest.mark.usefixtures("installed")
def test_a_plugin_that_exits_in_a_call_does_not_pass_the_release(release, monkeypatch, call):
    monkeypatch.setattr(f"gate_json_files.JsonFiles.{call}", lambda *_: sys.exit())
    release.configure(backend={"type": "json_files", "path": "tasks"})
    result = release.gate("run", "--wait", "0")
    assert result.code == 5
    assert "the plug-in json_files (gate_json_files:JsonFiles) tried to exit" in result.stderr


def test_two_plugins_with_one_name_are_refused(release, monkeypatch):
    offer(release.folder, "first", "mine", "")
    offer(release.folder, "second", "mine", "")
    monkeypatch.syspath_prepend(release.folder)
    result = release.configure(backend="mine").gate("run", "--wait", "0")
    assert result.code == 2
    assert "both first:Mine and second:Mine" in result.stderr


def test_a_plugin_cannot_replace_a_built_in_backend(release, monkeypatch):
    offer(release.folder, "usurper", "sheets", "raise ImportError")
    monkeypatch.syspath_prepend(release.folder)
    assert release.gate("run", "--wait", "0").code == 3
    assert release.sheets()
