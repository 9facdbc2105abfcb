"""Who or what is asking for a verdict."""

import getpass
import subprocess
from collections.abc import Mapping
from pathlib import Path

from gate.model import Origin

# For each CI system: the variables that name the run, the pull request, the branch and the person.
_SYSTEMS = {
    "GITLAB_CI": (
        "CI_PIPELINE_ID",
        "CI_MERGE_REQUEST_IID",
        "CI_COMMIT_REF_NAME",
        "GITLAB_USER_LOGIN",
    ),
    "JENKINS_URL": ("BUILD_TAG", "CHANGE_ID", "BRANCH_NAME", "BUILD_USER_ID"),
    "GITHUB_ACTIONS": ("GITHUB_RUN_ID", "", "GITHUB_REF_NAME", "GITHUB_ACTOR"),
}


def detect_origin(environment: Mapping[str, str], folder: Path) -> Origin:
    system = next((name for name in _SYSTEMS if environment.get(name)), None)
    if system is None:
        return Origin()
    run, request, branch, actor = (environment.get(name, "") for name in _SYSTEMS[system])
    # GitLab has no attempt number, but a retried job gets a higher id.
    attempt = environment.get("GITHUB_RUN_ATTEMPT") or environment.get("CI_JOB_ID") or "1"
    return Origin(
        actor=actor,
        lineage=f"pr/{request}" if request else f"branch/{branch}",
        commit=git(folder, "rev-parse", "--verify", "HEAD"),
        sources=git(folder, "rev-parse", "--verify", "HEAD^{tree}"),
        ci_run=run,
        ci_attempt=int(attempt),
    )


def person(origin: Origin, folder: Path) -> str:
    return origin.actor or git(folder, "config", "user.name") or getpass.getuser()


def git(folder: Path, *arguments: str) -> str:
    """What git prints, or nothing where there is no git or no repository."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    except FileNotFoundError:
        return ""
    return done.stdout.strip()
