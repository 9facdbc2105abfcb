"""Signs that a rater's work deserves a look. A flag discards nothing."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from gate.model import Rating, Round

SIGNIFICANCE = 0.01
SIGNIFICANT_Z = 2.576
"""The same level, in standard errors either way."""
_LEAST_FOR_DRIFT = 20


@dataclass(frozen=True, slots=True)
class Flag:
    rater: str
    kind: str
    detail: str


def find_flags(round: Round) -> list[Flag]:
    positions = {item.key: n for n, item in reversed(list(enumerate(round.draw.items)))}
    by_rater = defaultdict(list)
    for rating in round.ratings:
        if rating.vote is not None and rating.key in positions and not rating.reused_from:
            by_rater[rating.rater].append(rating)
    found = []
    for rater, ratings in sorted(by_rater.items()):
        ratings.sort(key=lambda rating: (rating.at, positions[rating.key]))
        first = [rating for rating in ratings if not rating.second_look]
        signs = [*_pace(round, first), *_drift(first)]
        signs += _side_bias(first) if round.config.rubric.comparison else ()
        found += [Flag(rater, kind, detail) for kind, detail in signs]
    return found


def _pace(round: Round, ratings: Sequence[Rating]) -> Iterator[tuple[str, str]]:
    times = [rating.seconds for rating in ratings if rating.seconds is not None]
    fast = round.config.quality.too_fast.total_seconds()
    slow = round.config.quality.too_slow.total_seconds()
    if count := sum(seconds < fast for seconds in times):
        yield "too_fast", f"took under {fast:g} s on {count} of {len(times)} items"
    if count := sum(seconds > slow for seconds in times):
        yield "too_slow", f"took over {slow:g} s on {count} of {len(times)} items"


def _drift(ratings: Sequence[Rating]) -> Iterator[tuple[str, str]]:
    """The items come in random order, so the two halves should look alike."""
    votes = [rating.vote or 0.0 for rating in ratings]
    if len(votes) < _LEAST_FOR_DRIFT:
        return
    half, mean = len(votes) // 2, fmean(votes)
    early, late = fmean(votes[:half]), fmean(votes[-half:])
    error = math.sqrt(2 * fmean((vote - mean) ** 2 for vote in votes) / half)
    if abs(early - late) > SIGNIFICANT_Z * error:
        yield "drift", f"favoured {early:.0%} of their first items and {late:.0%} of their last"


def _side_bias(ratings: Sequence[Rating]) -> Iterator[tuple[str, str]]:
    picked_a = [(r.vote == 1) != r.flipped for r in ratings if r.vote != 0.5]
    picks, most = len(picked_a), max(sum(picked_a), len(picked_a) - sum(picked_a))
    if 2 * sum(math.comb(picks, n) for n in range(most, picks + 1)) / 2**picks <= SIGNIFICANCE:
        side = "A" if most == sum(picked_a) else "B"
        yield "side_bias", f"chose side {side} {most} times in {picks}, though sides are shuffled"
