"""The judge beside people, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from textwrap import fill
from typing import Any

from gate.config import Config
from gate.model import Slice
from gate.report.escape import one_line
from gate.report.wording import EXCERPT, WIDTH, WITHHELD, counted, decimal, grid, paragraphs
from gate.rules.plan.judge_match import JudgeRecord, Match, judge_record
from gate.rules.plan.judge_saving import Saving, Usage
from gate.rules.plan.rated_items import Rated

_MOST_LISTED = 10
_FEW_FAILURES = 10


@dataclass(frozen=True, slots=True)
class Miss:
    id: str
    slice: Slice
    score: float | None
    output: str
    notes: list[str]


@dataclass(frozen=True, slots=True)
class JudgeReport:
    source: str
    is_comparison: bool
    record: JudgeRecord
    missed: list[Miss]
    saving: Saving | None


def judge_report(
    config: Config, source: str, rated: Sequence[Rated], saving: Saving | None, is_withheld: bool
) -> JudgeReport:
    is_comparison = config.rubric.comparison is not None
    record = judge_record(rated, is_comparison)
    missed = [
        Miss(
            one.item.id,
            one.item.slice,
            one.item.judge,
            WITHHELD if is_withheld else one_line(one.item.output, EXCERPT),
            [] if is_withheld else list(one.notes),
        )
        for one in record.missed
    ]
    return JudgeReport(source, is_comparison, record, missed, saving)


def judge_json(report: JudgeReport) -> dict[str, Any]:
    saving = report.saving
    return {
        "source": report.source,
        **asdict(report.record),
        "missed": [asdict(miss) for miss in report.missed],
        "saving": saving and {"ratings": saving.ratings, **asdict(saving)},
    }


def judge_text(report: JudgeReport) -> str:
    sections = [
        fill(_headline(report), WIDTH),
        fill(" ".join(_saving(report.saving)), WIDTH),
        "\n".join(_table(report)),
        fill(" ".join(_reading(report)), WIDTH),
        "\n".join(_missed(report)),
    ]
    return paragraphs(sections)


def _headline(report: JudgeReport) -> str:
    found, failures = report.record, "losses" if report.is_comparison else "failures"
    scope = f"{counted(found.scored, 'item')} of {report.source}"
    if not found.scored:
        return f"No settled item of {report.source} has a score, so the judge cannot be measured."
    alarms = f"raised {counted(found.false_alarms, 'false alarm')}"
    if not found.failures:
        return (
            f"People found no {failures} in {scope}, so it is unknown whether the judge would "
            f"catch one. It {alarms}."
        )
    caught = f"{found.failures - len(found.missed):,} of the {found.failures:,}"
    return f"The judge caught {caught} {failures} that people found in {scope}. It {alarms}."


def _saving(saving: Saving | None) -> Iterator[str]:
    if saving is None:
        yield "There is no saving to count, since no sequential test reached an answer here."
        return
    helped, alone, saved = saving.with_judge, saving.without_judge, round(saving.ratings)
    at_least = "at least " if saving.is_at_least else ""
    if saved > 0:
        amount = f"{at_least}{counted(saved, 'rating')}"
    else:
        amount = "no ratings that can be shown" if saving.is_at_least else "no ratings"
    if saving.is_average:
        effect = f"cost {counted(-saved, 'rating')} more" if saved < 0 else f"save {amount}"
        yield f"In an average round on these items it would {effect}:"
        yield f"{_average(helped)} with the judge, and {_average(alone)} without."
        return
    is_dearer = saved < 0 and not saving.is_at_least
    yield f"It cost {counted(-saved, 'rating')} more." if is_dearer else f"It saved {amount}."
    yield f"The test had its answer after {counted(helped.items, 'random item')}."
    yield f"Without the judge, the same answers would have taken {at_least}{alone.items:,.0f}"
    if saving.is_at_least:
        yield "for a pass. The ratings end before that, so this supposes that all the rest pass."
    elif alone.passes != helped.passes:
        yield f"items, and {'given a' if alone.passes else 'given no'} pass."
    else:
        yield "items."
    if (helped.handed_out, alone.handed_out) != (helped.items, alone.items):
        yield f"Work goes out in batches, so raters get {helped.handed_out:,.0f} with the judge"
        yield f"and {at_least}{alone.handed_out:,.0f} without."


def _average(usage: Usage) -> str:
    return f"{counted(usage.ratings, 'rating')} ({usage.passes:.0%} of rounds pass)"


def _table(report: JudgeReport) -> list[str]:
    judge, people = report.record.judge, report.record.people
    if judge is None:
        return []
    bad, good = (
        ("Picks the baseline", "Picks the output") if report.is_comparison else ("Fails", "Passes")
    )
    titles = [
        "",
        "Gives the same vote as a person",
        f"{bad} where a person did",
        f"{good} where a person did",
        "Agreement beyond chance (alpha)",
    ]
    columns = (titles, ["The judge", *_cells(judge)], ["Another person", *_cells(people)])
    return grid(list(zip(*columns, strict=True)), "")


def _cells(match: Match | None) -> list[str]:
    if match is None:
        return ["unknown"] * 4
    shares = (match.same_vote, match.failures_caught, match.passes_kept)
    return [*("unknown" if s is None else f"{s:.0%}" for s in shares), decimal(match.alpha)]


def _reading(report: JudgeReport) -> Iterator[str]:
    found = report.record
    good, bad = ("a win", "a loss") if report.is_comparison else ("a pass", "a failure")
    if found.people:
        yield "People's match with each other is about the most that a judge can reach."
    if found.ranking is not None:
        yield f"Given {good} and {bad}, the judge scores {good} higher {found.ranking:.0%} of the"
        yield "time; a coin would manage 50%."
    if found.ranking is not None and found.ranking < 0.4 and found.failures >= _FEW_FAILURES:
        yield "Its scores seem to run the wrong way: higher should mean better."
    if found.is_cut and found.pass_from is not None:
        yield f"Here a score of {found.pass_from:.3g} or more is read as {good}, so that the judge"
        yield "marks down about as many items as people did."
    elif found.is_cut:
        yield f"It gave all of these items the same score, which is read as {good}."
    if 0 < found.failures < _FEW_FAILURES:
        yield "People marked so few items down that these figures are rough."
    if found.unscored:
        yield f"Left out for want of a score: {counted(found.unscored, 'item')}."


def _missed(report: JudgeReport) -> Iterator[str]:
    if report.missed:
        yield "Missed by the judge"
    for miss in report.missed[:_MOST_LISTED]:
        yield f"  {one_line(miss.id, 50)} ({miss.slice.replace('_', ' ')}, score {miss.score:.3g})"
        yield f"    {one_line(miss.output, WIDTH - 4) or '(empty)'}"
        yield from (f'    "{one_line(note)}"' for note in miss.notes)
    if len(report.missed) > _MOST_LISTED:
        yield f"  and {len(report.missed) - _MOST_LISTED:,} more; add --json to see all"
