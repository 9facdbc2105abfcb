"""All that the page is told. Pass rules stay out, except which answers end an item."""

from typing import Any

from gate.config import Rubric
from gate.config.questions import Question, number_in
from gate.config.rubric import Example
from gate.model import Brief, Card
from gate.page.markdown import text_data

_OWN_KEYS = {"yes_no": "yn", "pairwise": "abt"}
_SPARE_LETTERS = "abcdefhijklmnopqtvyz"
"""The page's own commands have the rest."""


def brief_data(brief: Brief) -> dict[str, Any]:
    rubric = brief.rubric
    return {
        "gate": brief.gate,
        "round": brief.round,
        "deadline": brief.deadline.isoformat(),
        "warning": rubric.content_warning,
        "instructions": text_data(rubric.instructions),
        "questions": [_question(question) for question in rubric.asked],
        "examples": [_example(rubric, example) for example in rubric.examples],
        "edgeCases": [[case.replace("_", " "), text] for case, text in rubric.edge_cases.items()],
        "mistakes": rubric.common_mistakes,
        "decisions": rubric.decisions,
        "breakAfterSeconds": brief.break_after.total_seconds(),
        "breakAfterItems": brief.break_after_items,
    }


def card_data(card: Card) -> dict[str, Any]:
    if isinstance(card.input, str):
        turns = [{"role": "", "text": text_data(card.input)}] if card.input else []
    else:
        turns = [{"role": turn.role, "text": text_data(turn.text)} for turn in card.input]
    return {
        "turns": turns,
        "outputs": [text_data(output) for output in card.outputs],
        "context": [{"name": name, "text": text_data(text)} for name, text in card.context],
        "secondLook": card.second_look,
    }


def _question(question: Question) -> dict[str, Any]:
    keys = iter(_keys(question))
    options = [
        {
            "value": value,
            "meaning": meaning,
            "key": next(keys, ""),
            "ends": question.disqualifying and value not in question.passing_answers,
        }
        for value, meaning in question.answers.items()
    ]
    return {"id": question.id, "ask": question.ask, "type": question.type, "options": options}


def _keys(question: Question) -> list[str]:
    """A digit never stands for another number."""
    if question.type in _OWN_KEYS:
        return list(_OWN_KEYS[question.type])
    if all(number_in(value) is None for value in question.answers):
        return list("123456789" + _SPARE_LETTERS)
    letters = iter(_SPARE_LETTERS)
    return [
        value if len(value) == 1 and value.isdigit() else next(letters, "")
        for value in question.answers
    ]


def _example(rubric: Rubric, example: Example) -> dict[str, Any]:
    outputs = (example.output, example.baseline or "") if rubric.comparison else (example.output,)
    answers = {q.id: q.read(example.answers[q.id]) for q in rubric.asked if q.id in example.answers}
    return {"card": card_data(Card(example.input, outputs)), "answers": answers, "why": example.why}
