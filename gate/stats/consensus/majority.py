"""The value with the most votes."""

from typing import NamedTuple

import numpy as np

from gate.stats.labels import Floats, Ints, Labels

ROUNDING = 1e-9


class Consensus(NamedTuple):
    """Each item's best values, sorted by item. An item that is listed more than once is a tie."""

    item: Ints
    value: Ints
    confidence: Floats
    """One for each item."""


def majority(labels: Labels) -> Consensus:
    """The confidence is the value's share of the votes."""
    return best_supported(*labels.cells)


def best_supported(item: Ints, value: Ints, support: Floats, margin: float = ROUNDING) -> Consensus:
    share = support / np.bincount(item, support)[item]
    best = np.zeros(int(item.max()) + 1)
    np.maximum.at(best, item, share)
    leads = share >= best[item] - margin
    return Consensus(item[leads], value[leads], best)
