"""Pools of real ratings, resampled to a chosen true rate. The other benchmarks share this."""

import csv
import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

POOL = 2000
FLOOR, TARGET = 0.85, 0.925
JUST_BELOW = FLOOR - 1 / POOL
RATES = (0.70, 0.80, 0.925, 0.95, 0.98)
RATERS = ("ana", "ben", "cy")

Floats = NDArray[np.float64]


class Source(NamedTuple):
    folder: str
    question: str
    judge: str
    vote: Callable[[str], float]


PREFERENCES = {"output": 1.0, "tie": 0.5, "baseline": 0.0}
SOURCES = {
    "SummEval consistency": Source(
        "summeval", "consistency", "judge_consistency", lambda value: float(value) >= 4
    ),
    "SummEval fluency": Source(
        "summeval", "fluency", "judge_fluency", lambda value: float(value) >= 4
    ),
    "xsum-factuality": Source("xsum-factuality", "factual", "judge", lambda value: value == "no"),
    "pandalm": Source("pandalm", "preference", "judge", PREFERENCES.__getitem__),
}
SETS = tuple(SOURCES)[:3]


@dataclass(frozen=True)
class Ratings:
    name: str
    votes: Floats
    """A row for each item and a column for each of its three raters."""
    scores: Floats

    @property
    def outcomes(self) -> Floats:
        return np.median(self.votes, axis=1)

    @property
    def with_tie_break(self) -> Floats:
        """Each item's mean ratings when two of its raters go first, and a third on a split."""
        return 2 + (self.votes != np.roll(self.votes, 1, axis=1)).mean(axis=1)


class Estimate(NamedTuple):
    mean: float
    error: float = 0.0

    def __format__(self, spec: str) -> str:
        if spec == "%":
            return f"{Estimate(100 * self.mean, 100 * self.error):.1f}%"
        return f"{self.mean:{spec}}" + (f" ± {self.error:{spec}}" if self.error else "")


def estimate(values: Any) -> Estimate:
    """From independent values."""
    values = np.asarray(values, float)
    return Estimate(values.mean(), values.std(ddof=1) / math.sqrt(len(values)))


def mean_of(estimates: list[Estimate]) -> Estimate:
    means, errors = zip(*estimates, strict=True)
    return Estimate(sum(means) / len(means), math.hypot(*errors) / len(means))


def print_table(header: list[str], rows: list[list[Any]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


@cache
def load(data: Path, name: str) -> Ratings:
    """The items that three people rated."""
    source, votes = SOURCES[name], defaultdict(list)
    with (data / source.folder / "labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["question"] == source.question:
                votes[row["item_id"]].append(source.vote(row["value"]))
    with (data / source.folder / "outputs.jsonl").open(encoding="utf-8") as file:
        rows = [row for row in map(json.loads, file) if len(votes[row["id"]]) == len(RATERS)]
    scores = [PREFERENCES.get(score, score) for score in (row.get(source.judge) for row in rows)]
    return Ratings(name, np.array([votes[r["id"]] for r in rows], float), np.array(scores, float))


def resampled(real: Ratings, rate: float) -> Iterator[Ratings]:
    """Endless pools at exactly that rate, with the real share of ties; always the same ones."""
    luck = np.random.default_rng(crc32(f"{real.name} {rate}".encode()))
    outcomes, halves = real.outcomes, round(2 * rate * POOL)
    wins = (halves - round((outcomes == 0.5).mean() * POOL)) // 2
    ties = halves - 2 * wins
    counts = {0.0: POOL - ties - wins, 0.5: ties, 1.0: wins}
    while True:
        rows = [luck.choice(np.flatnonzero(outcomes == o), n) for o, n in counts.items() if n]
        picked = np.concatenate(rows)
        name = f"{real.name} {luck.integers(2**62)}"
        yield Ratings(name, real.votes[picked], real.scores[picked])


def _shuffled(pool: Ratings) -> Floats:
    return np.random.default_rng(crc32(pool.name.encode())).permutation(pool.scores)


def _blind(pool: Ratings) -> Floats:
    """It sees the 2% that failed in earlier releases, and gives every new failure its top score."""
    scores = pool.scores.copy()
    scores[np.flatnonzero(pool.outcomes == 0)[POOL // 50 :]] = scores.max()
    return scores


BAD_JUDGES: dict[str, Callable[[Ratings], Floats]] = {
    "useless": _shuffled,
    "inverted": lambda pool: -pool.scores,
    "constant": lambda pool: np.ones(POOL),
    "blind to new failures": _blind,
}


def judged_by(pool: Ratings, judge: str) -> Ratings:
    return replace(pool, scores=BAD_JUDGES[judge](pool)) if judge in BAD_JUDGES else pool
