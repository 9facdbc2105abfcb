"""Agreement between raters, one statistic a file, all on the long table."""

from gate.stats.agreement.estimates import (
    NAMES,
    intervals,
    mean_pairwise_cohen,
    standard_error,
    statistic,
    statistics,
)

__all__ = ["NAMES", "intervals", "mean_pairwise_cohen", "standard_error", "statistic", "statistics"]
