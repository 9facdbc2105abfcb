"""Which of a stored round's ratings are evidence about its items, and what they add up to."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from gate.model import Item, Rating, Round, Slice


class LeftOut(StrEnum):
    SKIPPED = "skipped"
    GOLD = "gold item"
    ATTENTION = "attention check"
    SET_ASIDE = "rater set aside"
    RECUSED = "author of the pull request"
    RERATED = "item rated again"
    SECOND_LOOK = "second look"
    REPEATED = "also rated in a later round"


def classified(round: Round) -> Iterator[tuple[Rating, LeftOut | None]]:
    """Each rating, with the reason if it is not one person's own answer on a real item."""
    probes = {probe.key: probe.slice for probe in round.draw.probes}
    barred = round.outcome.raters_set_aside if round.outcome else []
    for rating in round.ratings:
        reasons = (
            (rating.vote is None, LeftOut.SKIPPED),
            (probes.get(rating.key) == Slice.GOLD, LeftOut.GOLD),
            (rating.key in probes, LeftOut.ATTENTION),
            (rating.rater in barred, LeftOut.SET_ASIDE),
            (rating.rater.casefold() in round.recused, LeftOut.RECUSED),
            (rating.attempt != round.attempts.get(rating.key, 0), LeftOut.RERATED),
            (rating.second_look, LeftOut.SECOND_LOOK),
        )
        yield rating, next((reason for applies, reason in reasons if applies), None)


def rated_items(round: Round) -> list[tuple[Item, list[Rating]]]:
    """Each distinct item that has independent ratings, in the order served, with those ratings."""
    ratings: dict[str, list[Rating]] = {}
    for rating, left_out in classified(round):
        if not left_out:
            ratings.setdefault(rating.key, []).append(rating)
    return [
        (item, sorted(ratings.pop(item.key), key=lambda rating: rating.rater))
        for item in round.draw.items
        if item.key in ratings
    ]


def failed_items(round: Round) -> list[Item]:
    """Those that a majority failed, or that lost a comparison, and the failed generations."""
    settlements = round.outcome.settlements if round.outcome else {}
    return [i for i in round.draw.items if i.key in settlements and not settlements[i.key].high]


def votes_differ(ratings: Sequence[Rating]) -> bool:
    return len({rating.vote for rating in ratings}) > 1


def disputed_questions(ratings: Sequence[Rating]) -> list[str]:
    given: dict[str, set[str]] = {}
    for rating in ratings:
        for question, answer in rating.answers.items():
            given.setdefault(question, set()).add(answer)
    return [question for question, answers in given.items() if len(answers) > 1]
