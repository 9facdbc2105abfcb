"""Raters' records as a table."""

from collections.abc import Sequence
from textwrap import wrap

from gate.report.wording import WIDTH, counted, grid, paragraphs
from gate.rules.analysis.rater_records import RaterLine

UNKNOWN = "unknown"
KEY = (
    "Agreement is how often a peer gave the same item the same vote. Leniency is how much more "
    "often than those peers a rater favoured the output. Gold is unknown until a rater has met "
    "some, and pace where the backend does not time ratings."
)


def rater_table(lines: Sequence[RaterLine], with_rounds: bool = True) -> list[list[str]]:
    header = ["Rater", "Rounds", "Ratings", "Gold", "Attention", "Agreement", "Leniency", "Pace"]
    rows = [header, *map(_row, lines)]
    return rows if with_rounds else [[row[0], *row[2:]] for row in rows]


def raters_text(lines: Sequence[RaterLine], rounds: int, open_rounds: int) -> str:
    scope = f"Over {counted(rounds, 'finished round')}, pilots included."
    if open_rounds:
        scope += f" Left out until it is over: {counted(open_rounds, 'open round')}."
    remarks = [remark for line in lines for remark in remarks_on(line)]
    sections = [[scope], grid(rater_table(lines), ""), remarks, wrap(KEY, WIDTH)]
    return paragraphs(map("\n".join, sections))


def remarks_on(line: RaterLine) -> list[str]:
    remarks = []
    if line.times_set_aside:
        remarks.append(f"{line.name} was set aside in {counted(line.times_set_aside, 'round')}.")
    if line.leaning:
        shared = counted(line.shared_items, "shared item")
        remarks.append(f"{line.name} is more {line.leaning} than their peers, over {shared}.")
    return remarks


def _points(share: float) -> str:
    points = round(100 * share)
    return f"{'+' if points > 0 else '-' if points else ''}{counted(abs(points), 'point')}"


def _row(line: RaterLine) -> list[str]:
    skips = f" + {counted(line.skips, 'skip')}" if line.skips else ""
    gold = f"{line.gold_accuracy or 0:.0%} of {line.gold_seen:,}"
    return [
        line.name,
        f"{line.rounds:,}",
        f"{line.ratings:,}{skips}",
        gold if line.gold_seen else UNKNOWN,
        f"{line.attention_right:,} of {line.attention_seen:,}" if line.attention_seen else UNKNOWN,
        UNKNOWN if line.agreement is None else f"{line.agreement:.0%} of {line.shared_items:,}",
        UNKNOWN if line.leniency is None else _points(line.leniency),
        UNKNOWN if line.median_seconds is None else f"{line.median_seconds:.0f} s",
    ]
