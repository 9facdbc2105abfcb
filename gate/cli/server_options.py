"""What `gate serve` and `gate links` share."""

from pathlib import Path

import click

from gate.backends.web.database import LOCAL_DATABASE

database_option = click.option(
    "--database",
    "database_path",
    type=click.Path(path_type=Path, dir_okay=False),
    default=LOCAL_DATABASE,
    envvar="GATE_SERVER_DATABASE",
    show_default=True,
    show_envvar=True,
    help="The server's SQLite file.",
)
