"""A vote in which raters count by their accuracy on gold items."""

import numpy as np

from gate.stats.consensus.majority import Consensus, best_supported
from gate.stats.labels import Ints, Labels, joint_codes

_PRIOR_ITEMS = 4
_LEAST_WEIGHT = 0.01


def weighted(labels: Labels, right: Ints, seen: Ints) -> Consensus:
    """`right` and `seen` count each rater's gold items. The confidence is a share of the weight.

    Accuracy is drawn toward the panel's, so an untested rater counts as average, never as perfect.
    The weight is its log-odds, which is next to nothing for a rater who does no better than chance.
    """
    width = len(labels.scale)
    usual = (right.sum() + 1) / (seen.sum() + 2)
    accuracy = (right + _PRIOR_ITEMS * usual) / (seen + _PRIOR_ITEMS)
    weights = np.maximum(np.log(max(width - 1, 1) * accuracy / (1 - accuracy)), _LEAST_WEIGHT)
    item, value, _ = labels.cells
    cell = np.searchsorted(item * width + value, joint_codes(labels.item, labels.value, width))
    return best_supported(item, value, np.bincount(cell, weights[labels.rater]).astype(float))
