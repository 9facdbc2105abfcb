from typing import Any

import click

from gate.cli.acting import action_options, record


@click.command("extend")
@click.option(
    "--items",
    "more_items",
    type=click.IntRange(min=1),
    help="How many more random items to allow. The default is half as many again, if needed.",
)
@click.option("--reason", default="", help="Why, for the report.")
@action_options
def command(**options: Any) -> None:
    """Give a round more time or more items.

    The same test goes on, so a pass still means what it did.
    """
    record("extend", **options)
