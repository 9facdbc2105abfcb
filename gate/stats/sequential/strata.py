"""Groups a pool by judge score. Only the scores' order is used, so their scale plays no part."""

from statistics import NormalDist

import numpy as np

from gate.stats.sequential.design import Floats, Ints

# Finer at the ends, where a judge that knows anything puts the failures.
_QUANTILES = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98)


def stratify(scores: Floats) -> tuple[Ints, tuple[int, ...]]:
    """Each item's stratum, and the count in each; no counts if the scores never differ.

    Equal scores share a stratum. Missing scores (NaN) rank in the middle.
    """
    scored = ~np.isnan(scores)
    _, ranks, counts = np.unique(scores[scored], return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return np.zeros(len(scores), np.intp), ()
    middle = np.searchsorted(_midpoints(counts), 0.5)
    levels = np.full(len(scores), middle)
    levels[scored] = ranks + (ranks >= middle)
    bands = np.searchsorted(_QUANTILES, _midpoints(np.bincount(levels)))[levels]
    sizes = np.bincount(bands)
    return (np.cumsum(sizes > 0) - 1)[bands], tuple(sizes[sizes > 0].tolist())


def _midpoints(counts: Ints) -> Floats:
    midpoints: Floats = (np.cumsum(counts) - counts / 2) / counts.sum()
    return midpoints


def normal_scores(shares: Floats) -> Floats:
    """The mean of a standard normal variable over each stratum's range of ranks."""
    normal = NormalDist()
    edges = [normal.pdf(normal.inv_cdf(rank)) for rank in np.cumsum(shares)[:-1]]
    scores: Floats = -np.diff([0.0, *edges, 0.0]) / shares
    return scores
