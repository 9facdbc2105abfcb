"""Finds the ratings that the judge is measured against."""

from pathlib import Path

from gate.backends.registry import backend_class
from gate.errors import InputError
from gate.model import Slice
from gate.report.plan.judge import JudgeReport, judge_report
from gate.rules.plan.judge_saving import average_saving, saving_in
from gate.rules.plan.rated_items import rated_in, split_rate
from gate.rules.plan.workload import Sizes, Workload
from gate.run.browsing import find_stored
from gate.run.project import Project
from gate.run.recordings import rated_in_file


def judge_in_round(project: Project, id: str | None) -> JudgeReport:
    round = find_stored(project, id)
    if not round.config.outputs.fields.judge:
        raise InputError(
            f"round {round.id} had no judge; set outputs.fields.judge for the next one. To measure "
            "a judge on these ratings, `gate export` them and pass the file to --ratings"
        )
    if round.is_open:
        raise InputError(
            f"round {round.id} is still open, and its raters must not see the judge's scores or "
            "each other's answers; wait for its verdict, or name an earlier one with --round"
        )
    return judge_report(
        round.config,
        f"round {round.id}",
        rated_in(round),
        saving_in(round),
        project.withholds_text,
    )


def judge_in_file(project: Project, ratings: Path) -> JudgeReport:
    config = project.config
    if not config.outputs.fields.judge:
        raise InputError(
            f"{project.path}: names no judge; set outputs.fields.judge to the field with its score"
        )
    rated = rated_in_file(project, ratings)
    pool = [one for one in rated if one.item.slice == Slice.RANDOM]
    sizes = Sizes(len(pool), len(rated) - len(pool))
    workload = Workload(config, backend_class(config.backend).pace, sizes, split_rate(pool) or 0)
    saving = average_saving(workload, pool)
    return judge_report(config, ratings.name, rated, saving, project.withholds_text)
