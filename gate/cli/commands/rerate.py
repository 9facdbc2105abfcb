from typing import Any

import click

from gate.cli.acting import action_options, record


@click.command("rerate")
@click.argument("item", metavar="ID")
@click.option("--reason", default="", help="Why, for the report.")
@action_options
def command(**options: Any) -> None:
    """Have a regression item or an edge case rated again.

    It goes to raters who have not seen it, where there are any.
    """
    record("rerate", **options)
