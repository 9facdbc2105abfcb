"""Consensus labels as JSON, CSV and text."""

from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import Any

from gate.report.escape import for_spreadsheet, one_line, quoted_csv
from gate.report.wording import counted, grid
from gate.stats.consensus.named import ItemLabel

_CONFIDENCE = {
    "majority": "the share of the item's ratings that gave the label",
    "mean": "100% where raters agree, and 0% where they split between the ends of the scale",
    "weighted": "the label's share of the votes, each weighted by its rater's gold accuracy",
    "dawid-skene": "the model's own probability for the label, which tends to run high",
}
_SHOWN = 20


def consensus_json(
    labels: Sequence[ItemLabel], method: str, notes: Iterable[str]
) -> dict[str, Any]:
    return {
        "method": method,
        "ties": _ties(labels),
        "labels": [label._asdict() for label in labels],
        "notes": list(notes),
    }


def consensus_csv(labels: Sequence[ItemLabel]) -> str:
    rows = ([*cells, " | ".join(map(str, tied))] for *cells, tied in labels)
    safe = ([for_spreadsheet(c) if isinstance(c, str) else c for c in row] for row in rows)
    return quoted_csv(ItemLabel._fields, safe)


def consensus_text(labels: Sequence[ItemLabel], method: str, saved_to: str | None) -> str:
    ties = _ties(labels)
    lines = [
        f"{counted(len(labels) - ties, 'label')} by {method}, and {counted(ties, 'tie')}."
        + (" A tie has no label; ask another rater." if ties else ""),
        f"Confidence is {_CONFIDENCE[method]}.",
        "",
    ]
    shown = labels
    if len(labels) > _SHOWN:
        shown = nsmallest(_SHOWN, labels, key=lambda label: (not label.tied, label.confidence))
        lines.append(f"The {_SHOWN} least certain:")
    lines += grid([("Item", "Question", "Label", "Confidence", "Ratings"), *map(_row, shown)])
    if saved_to:
        lines += ["", f"All are in {saved_to}."]
    elif len(labels) > _SHOWN:
        lines += ["", "For all of them, add --output labels.csv or --json."]
    return "\n".join(lines)


def _ties(labels: Sequence[ItemLabel]) -> int:
    return sum(label.value is None for label in labels)


def _row(label: ItemLabel) -> tuple[object, ...]:
    value = f"{label.value:g}" if isinstance(label.value, float) else str(label.value)
    if label.tied:
        value = f"(tie: {' or '.join(map(str, label.tied))})"
    words = (one_line(text, 40) for text in (label.item_id, label.question, value))
    return *words, f"{label.confidence:.0%}", label.ratings
