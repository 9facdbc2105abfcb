"""What a config asks of a release, for its author to check."""

from gate.config import Config
from gate.report.wording import percent


def rules_in_words(config: Config) -> list[str]:
    rubric, floor = config.rubric, percent(config.floor)
    conditions = [
        f"{q.id} is {' or '.join(name for name in q.answers if name in q.passing_answers)}"
        for q in rubric.asked
        if q.passing
    ]
    if rubric.pass_mark is not None:
        scales = ", ".join(question.id for question in rubric.scored)
        conditions.append(f"the mean of {scales} is at least {rubric.pass_mark:g}")
    if rubric.comparison:
        lines = [f"The release must win at least {floor} of the comparisons; a tie is half a win."]
    else:
        lines = [
            f"A rater passes an item if {', and '.join(conditions)}.",
            f"The release must have a pass rate of at least {floor}.",
        ]
    if config.quality.gold and config.quality.gold_rate:
        lines.append(f"Raters are tested on the gold items in {config.quality.gold}.")
    return lines
