"""The pass-rate rule: where a sequence of outcomes stops."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gate.stats.sequential.design import RateDesign, Stop


def stratify(scores: NDArray[np.float64]) -> tuple[NDArray[np.intp], tuple[int, ...]]:
    return np.zeros(len(scores), np.intp), ()


def _evidence(
    y: NDArray[np.float64], pool: int, total: float, null: float, rate: float
) -> NDArray[np.float64]:
    offset = max(null * (1 - rate) / max(rate - null, 1e-9), 1e-9)
    left = total - (np.cumsum(y) - y)
    mean = np.maximum(left, 0) / (pool - np.arange(len(y)))
    return np.where(left < y, np.inf, np.cumsum(np.log((y + offset) / (mean + offset))))


def _passes(design: RateDesign, y: NDArray[np.float64], total: float) -> NDArray[np.bool_]:
    null = max(design.floor_total - design.step, 0) / design.pool
    evidence = _evidence(y, design.pool, total, null, design.target_total / design.pool)
    return evidence >= (-math.log1p(-design.confidence) if design.confidence < 1 else math.inf)


def walk(
    design: RateDesign,
    outcomes: Sequence[float],
    strata: Sequence[int] = (),
    *,
    pass_from: int = 0,
    fail_from: int = 0,
) -> Stop | None:
    y = np.asarray(outcomes, float)
    items, totals = np.arange(1, len(y) + 1), np.cumsum(y)
    passes = _passes(design, y, design.floor_total - design.step)
    passes &= items >= min(pass_from, design.pool)
    against = _evidence(
        1 - y, design.pool, design.pool - design.target_total, 1 - design.target, 1 - design.floor
    )
    fails = (against >= math.log(10)) & (totals / items < design.floor) & (items >= fail_from)
    fails |= items - totals > design.pool - design.floor_total
    stops = np.flatnonzero(passes | fails)
    return Stop(not fails[stops[0]], int(stops[0]) + 1) if len(stops) else None


def settled_by_count(design: RateDesign, outcomes: Sequence[float]) -> bool:
    return len(outcomes) - sum(outcomes) > design.pool - design.floor_total


def lower_bound(
    design: RateDesign, outcomes: Sequence[float], strata: Sequence[int] = (), *, pass_from: int = 0
) -> float:
    y = np.asarray(outcomes, float)
    low, high = 0, round(design.pool / design.step)
    while low < high:
        middle = (low + high) // 2
        if _passes(design, y, middle * design.step)[
            max(min(pass_from, design.pool) - 1, 0) :
        ].any():
            low = middle + 1
        else:
            high = middle
    return low * design.step / design.pool


def shortest_pass(design: RateDesign) -> int:
    stop = walk(design, [1.0] * min(design.pool, 20_000))
    return stop.items if stop else design.pool


def default_max_items(design: RateDesign) -> int:
    gap = max(design.target - design.floor, 1e-3)
    return max(400, math.ceil(17 * design.floor * (1 - design.floor) / gap**2))


def next_horizon(design: RateDesign, outcomes: Sequence[float], strata: Sequence[int] = ()) -> int:
    return min(design.pool, len(outcomes) + math.ceil(1.3 * shortest_pass(design)))
