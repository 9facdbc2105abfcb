"""A round's HTML report and a pilot's results, as fit the place where they will be read."""

from collections.abc import Sequence

from gate.model import Round
from gate.ratings.coding import read_labels
from gate.ratings.stored import open_round, round_rows, round_scales
from gate.report.details import withheld
from gate.report.html import as_html
from gate.report.model import Report
from gate.report.pilot import PilotReport, build_pilot_report
from gate.run.project import Project
from gate.run.stored import withholds_text
from gate.stats.agreement.summary import Agreement, summarize


def html_report(project: Project, round: Round, report: Report) -> str:
    history = project.store().history()
    return as_html(report, round, _agreements(round), history, not withholds_text(project))


def pilot_report(project: Project, pilot: Round, notices: Sequence[str] = ()) -> PilotReport:
    report = build_pilot_report(pilot, _agreements(pilot), notices)
    if withholds_text(project):
        report.disagreements = list(map(withheld, report.disagreements))
    return report


def _agreements(round: Round) -> list[Agreement]:
    """Just what `gate agreement` finds in the round."""
    if round.summary().is_open or not any(round_rows(round, with_tie_breaks=False)):
        return []
    tables = read_labels(open_round(round, with_tie_breaks=False), round_scales(round))
    return [summarize(table) for table in tables]
