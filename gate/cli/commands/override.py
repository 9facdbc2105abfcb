from typing import Any

import click

from gate.cli.acting import action_options, record


@click.command("override")
@click.option("--reason", required=True, help="Why this release may ship without a pass.")
@action_options
def command(**options: Any) -> None:
    """Let one round through, with your name and reason on the record."""
    record("override", **options)
