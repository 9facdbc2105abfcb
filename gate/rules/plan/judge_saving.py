"""How many ratings the judge saved: what the same answers would have needed without it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from gate.model import Pace, Round, Settlement, Slice, Status
from gate.rules.design import least_items, rate_design
from gate.rules.plan.outlook import forecast_on
from gate.rules.plan.rated_items import Rated
from gate.rules.plan.workload import Workload
from gate.stats.sequential import RateDesign, next_horizon, walk


@dataclass(frozen=True, slots=True)
class Usage:
    items: float
    """The random items up to the test's answer."""
    handed_out: float
    ratings: float
    passes: float
    """The chance of a pass, or for one round 1 or 0."""


@dataclass(frozen=True, slots=True)
class Saving:
    with_judge: Usage
    without_judge: Usage
    is_at_least: bool = False
    """The ratings end before a test without the judge would have, and the rest count as passes."""
    is_average: bool = False

    @property
    def ratings(self) -> float:
        return self.without_judge.ratings - self.with_judge.ratings


def saving_in(round: Round) -> Saving | None:
    """None unless the sequential test reached an answer."""
    design = rate_design(round.config, round.draw.pool, round.draw.strata)
    if design is None or round.outcome is None or round.is_pilot:
        return None
    rate = round.outcome.rate_check
    if rate is None or rate.status not in (Status.PASS, Status.FAIL):
        return None
    rerun = _Rerun(round, rate.status == Status.PASS, rate.items)
    without = rerun.usage(replace(design, strata=()))
    return Saving(rerun.usage(design), without, is_at_least=without.items > rerun.known)


def average_saving(workload: Workload, rated: Sequence[Rated]) -> Saving | None:
    """Over draw orders, in a round whose pool is these items."""
    if rate_design(workload.config, len(rated)) is None:
        return None
    outcomes = np.array([one.outcome or 0.0 for one in rated])
    usages = []
    for scores in (np.array([one.item.judge for one in rated], np.float64), None):
        stops = forecast_on(workload, outcomes, scores)
        figures = (stops.needed, stops.handed_out, workload.ratings(stops.handed_out), stops.passed)
        usages.append(Usage(*(float(figure.mean()) for figure in figures)))
    return Saving(usages[0], usages[1], is_average=True)


class _Rerun:
    """A round's random items, walked again. Those that nobody rated are taken to pass."""

    def __init__(self, round: Round, has_passed: bool, decided_at: int) -> None:
        assert round.outcome is not None
        self.round, self.least = round, least_items(round.config, round.draw.pool)
        self.items = round.draw.items_in(Slice.RANDOM)[: round.max_items]
        results = [round.outcome.settlements.get(item.key) for item in self.items]
        self.results = {
            item.key: result for item, result in zip(self.items, results, strict=True) if result
        }
        self.free = {i.key for i in self.items if i.error is not None or i.output == i.baseline}
        self.known = max(len(list(takewhile(_is_rated, results))), decided_at)
        self.outcomes = [
            result.low if result and has_passed and index < self.known else _at_best(result)
            for index, result in enumerate(results)
        ]
        counted = sum(round.draw.items[p].slice == Slice.RANDOM for p in round.outcome.counted)
        # Items that the agreement check asked for were needed with a judge or without.
        self.for_agreement = counted if counted > decided_at else 0

    def usage(self, design: RateDesign) -> Usage:
        strata = [item.stratum for item in self.items]
        fail_from = max(self.least, self.round.fail_from)
        stop = walk(design, self.outcomes, strata, pass_from=self.least, fail_from=fail_from)
        items = end = stop.items if stop else len(self.items)
        if self.round.pace == Pace.BATCHES:
            end = max(next_horizon(design, []), self.least)
            while end < items and end <= self.known:
                end = next_horizon(design, self.outcomes[:end], strata)
        end = min(max(end, items, self.for_agreement), len(self.items))
        keys = {item.key for item in self.items[:end]}
        return Usage(items, end, sum(map(self._ratings_of, keys)), bool(stop and stop.passed))

    def _ratings_of(self, key: str) -> int:
        result = self.results.get(key)
        if result and not result.waiting:
            return len(result.used)
        return 0 if key in self.free else self.round.config.raters.per_item


def _is_rated(result: Settlement | None) -> bool:
    return result is not None and not result.waiting


def _at_best(result: Settlement | None) -> float:
    return result.high if result else 1.0
