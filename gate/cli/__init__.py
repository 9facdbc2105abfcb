"""Arguments, environment and exit codes."""

from gate.cli.group import main

__all__ = ["main"]
