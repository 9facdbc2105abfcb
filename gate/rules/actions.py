"""The three ways in which a person reopens or overrules a round."""

from gate.errors import InputError, did_you_mean
from gate.model import Action, Cause, Round, Slice, Status, Verdict
from gate.rules.agreement import LEAST_EXTRA_BATCH
from gate.rules.design import drawn_items


def apply(round: Round, action: Action, more_items: int | None = None) -> None:
    """Updates the round in place. An action whose source was already applied does nothing."""
    if action.source and any(done.source == action.source for done in round.actions):
        return
    if not action.by.strip():
        raise InputError(f"{action.kind} needs the name of the person who does it; add --by NAME")
    if action.kind != "accept" and round.verdict.exit_code == 0:
        raise InputError(f"round {round.id} already lets the release through; nothing to do")
    if action.kind == "extend":
        _extend(round, action, more_items)
    elif action.kind == "rerate":
        _rerate(round, action)
    elif action.kind == "override":
        if not action.reason.strip():
            raise InputError("an override needs a reason; say why this release may ship")
        round.freeze(action.at)
    round.actions.append(action)


def _extend(round: Round, action: Action, more_items: int | None) -> None:
    checks = round.outcome.checks if round.outcome else []
    for check in checks:
        if check.status == Status.FAIL and check.cause != Cause.SHOWN:
            way_out = "fix the outputs"
            if check.name.endswith((Slice.REGRESSION, Slice.EDGE_CASES)):
                way_out += ", or use `gate rerate ID` on an item that was misjudged"
            raise InputError(f"more items cannot change the failed {check.name} check; {way_out}")
    causes = {check.cause for check in checks if check.status.value == round.verdict.value}
    needs_items = causes & {Cause.SHOWN, Cause.BUDGET, Cause.UNSETTLED, Cause.DISAGREEMENT}
    if needs_items or more_items:
        counted = sum(
            round.draw.items[position].slice == Slice.RANDOM
            for position in (round.outcome.counted if round.outcome else ())
        )
        if counted >= drawn_items(round.draw):
            raise InputError(
                "every output has been rated, so there is nothing to add"
                if counted == round.draw.pool
                else "the round has used all the items that it drew; raise sample.max_items, "
                "and the next run goes on with the same draw and ratings"
            )
        start = max(counted, round.horizon if round.verdict == Verdict.PENDING else 0)
        until = start + (more_items or max(LEAST_EXTRA_BATCH, counted // 2))
        until = min(until, drawn_items(round.draw))
        round.max_items = max(round.max_items, until)
        round.fail_from = until
        if Cause.DISAGREEMENT in causes:
            round.agreement_from = until
    _reopen(round, action)


def _rerate(round: Round, action: Action) -> None:
    fixed = {
        item.id: item
        for item in round.draw.items
        if item.slice in (Slice.REGRESSION, Slice.EDGE_CASES)
    }
    if action.item not in fixed:
        raise InputError(
            f"{action.item} is not a regression item or an edge case of round {round.id}"
            + (did_you_mean(action.item, fixed) or "; random items are never rated again")
        )
    item = fixed[action.item]
    if item.error is not None:
        raise InputError(f"{item.id} has no output to rate, as its generation failed; fix that")
    round.attempts[item.key] = round.attempts.get(item.key, 0) + 1
    _reopen(round, action)


def require_text(round: Round) -> None:
    if round.is_pruned:
        raise InputError(
            f"round {round.id} was pruned, so there is nothing to show raters; run the gate on "
            "the same outputs, which restores the text, then repeat this"
        )


def _reopen(round: Round, action: Action) -> None:
    require_text(round)
    round.deadline = max(round.deadline, action.at + round.config.timeout)
    round.decided_at = None
    round.is_superseded = False
    if round.outcome:
        round.outcome.verdict = Verdict.PENDING
