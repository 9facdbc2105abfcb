"""Shows a report."""

import sys
from dataclasses import asdict
from typing import NoReturn

from gate.cli.options import print_json
from gate.report.model import Report


def show(report: Report, wants_json: bool) -> None:
    if wants_json:
        print_json(asdict(report))
    else:
        from rich.console import Console

        from gate.report.terminal import as_terminal

        Console(emoji=False, markup=False, highlight=False).print(as_terminal(report))


def finish(report: Report, wants_json: bool) -> NoReturn:
    show(report, wants_json)
    sys.exit(report.exit_code)
