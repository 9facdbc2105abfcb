"""How many ratings a round takes for a given number of random items."""

from dataclasses import dataclass

import numpy as np

from gate.config import Config
from gate.model import Pace
from gate.rules.design import least_items, max_items
from gate.stats.sequential.design import Floats, Ints
from gate.stats.sequential.forecast import Limits


@dataclass(frozen=True, slots=True)
class Sizes:
    pool: int
    fixed: int = 0
    """The regression items and the edge cases."""
    gold: int = 0
    """The most gold items that one rater can be served."""
    identical: float = 0.0
    """In a comparison, the share of pairs that tie without a rating."""


@dataclass(frozen=True, slots=True)
class Workload:
    config: Config
    pace: Pace
    sizes: Sizes
    split_rate: float

    @property
    def limits(self) -> Limits:
        config, pool = self.config, self.sizes.pool
        return Limits(least_items(config, pool), max_items(config, pool), self.pace == Pace.BATCHES)

    def items(self, random_items: Ints) -> Ints:
        doubtful = min(self.config.sample.doubtful, self.sizes.pool)
        # An item that is both doubtful and drawn is rated once.
        undrawn = 1 - random_items / max(self.sizes.pool, 1)
        return random_items + self.sizes.fixed + np.rint(doubtful * undrawn).astype(np.intp)

    def ratings(self, random_items: Ints) -> Floats:
        """On average, with tie-breaks, gold items and attention checks."""
        quality = self.config.quality
        real = self.items(random_items) * (1 - self.sizes.identical) * self._ratings_per_item()
        raters = np.minimum(len(self.config.raters.names), real)
        load = real / np.maximum(raters, 1)
        checks, gold = (
            np.maximum(rate * load, rate > 0)
            for rate in (quality.attention_rate, quality.gold_rate)
        )
        ratings: Floats = real + raters * (checks + np.minimum(gold, self.sizes.gold))
        return ratings

    def affordable(self, ratings: int | None) -> int:
        """The most random items that so many ratings pay for; -1 if not even the fixed slices."""
        most = self.limits.most
        if ratings is None:
            return most
        return int(np.searchsorted(self.ratings(np.arange(most + 1)), ratings, "right")) - 1

    def _ratings_per_item(self) -> float:
        raters = self.config.raters
        if raters.per_item > 1 or len(raters.names) == 1:
            return self._with_tie_breaks(raters.per_item)
        return 1 - raters.overlap + raters.overlap * self._with_tie_breaks(2)

    def _with_tie_breaks(self, planned: int) -> float:
        """Only an even number can split. With nobody else to ask, each of them looks again."""
        extra = 1 if len(self.config.raters.names) > planned else planned
        return planned + (0 if planned % 2 else self.split_rate * extra)
