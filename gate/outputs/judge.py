"""An automatic score as a number, whether it came as a number, a boolean or a label."""

import math
import re
import unicodedata
from array import array
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gate.files.headers import folded

_LABELS = {
    1.0: "pass passed passing yes y true c correct good ok success right accept accepted safe "
    "output win new better high",
    0.5: "p partial partly partially_correct tie draw equal same unsure maybe medium",
    0.0: "fail failed failing no n false i incorrect bad failure wrong reject rejected unsafe "
    "baseline loss lose old worse low",
}
_SCORES = {label: score for score, labels in _LABELS.items() for label in labels.split()}
_GAPS = {"", "na", "n/a", "#n/a", "none", "null", "error", "unknown", "skipped"}
_NUMBER = re.compile(r"([^%/]+?)\s*(%|/\s*[1-9]\d*)?")


class Scores:
    def __init__(self) -> None:
        self._scores = array("d")
        self._rows_by_label: dict[str, array[int]] = defaultdict(lambda: array("q"))

    def add(self, values: list[Any]) -> None:
        if set(map(type, values)) <= {float, bool}:
            self._scores.extend(values)
            return
        for value in values:
            if isinstance(value, dict):
                value = next((value[k] for k in ("score", "value", "label") if k in value), None)
            if isinstance(value, str):
                self._scores.append(self._from_text(value))
            else:
                is_number = isinstance(value, int | float) and abs(value) < 1e308
                self._scores.append(value if is_number else math.nan)

    def finish(self) -> NDArray[np.float64]:
        scores = np.array(self._scores, dtype=np.float64)
        scores[np.isinf(scores)] = math.nan
        labels = self._rows_by_label
        # A few stray words among scores are gaps. Where most are strange, all are just labels.
        unknown = sum(len(rows) for label, rows in labels.items() if label not in _SCORES)
        if unknown > np.count_nonzero(~np.isnan(scores)):
            scores[:] = math.nan
            # Most outputs are good, so the commonest label is taken to be the best.
            ranked = sorted(labels, key=lambda label: (len(labels[label]), label))
            for rank, label in enumerate(ranked):
                scores[labels[label]] = rank / max(len(ranked) - 1, 1)
        return scores

    def _from_text(self, text: str) -> float:
        try:
            return float(text)
        except ValueError:
            text = unicodedata.normalize("NFKC", text)
        label = folded(text).rstrip(".")
        if label in _GAPS:
            return math.nan
        if label not in _SCORES and (number := _typed_number(text)) is not None:
            return number
        self._rows_by_label[label].append(len(self._scores))
        return _SCORES.get(label, math.nan)


def _typed_number(text: str) -> float | None:
    """0,85 or 85% or 4/5."""
    if not (parts := _NUMBER.fullmatch(text.strip())):
        return None
    try:
        number = float(parts[1].replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number / (100 if parts[2] == "%" else float(parts[2][1:]) if parts[2] else 1)
