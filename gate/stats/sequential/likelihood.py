"""The chance of a sequence of passes and failures, drawn without replacement."""

from functools import lru_cache

import numpy as np

from gate.stats.sequential.design import Floats, Ints

# Stands in for zero, so that an impossible draw is overwhelming evidence and never NaN.
_IMPOSSIBLE = 1e-200


def log_likelihood_ratios(
    pool: int, counts: tuple[int, ...], null: int, passes: Ints, failures: Ints
) -> Floats:
    """How much likelier the draws are from a pool with each of `counts` passes than with `null`.

    One row per count and one column per (passes, failures). The order of the draws cancels out.
    """
    size = 1 << int((passes + failures).max(initial=511)).bit_length()
    per_pass, per_failure = _tables(pool, counts, null, size)
    ratios: Floats = per_pass.take(passes, axis=1) + per_failure.take(failures, axis=1)
    return ratios


@lru_cache(maxsize=16)
def _tables(pool: int, counts: tuple[int, ...], null: int, size: int) -> Floats:
    passes = np.array([*counts, null])
    left = np.stack([passes, pool - passes])[..., None] - np.arange(size - 1)
    logs = np.log(np.maximum(left, _IMPOSSIBLE))
    tables = np.zeros((2, len(counts), size))
    np.cumsum(logs[:, :-1] - logs[:, -1:], axis=2, out=tables[..., 1:])
    return tables
