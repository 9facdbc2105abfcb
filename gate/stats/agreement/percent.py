"""Raw agreement: the share of agreeing pairs, averaged over the items that have a pair."""

from gate.stats.agreement.disagreement import per_pair, unequal_pairs
from gate.stats.agreement.resamples import Resamples, ratio
from gate.stats.labels import Floats, Labels


def mean_over_pairs(labels: Labels, resamples: Resamples, sums: Floats) -> Floats:
    paired = (labels.per_item > 1).astype(float)
    return ratio(resamples.total(per_pair(labels, sums)), resamples.total(paired))


def percent(labels: Labels, resamples: Resamples) -> Floats:
    return 1 - mean_over_pairs(labels, resamples, unequal_pairs(labels))
