"""Which stored round a run belongs to, and what earlier rounds forbid."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from gate.model import Origin, Summary, Verdict

CARRIED_PASS_LASTS = timedelta(days=7)


def matching_round(
    history: Sequence[Summary], identity: str, outputs_digest: str
) -> Summary | None:
    same = (e for e in history if (e.identity, e.outputs_digest) == (identity, outputs_digest))
    return next(same, None)


def watched_round(history: Sequence[Summary], identity: str, now: datetime) -> Summary | None:
    """With `watch`: the round on other outputs of the same watched files, while it still holds."""
    same = (entry for entry in history if entry.identity == identity)
    latest = max(same, key=lambda entry: entry.opened_at, default=None)
    if latest is None:
        return None
    # Outputs that came out the same under other files may never have been generated from these.
    is_stale = any(
        entry.outputs_digest == latest.outputs_digest
        and entry.watched != latest.watched
        and entry.opened_at < latest.opened_at
        for entry in history
    )
    has_lapsed = now > (latest.decided_at or latest.opened_at) + CARRIED_PASS_LASTS
    return None if is_stale or (has_lapsed and latest.verdict.lets_through) else latest


def was_blocked(history: Sequence[Summary], outputs_digest: str) -> bool:
    return any(e.outputs_digest == outputs_digest and e.verdict.blocks_for_good for e in history)


def round_of_earlier_attempt(history: Sequence[Summary], origin: Origin) -> Summary | None:
    """The round that this CI run used before it was re-run, if there was exactly one."""
    found = [
        entry
        for entry in history
        if any(
            origin.ci_run and seen.ci_run == origin.ci_run and seen.ci_attempt < origin.ci_attempt
            for seen in entry.origins
        )
    ]
    return found[0] if len(found) == 1 else None


def blocked_on_same_sources(history: Sequence[Summary], origin: Origin) -> Summary | None:
    """The latest finished round on these source files, if it blocked them."""
    finished = [
        entry
        for entry in history
        if origin.sources
        and entry.verdict != Verdict.PENDING
        and any(seen.sources == origin.sources for seen in entry.origins)
    ]
    latest = max(finished, key=lambda entry: entry.opened_at, default=None)
    return latest if latest and latest.verdict != Verdict.PASS else None


def in_lineage(history: Sequence[Summary], lineage: str) -> list[Summary]:
    """The rounds of one pull request or branch, the one last asked for at the end."""
    found = [entry for entry in history if lineage in entry.asked_by]
    return sorted(found, key=lambda entry: entry.asked_by[lineage])


def is_left(entry: Summary, history: Sequence[Summary]) -> bool:
    """No pull request or branch that asked for the round is still waiting for it."""
    return not any(is_awaited_by(history, lineage, entry.id) for lineage in entry.asked_by)


def is_awaited_by(history: Sequence[Summary], lineage: str, round_id: str) -> bool:
    """Whether this is the round that the pull request or branch last asked for."""
    return any(entry.id == round_id for entry in in_lineage(history, lineage)[-1:])
