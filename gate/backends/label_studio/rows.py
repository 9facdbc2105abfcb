"""From tasks to Label Studio's rows, and from its annotations back to submissions."""

import json
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

from gate.backends.label_studio import interface
from gate.backends.label_studio.api import Annotation, Row
from gate.config import Rubric
from gate.model import Submission, Task


def new_row(task: Task, rubric: Rubric) -> dict[str, Any]:
    data = interface.task_data(task.card, rubric)
    return {"data": data, "meta": {"gate_task": task.id, "digest": _digest(data)}}


def task_of(row: Row) -> str | None:
    """The task that the row shows, or None if its text is not as the gate wrote it."""
    meta = row.meta if isinstance(row.meta, dict) else {}
    return str(meta.get("gate_task")) if meta.get("digest") == _digest(row.data) else None


def submissions(row: Row, rubric: Rubric, emails: Mapping[int, str]) -> Iterator[Submission]:
    task, place = task_of(row), f"Label Studio task {row.id}"
    for annotation in sorted(row.annotations, key=lambda annotation: annotation.id):
        rater = _email(annotation.completed_by, emails)
        sent = Submission(
            # With no task named, the rater stays free to answer the copy that replaces the row.
            task or "",
            rater,
            f"{place}, annotation {annotation.id}",
            skipped=annotation.was_cancelled,
            seconds=annotation.lead_time,
            at=annotation.created_at,
        )
        _fill_in(sent, annotation.result or [], rubric)
        if task is None:
            sent.problem = "the task's text is not as the gate wrote it; rate the fresh copy"
        elif not _is_own(annotation):
            sender = _email(annotation.updated_by, emails)
            sent.problem = f"sent or edited by {sender} under {rater}'s name; answer only your own"
        yield sent
    if row.draft_exists:
        yield Submission("", None, f"{place}, draft", problem="a draft; submit it to make it count")


def _is_own(annotation: Annotation) -> bool:
    if annotation.updated_by is None:
        return not annotation.result
    return annotation.updated_by == annotation.completed_by


def _email(user: int | None, emails: Mapping[int, str]) -> str:
    return emails.get(user or 0) or "an unknown account"


def _fill_in(sent: Submission, result: list[Any], rubric: Rubric) -> None:
    for name, question in interface.controls(rubric).items():
        answers = interface.choices(question)
        if chosen := _values(result, name, "choices"):
            sent.answers[question.id] = " + ".join(answers.get(value, value) for value in chosen)
    sent.note = "\n".join(_values(result, interface.NOTE, "text"))
    sent.unclear = bool(_values(result, interface.UNCLEAR, "choices"))


def _values(result: list[Any], control: str, kind: str) -> list[str]:
    """The server stores any JSON as a result, so nothing about its shape is assumed."""
    values: list[Any] = []
    for part in result:
        if isinstance(part, dict) and part.get("from_name") == control:
            value = part.get("value")
            given = value.get(kind, value) if isinstance(value, dict) else value
            values += given if isinstance(given, list) else [given]
    return [interface.storable(str(value)) for value in values]


def _digest(data: Mapping[str, Any]) -> str:
    return sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:32]
