"""Sums over items, taken once for the data as they are or once for each bootstrap resample."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gate.stats.labels import Floats, Ints, Labels

MAX_BLOCKS = 500


@dataclass(frozen=True, eq=False)
class Resamples:
    """Items are drawn in random blocks, so that a resample costs the same for any number of them.

    Up to MAX_BLOCKS items, each is a block of its own, which is the ordinary bootstrap.
    """

    block: Ints
    """The block of each item."""
    draws: Floats
    """How often each resample (a row) holds each block."""

    @classmethod
    def whole(cls, labels: Labels) -> Self:
        return cls(np.zeros(len(labels.per_item), np.intp), np.ones((1, 1)))

    @classmethod
    def bootstrap(cls, labels: Labels, count: int, seed: int) -> Self:
        random = np.random.default_rng(seed)
        rated = np.flatnonzero(labels.per_item)
        blocks = min(len(rated), MAX_BLOCKS)
        block = np.zeros(len(labels.per_item), np.intp)
        block[rated] = random.permutation(len(rated)) % blocks
        picks = random.integers(blocks, size=(count, blocks)) + blocks * np.arange(count)[:, None]
        draws = np.bincount(picks.ravel(), minlength=count * blocks).reshape(count, blocks)
        return cls(block, draws.astype(float))

    def total(self, amounts: Floats, item: Ints | slice = slice(None)) -> Floats:
        """The sum of the amounts in each resample. By default there is one amount per item."""
        return self.draws @ np.bincount(self.block[item], amounts, self.draws.shape[1])

    def totals(self, amounts: Floats | None, item: Ints, column: Ints, width: int) -> Floats:
        """The same, split into columns. Without amounts, it counts."""
        blocks = self.draws.shape[1]
        sums = np.bincount(self.block[item] * width + column, amounts, blocks * width)
        return self.draws @ sums.reshape(blocks, width)


def ratio(above: Floats, below: Floats) -> Floats:
    """NaN, for undefined, wherever the denominator is not positive."""
    quotient = np.full(np.broadcast(above, below).shape, np.nan)
    np.divide(above, below, out=quotient, where=below > 0)
    return quotient


def row_products(left: Floats, right: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", left, right)
    return products
