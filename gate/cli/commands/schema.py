import click

from gate.cli.printing import print_json
from gate.config.schema import config_schema


@click.command("schema")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def command() -> None:
    """Print the config's JSON Schema, for editors."""
    print_json(config_schema())
