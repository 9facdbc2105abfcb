"""The `gate` command, and the one place where an error becomes an exit code."""

import io
import pkgutil
import sys
import traceback
from importlib import import_module
from typing import Any, NoReturn

import click

from gate.cli import commands
from gate.errors import GateError, InputError
from gate.report.escape import as_json, for_terminal

INTERRUPTED = 130


class Commands(click.Group):
    """Imports only the command that is asked for, to start quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        wants_json = "--json" in ctx.args
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            if wants_json:
                _exit(error.format_message(), error.exit_code, wants_json)
            raise
        except click.exceptions.Exit:
            raise
        except (KeyboardInterrupt, click.Abort):
            _exit("Stopped. Nothing is lost; run the command again.", INTERRUPTED, wants_json)
        except GateError as error:
            _exit(str(error), error.exit_code, wants_json)
        except OSError as error:
            _exit(f"{error}; fix that and run again", GateError.exit_code, wants_json)
        except Exception as error:
            if isinstance(error, UnicodeEncodeError) and sys.getfilesystemencoding() != "utf-8":
                message = "a file's name has letters that this locale lacks; set PYTHONUTF8=1"
                _exit(message, InputError.exit_code, wants_json)
            # Python's own exit code, 1, would read as a fail by the raters.
            _exit(f"{traceback.format_exc()}This is a bug.", GateError.exit_code, wants_json)


def _exit(message: str, code: int, wants_json: bool) -> NoReturn:
    click.echo(for_terminal(message), err=True)
    if wants_json:
        click.echo(as_json({"error": message, "exit_code": code}))
    sys.exit(code)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="human-eval-gate")
def main() -> None:
    """A release gate in which people have the last word.

    \b
    Exit codes: 0 pass or overridden, 1 fail, 2 bad config or input,
    3 pending, 4 inconclusive, 5 a backend or internal error.
    """
