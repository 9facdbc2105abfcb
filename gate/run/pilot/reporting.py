"""A pilot's results, as fit the place where they will be read."""

from collections.abc import Sequence

from gate.model import Round
from gate.ratings.stored import round_agreements
from gate.report.details import withheld
from gate.report.pilot.results import PilotReport, build_pilot_report
from gate.run.project import Project


def pilot_report(project: Project, pilot: Round, notices: Sequence[str] = ()) -> PilotReport:
    report = build_pilot_report(pilot, round_agreements(pilot), notices)
    if project.withholds_text:
        report.disagreements = list(map(withheld, report.disagreements))
    return report
