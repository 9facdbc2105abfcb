"""What a pass-rate test is asked to show, and the numbers that follow from it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]

# 0.55 * 100 is 55.00000000000001, yet 55 of 100 must reach a floor of 0.55.
ROUNDING = 1e-14


@dataclass(frozen=True)
class RateDesign:
    """With `ties`, outcomes are 0, 0.5 or 1; without, 0 or 1.

    `strata` is the pool's count in each judge stratum, lowest scores first. A *total* is a sum
    of outcomes.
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

    @property
    def floor_total(self) -> float:
        """The least total with which the pool reaches the floor."""
        return math.ceil(self.floor * self.pool / self.step * (1 - ROUNDING)) * self.step

    @property
    def log_threshold(self) -> float:
        """The log of the evidence that a pass needs."""
        return -math.log1p(-self.confidence) if self.confidence < 1 else math.inf

    def rate_at(self, reach: float) -> float:
        """The rate at `reach` on a scale where the floor is 0 and the target is 1.

        It stops short of perfection, since a bet on that loses everything to one failed item.
        """
        ceiling = 1 - (1 - self.floor) / 10
        gap = min(max(self.target, self.floor), ceiling) - self.floor
        return min(max(self.floor + reach * gap, 0), ceiling)

    def count_at(self, reach: float) -> int:
        """The pool's passes at that rate, kept on the same side of the floor."""
        count = math.floor(self.rate_at(reach) * self.pool * (1 + ROUNDING))
        least = math.ceil(self.floor_total)
        return max(count, least) if reach > 0 else max(min(count, least - 1), 0)


class Stop(NamedTuple):
    passed: bool
    items: int
