"""Shows a report."""

import sys
from dataclasses import asdict
from typing import NoReturn

from gate.cli.printing import print_json, print_rich
from gate.report.model import Report


def show(report: Report, wants_json: bool) -> None:
    if wants_json:
        print_json(asdict(report))
    else:
        from gate.report.terminal import as_terminal

        print_rich(as_terminal(report))


def finish(report: Report, wants_json: bool) -> NoReturn:
    show(report, wants_json)
    sys.exit(report.exit_code)
