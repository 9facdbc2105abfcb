"""Settings of the `github` backend."""

from typing import Literal

from gate.config.values import Section


class GitHubSettings(Section):
    type: Literal["github"]
    """Raters post sealed ballots on an issue."""
