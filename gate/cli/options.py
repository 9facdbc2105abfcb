"""Options and output that commands share."""

from pathlib import Path
from typing import Any

import click

from gate.report.escape import as_json, for_terminal

config_option = click.option(
    "-c",
    "--config",
    "config_path",
    type=click.Path(path_type=Path),
    default="gate.yml",
    show_default=True,
    help="The gate's config.",
)
json_option = click.option("--json", "wants_json", is_flag=True, help="Print one JSON document.")
round_option = click.option(
    "--round", "round_id", metavar="ID", help="A stored round. The default is the latest."
)


def print_json(document: Any) -> None:
    click.echo(as_json(document))


def say(message: str) -> None:
    """Progress and asides, which never go to standard output."""
    click.echo(for_terminal(message), err=True)
