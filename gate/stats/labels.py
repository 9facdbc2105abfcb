"""The long table that feeds every statistic."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]


def narrowest(largest: int) -> np.dtype[Any]:
    """The smallest signed integer type that holds it. A million codes add up."""
    return np.min_scalar_type(-largest - 1)


def joint_codes(major: Ints, minor: Ints, width: int) -> Ints:
    """One code for each pair, where `minor` is below `width`."""
    codes = major.astype(narrowest((int(major.max(initial=0)) + 1) * width))
    codes *= width
    codes += minor
    return codes


class Cells(NamedTuple):
    """How many raters gave each item each value, sorted by item and then value. No zeros."""

    item: Ints
    value: Ints
    votes: Floats


@dataclass(frozen=True, eq=False)
class Labels:
    """One question's ratings, a row each. A gap has no row, and no rater has two on an item."""

    item: Ints
    rater: Ints
    value: Ints
    """Indexes into `scale`."""
    scale: Floats
    """The numeric position of each declared category, used or not, in rising order."""

    @cached_property
    def per_item(self) -> Ints:
        return np.bincount(self.item.astype(np.intp))

    @cached_property
    def per_rater(self) -> Ints:
        return np.bincount(self.rater.astype(np.intp))

    @cached_property
    def cells(self) -> Cells:
        width = max(len(self.scale), 1)
        keys, votes = np.unique(joint_codes(self.item, self.value, width), return_counts=True)
        return Cells(*np.divmod(keys.astype(np.intp), width), votes.astype(float))

    def sum_by_item(self, per_cell: Floats) -> Floats:
        return np.bincount(self.cells.item, per_cell, len(self.per_item)).astype(float)


class Kind(StrEnum):
    NUMBERS = "numbers"
    ORDERED = "ordered words"
    UNORDERED = "words"


@dataclass(frozen=True, eq=False)
class NamedLabels:
    """One question's labels, with what each code stands for."""

    question: str
    labels: Labels
    items: Sequence[str]
    raters: Sequence[str]
    values: Sequence[str | float]
    kind: Kind
    is_declared: bool
    """The values are a declared scale, not merely those that occur."""
