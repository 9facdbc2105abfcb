"""Whether a round's verdict may stand for other outputs than those that raters saw."""

from collections.abc import Sequence

from gate.config import Config
from gate.model import Item, Summary
from gate.rules.history import was_blocked
from gate.rules.sampling import Shuffle

_INSPECTED = 1000


def may_carry(
    config: Config, history: Sequence[Summary], source: Summary, shuffle: Shuffle
) -> bool:
    """No pass is carried to outputs that raters have blocked, or that are plainly broken."""
    if source.verdict.blocks_for_good:
        return True
    if was_blocked(history, shuffle.content):
        return False
    pool, allowed = shuffle.pool, 1 - config.thresholds.min_pass_rate
    return (
        _has_few_broken(pool.fetch(pool.regression), 0)
        and _has_few_broken(pool.fetch(pool.edge_cases), allowed)
        and _has_few_broken(pool.fetch(shuffle.random_rows()[:_INSPECTED].tolist()), allowed)
    )


def _has_few_broken(items: Sequence[Item], share: float) -> bool:
    broken = sum(item.error is not None or not item.output.strip() for item in items)
    return broken <= share * len(items)
