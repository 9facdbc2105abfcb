"""The ratings of a stored round."""

from collections.abc import Iterator

from gate.model import Item, Rating, Round, Standing
from gate.ratings.scales import Scale, scale_of
from gate.ratings.source import Row, Source, in_batches

_PREFERENCES = ("baseline", "tie", "output")


def rating_rows(round_: Round, rating: Rating, item: Item) -> Iterator[Row]:
    """A row for each answer."""
    place = f"task {rating.task}"
    for question in round_.config.rubric.questions:
        if answer := rating.answers.get(question.id):
            yield Row(place, item.id, rating.rater, question.id, answer, rating.seconds)


def round_rows(round_: Round, with_tie_breaks: bool = True) -> Iterator[Row]:
    """Each rater's independent answers on the release's own items.

    Left out are skips, second looks, gold items, attention checks, raters who were set aside,
    and ratings from before a `gate rerate`.
    """
    items = {item.key: item for item in reversed(round_.draw.items)}
    records = round_.outcome.raters if round_.outcome else {}
    set_aside = {name for name, record in records.items() if record.standing == Standing.SET_ASIDE}
    settlements = round_.outcome.settlements.values() if round_.outcome else ()
    tie_breaks = {index for one in settlements for index in one.used if index not in one.first}
    seen = set()
    for index, rating in enumerate(round_.ratings):
        if (
            rating.key in items
            and rating.vote is not None
            and not rating.second_look
            and rating.rater not in set_aside
            and rating.attempt == round_.attempts.get(rating.key, 0)
            and (with_tie_breaks or index not in tie_breaks)
            and (rating.key, rating.rater) not in seen
        ):
            seen.add((rating.key, rating.rater))
            yield from rating_rows(round_, rating, items[rating.key])


def open_round(round_: Round, with_tie_breaks: bool) -> Source:
    return Source(
        f"round {round_.id}",
        lambda _: in_batches(round_rows(round_, with_tie_breaks)),
        has_fixed_answers=True,
    )


def round_scales(round_: Round) -> dict[str, Scale]:
    return {
        question.id.casefold(): scale_of(
            _PREFERENCES if question.type == "pairwise" else list(question.answers),
            is_ordered=question.type == "scale",
        )
        for question in round_.config.rubric.questions
    }


def round_gold(round_: Round) -> dict[str, tuple[int, int]]:
    """How many gold items each rater got right, and how many they saw."""
    records = round_.outcome.raters if round_.outcome else {}
    return {
        name.casefold(): (record.gold_right, record.gold_seen)
        for name, record in records.items()
        if record.gold_seen and record.standing != Standing.SET_ASIDE
    }
