"""Fleiss' kappa, as Gwet extends it to tables with gaps."""

import numpy as np

from gate.stats.agreement.percent import percent
from gate.stats.agreement.resamples import Resamples, ratio
from gate.stats.labels import Floats, Labels


def chance_of_differing(labels: Labels, resamples: Resamples) -> Floats:
    """For two ratings drawn at random, where each item weighs the same, even if rated once."""
    item, value, votes = labels.cells
    sums = resamples.totals(votes / labels.per_item[item], item, value, len(labels.scale))
    shares = ratio(sums, sums.sum(axis=1, keepdims=True))
    return np.asarray((shares * (1 - shares)).sum(axis=1))


def fleiss(labels: Labels, resamples: Resamples) -> Floats:
    return 1 - ratio(1 - percent(labels, resamples), chance_of_differing(labels, resamples))
