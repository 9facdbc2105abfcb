"""Sends a whole document to a file or to standard output."""

import sys
from pathlib import Path

import click

from gate.cli.printing import say
from gate.files.atomic import write_atomically
from gate.report.escape import for_terminal
from gate.run.project import Project

output_option = click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Write to this file. The default is standard output.",
)


def deliver(project: Project, text: str, output: Path | None, encoding: str = "utf-8") -> None:
    if output:
        write_atomically(output, text.encode(encoding))
        say(f"Wrote {output}")
    else:
        is_interpreted = sys.stdout.isatty() or project.surroundings.in_ci
        click.echo((for_terminal(text) if is_interpreted else text).encode(), nl=False)
