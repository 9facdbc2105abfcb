"""The pass-rate rule: where a sequence of outcomes stops, and what it has shown."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gate.stats.sequential.design import Floats, Ints, RateDesign, Stop
from gate.stats.sequential.failing import fails
from gate.stats.sequential.passing import log_evidence, passes, ruled_out


class Crossings(NamedTuple):
    """After each item. Where both boundaries are crossed, it is a fail."""

    passed: NDArray[np.bool_]
    failed: NDArray[np.bool_]
    log_evidence: Floats


def walk(
    design: RateDesign,
    outcomes: Sequence[float],
    strata: Sequence[int] = (),
    *,
    pass_from: int = 0,
    fail_from: int = 0,
) -> Stop | None:
    """The first boundary crossed along the draw order, if any.

    `strata` are those of the drawn items, and may run on past `outcomes`. There is no pass before
    item `pass_from`, and no fail before item `fail_from` unless the pool's count settles it.
    """
    passed, failed, _ = crossings(
        design, *as_arrays(design, outcomes, strata), pass_from, fail_from
    )
    (stops,) = (passed | failed).nonzero()
    return Stop(not failed[stops[0]], int(stops[0]) + 1) if len(stops) else None


def crossings(
    design: RateDesign, outcomes: Floats, strata: Ints | None, pass_from: int, fail_from: int
) -> Crossings:
    """For one draw order, or for one in each row."""
    totals, null = outcomes.cumsum(-1), design.floor_total - design.step
    evidence = log_evidence(design, outcomes, strata, null)
    passed = ruled_out(design, totals, evidence, null)
    passed[..., : _index(design, pass_from)] = False
    failed = fails(design, totals)
    failed[..., : _index(design, fail_from)] = False
    failed |= _floor_out_of_reach(design, np.arange(1, totals.shape[-1] + 1) - totals)
    return Crossings(passed, failed, evidence)


def settled_by_count(design: RateDesign, outcomes: Sequence[float]) -> bool:
    """Whether the pool would miss the floor even if every other item passed."""
    return bool(_floor_out_of_reach(design, len(outcomes) - sum(outcomes)))


def lower_bound(
    design: RateDesign, outcomes: Sequence[float], strata: Sequence[int] = (), *, pass_from: int = 0
) -> float:
    """The lowest pool rate that the same bets have not ruled out.

    It reaches the floor exactly when these outcomes cross the pass boundary, from `pass_from` on.
    """
    values, groups = as_arrays(design, outcomes, strata)

    def plausible(steps: int) -> bool:
        is_ruled_out = passes(design, values, groups, steps * design.step)
        return not is_ruled_out[_index(design, pass_from) :].any()

    floor, top = round(design.floor_total / design.step), round(design.pool / design.step)
    passed = floor == 0 or not plausible(floor - 1)
    low, high = (floor, top) if passed else (0, floor - 1)
    rate = bisect_left(range(top), True, low, high, key=plausible) / top
    return max(rate, design.floor) if passed else rate


def as_arrays(
    design: RateDesign, outcomes: Sequence[float], strata: Sequence[int]
) -> tuple[Floats, Ints | None]:
    count = len(outcomes)
    if count > design.pool:
        raise ValueError(f"{count} outcomes from a pool of {design.pool}")
    if design.strata and len(strata) < count:
        raise ValueError(f"{count} outcomes but only {len(strata)} strata")
    groups = np.asarray(strata[:count], np.intp) if design.strata else None
    return np.asarray(outcomes, np.float64), groups


def _index(design: RateDesign, item: int) -> int:
    return max(min(item, design.pool) - 1, 0)


def _floor_out_of_reach(design: RateDesign, lost: Floats | float) -> np.ndarray | bool:
    return lost > design.pool - design.floor_total
