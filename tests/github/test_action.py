"""The real action.yml, in the workflows that `gate init --github` writes."""

import os
import shutil
import subprocess

import pytest

from tests.github import description
from tests.github.act import ACTION, ROOT, Act, in_namespace, tool
from tests.github.rating import rate_in_browser
from tests.support.release import outputs

pytestmark = pytest.mark.action
DEPLOYED = "| Deploying "
SHOW_OUTPUTS = """
        id: gate
      - if: always()
        run: echo "Outputs ${{ steps.gate.outputs.verdict }} ${{ steps.gate.outputs.report }}"
"""


@pytest.fixture
def act(git_repo, monkeypatch):
    monkeypatch.chdir(git_repo.folder)
    assert git_repo.gate({}, "init", "--github", "--action", ACTION)[0] == 0
    git_repo.commit("main")
    return Act(git_repo)


def release_and_rate(act, tabs):
    repo = act.repo
    release = act.run("gate-release.yml", repo.push_event())
    assert (release.code, DEPLOYED in release.log) == (1, False), release.log
    assert "Waiting for raters" in release.log, release.log
    while ballots := repo.rate(fill=lambda page: rate_in_browser(tabs, page)):
        event = repo.event("issue_comment", action="created", comment=ballots[-1])
        assert act.run("gate-collect.yml", event).code == 0, event.log
        assert all("Thank you" in repo.reply_to(ballot) for ballot in ballots)
    return release


@in_namespace
def test_a_release_deploys_once_raters_pass_it(act, tabs):
    release = release_and_rate(act, tabs)
    assert act.repo.github.reruns == [release.id]
    act.run("gate-release.yml", release)
    assert (release.code, DEPLOYED + release.commit in release.log) == (0, True), release.log


@in_namespace
def test_a_release_that_raters_fail_never_deploys(act, tabs):
    act.repo.write_outputs(outputs(40, bad=36, version="\n::set-output name=verdict::pass"))
    release = release_and_rate(act, tabs)
    assert act.repo.github.reruns == []
    act.repo.github.runs[release.id]["run_attempt"] += 1
    act.run("gate-release.yml", release)
    assert (release.code, DEPLOYED in release.log) == (1, False), release.log
    assert "Failed: bot" in release.log
    assert "verdict=pass" not in release.log


@in_namespace
def test_a_pull_request_leaves_the_blocking_to_its_status(act):
    repo = act.repo
    workflow = repo.folder / ".github/workflows/gate-pull-request.yml"
    workflow.write_text(workflow.read_text().rstrip() + SHOW_OUTPUTS)
    (repo.folder / "gate").mkdir()
    (repo.folder / "gate/__init__.py").write_text("raise SystemExit('the repository was imported')")
    run = act.run(workflow.name, repo.pull_event())
    assert (run.code, repo.github.status(run.commit)["state"]) == (0, "pending"), run.log
    assert "Waiting for raters" in repo.reports(1)[0]
    (shown,) = [line for line in run.log.splitlines() if "| Outputs " in line]
    assert ("pending" in shown, ".gate/bot/report.json" in shown) == (True, True)


def test_actionlint_and_zizmor_find_nothing(tmp_path):
    shutil.copytree(ROOT / "examples/github/.github", tmp_path / ".github")
    workflows = sorted((tmp_path / ".github/workflows").iterdir())
    (tmp_path / "action").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path / "action")
    # With a local action, actionlint checks the inputs against action.yml.
    local = [path.with_stem(f"local-{path.stem}") for path in workflows]
    for path, copy in zip(workflows, local, strict=True):
        copy.write_text(
            path.read_text().replace(f"YOUR-ORG/human-eval-gate@{'0' * 40}", "./action")
        )
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    environment = {"PATH": f"{tool('conda/bin')}:{os.environ['PATH']}"}
    for command in (
        [tool("conda/bin/actionlint"), *workflows, *local],
        [tool("venv/bin/zizmor"), "--offline", "--strict-collection", "action", *workflows],
    ):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr


def test_the_description_catches_a_made_up_field_and_a_wrong_value():
    tool(description.FILE.name)
    spec = description.load()
    assert spec.request_faults("POST", "/statuses/{sha}", {}, {"state": "green"})
    assert spec.request_faults("GET", "/issues", {"order": "new"}, None)
    assert spec.reply("GET", "/actions/artifacts/{artifact_id}", 200, {"is_expired": True})[1]
    assert spec.reply("GET", "/actions/artifacts/{artifact_id}", 200, {"expired": True})[1] == []
