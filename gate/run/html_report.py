"""A round's HTML report and a pilot's results, as fit the place where they will be read."""

from collections.abc import Sequence

from gate.model import Round
from gate.ratings.coding import read_labels
from gate.ratings.source import Source, in_batches
from gate.ratings.stored import round_rows, round_scales
from gate.report.details import withheld
from gate.report.html.page import as_html
from gate.report.model import Report
from gate.report.pilot.results import PilotReport, build_pilot_report
from gate.run.project import Project
from gate.stats.agreement.summary import Agreement, summarize


def html_report(project: Project, round: Round, report: Report) -> str:
    history = project.store().history()
    return as_html(report, round, _agreements(round), history, not project.withholds_text)


def pilot_report(project: Project, pilot: Round, notices: Sequence[str] = ()) -> PilotReport:
    report = build_pilot_report(pilot, _agreements(pilot), notices)
    if project.withholds_text:
        report.disagreements = list(map(withheld, report.disagreements))
    return report


def _agreements(round: Round) -> list[Agreement]:
    """On the items that the round reached; it may hold reused ratings of others."""
    if round.outcome is None or round.is_open:
        return []
    reached = {item.id for item in round.draw.items if item.key in round.outcome.settlements}
    rows = [row for row in round_rows(round, with_tie_breaks=False) if row.item_id in reached]
    source = Source(f"round {round.id}", lambda _: in_batches(rows), has_fixed_answers=True)
    return [summarize(table) for table in read_labels(source, round_scales(round))] if rows else []
