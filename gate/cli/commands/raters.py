from dataclasses import asdict
from pathlib import Path

import click

from gate.cli.options import config_option, json_option, print_json
from gate.report.escape import for_terminal
from gate.report.raters import raters_text
from gate.run.project import Project
from gate.run.stored import rater_records


@click.command("raters")
@config_option
@json_option
def command(config_path: Path, wants_json: bool) -> None:
    """Show how each rater has worked, across rounds.

    That is their volume, gold accuracy, agreement with peers, leniency and pace.
    """
    lines, rounds, open_rounds = rater_records(Project.load(config_path))
    if wants_json:
        raters = [asdict(line) for line in lines]
        print_json({"raters": raters, "rounds": rounds, "open_rounds": open_rounds})
    else:
        click.echo(for_terminal(raters_text(lines, rounds, open_rounds)))
