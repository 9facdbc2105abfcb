"""The ratings of a stored round."""

from collections.abc import Iterator

from gate.config.questions import PREFERENCES
from gate.model import Round, Standing
from gate.ratings.scales import Scale, scale_of
from gate.ratings.source import Row, Source, in_batches
from gate.ratings.values import plain, tidy
from gate.rules.analysis.ratings import classified


def round_rows(round_: Round, with_tie_breaks: bool = True) -> Iterator[Row]:
    """Each rater's own answers on the release's items. Identical items go by the first one's id."""
    items = {item.key: item for item in reversed(round_.draw.items)}
    settlements = round_.outcome.settlements.values() if round_.outcome else ()
    tie_breaks = {index for one in settlements for index in one.used if index not in one.first}
    heard = set()
    for index, (rating, left_out) in enumerate(classified(round_)):
        is_wanted = not left_out and (with_tie_breaks or index not in tie_breaks)
        if is_wanted and (rating.key, rating.rater) not in heard:
            heard.add((rating.key, rating.rater))
            place, item = f"task {rating.task}", items[rating.key]
            for question, answer in rating.answers.items():
                yield Row(place, item.id, rating.rater, question, answer, rating.seconds)


def open_round(round_: Round, with_tie_breaks: bool) -> Source:
    return Source(
        f"round {round_.id}",
        lambda _: in_batches(round_rows(round_, with_tie_breaks)),
        has_fixed_answers=True,
    )


def round_scales(round_: Round) -> dict[str, Scale]:
    return {
        plain(question.id): scale_of(
            PREFERENCES if question.type == "pairwise" else list(question.answers),
            is_ordered=question.type == "scale",
        )
        for question in round_.config.rubric.questions
    }


def round_gold(round_: Round) -> dict[str, tuple[int, int]]:
    """How many gold items each rater got right, and how many they saw."""
    records = round_.outcome.raters if round_.outcome else {}
    return {
        tidy(name): (record.gold_right, record.gold_seen)
        for name, record in records.items()
        if record.gold_seen and record.standing != Standing.SET_ASIDE
    }
