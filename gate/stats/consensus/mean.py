"""The mean of an item's ratings."""

import numpy as np

from gate.stats.consensus.majority import ROUNDING, Consensus
from gate.stats.labels import Floats, Labels


def mean(labels: Labels) -> tuple[Floats, Floats]:
    """With a confidence that is 1 where raters agree, and 0 where they split between the ends."""
    item, value, votes = labels.cells
    scores, size = labels.scale[value], np.maximum(labels.per_item, 1)
    means = labels.sum_by_item(votes * scores) / size
    deviations = labels.sum_by_item(votes * np.abs(scores - means[item])) / size
    return means, np.clip(1 - 2 * deviations / (np.ptp(labels.scale) or 1), 0, 1)


def nearest_to_mean(labels: Labels) -> Consensus:
    """For ordered words, which have nothing between two levels. Halfway is a tie."""
    means, confidence = mean(labels)
    distances = np.abs(means[:, None] - labels.scale)
    item, value = np.nonzero(distances <= distances.min(axis=1, keepdims=True) + ROUNDING)
    return Consensus(item, value, confidence)
