"""From a filled-in sheet to submissions."""

from dataclasses import dataclass, field
from pathlib import Path

from gate.config import Rubric
from gate.config.questions import RESERVED_COLUMNS, SKIP
from gate.errors import InputError
from gate.files.tables import read_table
from gate.model import Submission


@dataclass(slots=True)
class Sheet:
    rater: str | None
    number: int
    tasks: set[str] = field(default_factory=set)
    submissions: list[Submission] = field(default_factory=list)
    is_unreadable: bool = False


def read_sheet(
    path: Path, name: str, rubric: Rubric, rater: str | None, number: int, *, is_supported: bool
) -> Sheet:
    sheet = Sheet(rater, number)
    if not is_supported:
        problem = f"{path.suffix} files cannot be read; save it as CSV or xlsx in the same folder"
        sheet.submissions.append(Submission("", rater, name, problem=problem))
        return sheet
    try:
        _read_rows(sheet, path, name, rubric)
    except InputError as error:
        cause = str(error).replace(f"{path}:", "", 1).strip()
        problem = f"{cause}. If it holds no work, delete it, and its tasks are issued again"
        sheet.submissions = [Submission("", rater, name, problem=problem)]
        sheet.is_unreadable = True
    return sheet


def _read_rows(sheet: Sheet, path: Path, name: str, rubric: Rubric) -> None:
    questions = [question.id for question in rubric.questions]
    table = read_table(path, [*RESERVED_COLUMNS, *questions], cut_long_rows=True)
    if missing := [column for column in ("task", *questions) if column not in table.columns]:
        raise InputError(f"has no {missing[0]} column; restore the header row")
    for number, cells in table.rows:
        row = dict(zip(table.columns, cells, strict=True))
        sheet.tasks.add(row["task"].strip().lower())
        answers = {id: row[id] for id in questions if row[id].strip()}
        note = row.get("note", "")
        is_skipped = not answers and note.strip().lower() == SKIP
        if answers or note.strip():
            sheet.submissions.append(
                Submission(row["task"], sheet.rater, f"{name}:{number}", answers, note, is_skipped)
            )
