"""Gwet's AC1 and AC2. Both count every declared category, used or not."""

import numpy as np

from gate.stats.agreement.disagreement import squared_differences
from gate.stats.agreement.fleiss import chance_of_differing
from gate.stats.agreement.percent import mean_over_pairs, percent
from gate.stats.agreement.resamples import Resamples, ratio
from gate.stats.labels import Floats, Labels


def ac1(labels: Labels, resamples: Resamples) -> Floats:
    return _corrected(labels, resamples, 1 - percent(labels, resamples), len(labels.scale))


def ac2_quadratic(labels: Labels, resamples: Resamples) -> Floats:
    positions = labels.scale / (np.ptp(labels.scale) or 1)
    observed = mean_over_pairs(labels, resamples, squared_differences(labels, positions))
    total_weight = len(positions) ** 2 * (1 - 2 * float(positions.var()))
    return _corrected(labels, resamples, observed, total_weight)


def _corrected(
    labels: Labels, resamples: Resamples, disagreement: Floats, total_weight: float
) -> Floats:
    size = len(labels.scale)
    if size < 2:
        return np.full_like(disagreement, np.nan)
    chance = total_weight / (size * (size - 1)) * chance_of_differing(labels, resamples)
    return 1 - ratio(disagreement, 1 - chance)
