from pathlib import Path

import click

from gate.cli.options import config_option, json_option, print_json
from gate.run.starter import write_starter


@click.command("init")
@config_option
@json_option
def command(config_path: Path, wants_json: bool) -> None:
    """Write a commented starter config."""
    write_starter(config_path)
    if wants_json:
        print_json({"written": [str(config_path)]})
    else:
        click.echo(
            f"Wrote {config_path}. Put in your outputs file, questions and raters; then\n"
            "  gate check   shows what a rater will see\n"
            "  gate run     opens a round and waits for the verdict"
        )
