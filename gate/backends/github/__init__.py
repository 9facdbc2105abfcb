"""Rating with no server: an offline page, and sealed ballots posted on an issue."""

from gate.backends.github.backend import GitHubBackend

__all__ = ["GitHubBackend"]
