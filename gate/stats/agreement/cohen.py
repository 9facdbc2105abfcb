"""Cohen's kappa, on the items that both raters rated, weighted by position in the scale."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gate.stats.agreement.resamples import Resamples, ratio
from gate.stats.labels import Floats, Ints, Labels

POWERS = {"cohen": 0, "cohen_linear": 1, "cohen_quadratic": 2}


class Pair(NamedTuple):
    """Two raters, the items that they share, and what each gave them."""

    raters: tuple[int, int]
    item: Ints
    left: Ints
    right: Ints


def pairs(labels: Labels, raters: Iterable[int]) -> Iterator[Pair]:
    """Each two of these raters who share an item."""
    given = {}
    for rater in raters:
        rows = labels.rater == rater
        given[int(rater)] = labels.item[rows], labels.value[rows].astype(np.intp)
    for (one, (items, values)), (other, (their_items, theirs)) in combinations(given.items(), 2):
        shared, left, right = np.intersect1d(items, their_items, True, return_indices=True)
        if len(shared):
            yield Pair((one, other), shared, values[left], theirs[right])


def kappa(pair: Pair, resamples: Resamples, width: int, power: int) -> Floats:
    steps = np.abs(pair.left - pair.right).astype(float)
    observed = resamples.total(steps**power * (steps > 0), pair.item)
    left = resamples.totals(None, pair.item, pair.left, width)
    right = resamples.totals(None, pair.item, pair.right, width)
    return 1 - ratio(observed * left.sum(axis=1), _distance_by_chance(left, right, power))


def mean_kappa(labels: Labels, resamples: Resamples, power: int) -> Floats:
    """Over the pairs for whom it is defined, each weighted by the items that they share."""
    total, weight = np.zeros((2, len(resamples.draws)))
    for pair in pairs(labels, np.flatnonzero(labels.per_rater)):
        kappas = kappa(pair, resamples, len(labels.scale), power)
        total += len(pair.item) * np.nan_to_num(kappas)
        weight += len(pair.item) * ~np.isnan(kappas)
    return ratio(total, weight)


def _distance_by_chance(left: Floats, right: Floats, power: int) -> Floats:
    """Summed over every rating of one rater with every rating of the other."""
    size = left.sum(axis=1, keepdims=True)
    if power == 0:
        terms = left * (size - right)
    elif power == 1:
        below_left, below_right = left.cumsum(axis=1), right.cumsum(axis=1)
        terms = below_left * (size - below_right) + below_right * (size - below_left)
    else:
        position = np.arange(left.shape[1])
        mean = ratio((right @ position)[:, None], size)
        terms = size * (left + right) * (position - mean) ** 2
    return np.asarray(terms.sum(axis=1))
