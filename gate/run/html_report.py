"""A round's HTML report. It needs numpy, which `reporting` does without."""

from gate.model import Round
from gate.ratings.stored import round_agreements
from gate.report.html.page import as_html
from gate.report.model import Report
from gate.run.project import Project


def html_report(project: Project, round: Round, report: Report) -> str:
    history = project.store().history()
    return as_html(report, round, round_agreements(round), history, not project.withholds_text)
