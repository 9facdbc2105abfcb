"""What a finished round has taught: regression items, gold, and cases for the rubric."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_low

from gate.model import Item, Rating, Round, Slice, Standing
from gate.rules.analysis.ratings import failed_items, rated_items, votes_differ


@dataclass(frozen=True, slots=True)
class Dispute:
    item: Item
    ratings: Sequence[Rating]
    prevailing: Sequence[Rating]
    """Those with the vote that the item ended on, or the stricter side if it never settled."""


def regression_ids(round: Round) -> list[str]:
    # A pilot's items from gold and from earlier rounds are not among the outputs.
    return [i.id for i in failed_items(round) if i.slice not in (Slice.REGRESSION, Slice.GOLD)]


def gold_items(round: Round) -> list[Item]:
    """Items on which two raters or more all voted alike, with nobody in doubt."""
    return [
        replace(item, id=f"{item.id}@{round.id}", expected=ratings[0].vote)
        for item, ratings in _own_items(round)
        if not votes_differ(ratings)
        and sum(_is_trusted(round, rating) for rating in ratings) > 1
        and ratings[0].vote != 0.5
        and not any(rating.unclear for rating in ratings)
    ]


def disputes(round: Round) -> list[Dispute]:
    found = []
    for item, ratings in _own_items(round):
        if votes_differ(ratings):
            result = round.outcome.settlements.get(item.key) if round.outcome else None
            vote = result.low if result else median_low(r.vote or 0.0 for r in ratings)
            found.append(Dispute(item, ratings, [r for r in ratings if r.vote == vote] or ratings))
    return found


def _own_items(round: Round) -> list[tuple[Item, list[Rating]]]:
    return [pair for pair in rated_items(round) if pair[0].slice != Slice.GOLD]


def _is_trusted(round: Round, rating: Rating) -> bool:
    """As in a verdict, a pass needs a rater who has met the round's checks, if it has any."""
    if not (rating.vote and round.draw.probes) or rating.vetted:
        return True
    record = round.outcome.raters.get(rating.rater) if round.outcome else None
    return record is not None and record.standing == Standing.CLEARED
