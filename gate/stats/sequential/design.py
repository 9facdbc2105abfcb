"""What a pass-rate test is asked to show, and the counts that follow from it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

# 0.55 * 100 is 55.00000000000001, and 55 of 100 must reach a floor of 0.55.
_ROUNDING = 1e-14


@dataclass(frozen=True)
class RateDesign:
    """With `ties`, outcomes are 0, 0.5 or 1; without, 0 or 1.

    `strata` is the pool's count in each judge stratum, lowest scores first.
    """

    pool: int
    floor: float
    target: float
    confidence: float
    ties: bool = False
    strata: tuple[int, ...] = ()

    @property
    def step(self) -> float:
        """The smallest difference between two totals."""
        return 0.5 if self.ties else 1.0

    def total_for(self, rate: float, items: int) -> float:
        """The least total with which this many items reach the rate."""
        return math.ceil(rate * items / self.step * (1 - _ROUNDING)) * self.step

    @property
    def floor_total(self) -> float:
        return self.total_for(self.floor, self.pool)

    @property
    def target_total(self) -> float:
        return max(self.total_for(self.target, self.pool), self.floor_total)


class Stop(NamedTuple):
    passed: bool
    items: int
