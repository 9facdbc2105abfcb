"""The folder of one round: which sheets are in it, and which are still to be written."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gate.backends.base import Backend, Surroundings
from gate.backends.sheets.reading import Sheet, read_sheet
from gate.backends.sheets.writing import write_sheet
from gate.config.backends import SheetsSettings
from gate.errors import InputError
from gate.files.atomic import write_atomically
from gate.model import Access, Pace, Submission, Task
from gate.report.guidelines import sheet_guidelines

GUIDELINES = "guidelines.html"
FINISHED = "FINISHED.txt"
_SUFFIXES = (".csv", ".tsv", ".xlsx")
_UNSUPPORTED = (".xls", ".ods", ".numbers")


class SheetsBackend(Backend[SheetsSettings]):
    pace = Pace.BATCHES
    poll_seconds = 2

    @classmethod
    def validate(cls, settings: SheetsSettings, surroundings: Surroundings) -> None:
        if (surroundings.folder / settings.path).is_file():
            raise InputError(f"backend.path: {settings.path} is a file; name a folder")
        if not surroundings.in_ci:
            return
        command = ["git", "ls-files", "--error-unmatch", "--", settings.path]
        if subprocess.run(command, cwd=surroundings.folder, capture_output=True).returncode:
            raise InputError(
                f"backend.path: git tracks nothing in {settings.path}, so the sheets would die "
                "with this CI runner; use backend: {type: github}, or commit the filled-in sheets"
            )

    @property
    def folder(self) -> Path:
        name = f"{self.brief.gate}-{self.brief.round}"
        return self.surroundings.folder / self.settings.path / name

    def open(self) -> Access:
        (self.folder / FINISHED).unlink(missing_ok=True)
        guidelines, path = sheet_guidelines(self.brief).encode(), self.folder / GUIDELINES
        if not path.exists() or path.read_bytes() != guidelines:
            write_atomically(path, guidelines)
        return Access(str(self.folder))

    def read(self) -> list[Submission]:
        # Sheets are also handed back one folder up.
        strays = [
            [replace(entry, is_stray=True) for entry in sheet.submissions]
            for sheet in self._sheets("../*")
        ]
        submissions: list[Submission] = []
        said: set[tuple[object, ...]] = set()
        for entries in [sheet.submissions for sheet in self._sheets()] + strays:
            # A sheet that was saved again in another format is a copy, not a second vote.
            new = [entry for entry in entries if _gist(entry) not in said]
            said |= {_gist(entry) for entry in new if not entry.problem}
            submissions += new
        return submissions

    def ensure(self, tasks: Sequence[Task]) -> None:
        from filelock import FileLock

        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            sheets = self._sheets()
            issued = {(sheet.rater, task) for sheet in sheets for task in sheet.tasks}
            # An unreadable sheet may be in the middle of being saved, with its tasks intact.
            on_hold = {sheet.rater for sheet in sheets if sheet.is_unreadable}
            batches = defaultdict(list)
            for task in sorted(tasks, key=lambda task: task.position):
                rater = task.raters[0]
                if rater not in on_hold and issued.isdisjoint([(rater, task.id), (None, task.id)]):
                    batches[rater].append(task)
            for rater, batch in batches.items():
                number = 1 + max((s.number for s in sheets if s.rater == rater), default=0)
                path = self.folder / f"{rater}-{number}.{self.settings.format}"
                write_sheet(path, self.brief.rubric, batch)

    def close(self) -> None:
        if self.folder.exists():
            text = b"This round is over, and no more ratings are needed. Thank you.\n"
            write_atomically(self.folder / FINISHED, text)

    def _sheets(self, pattern: str = "**/*") -> list[Sheet]:
        return [
            read_sheet(
                path,
                path.relative_to(self.folder).as_posix(),
                self.brief.rubric,
                *self._owner(path),
                is_supported=path.suffix.lower() in _SUFFIXES,
            )
            for path in sorted(self.folder.glob(pattern))
            # Spreadsheet programs keep lock files beside an open sheet.
            if path.suffix.lower() in _SUFFIXES + _UNSUPPORTED
            and not path.name.startswith((".", "~$"))
        ]

    def _owner(self, path: Path) -> tuple[str | None, int]:
        """The rater and batch in a name such as `ana-2.csv` or `ana-2 (1).xlsx`."""
        for rater in sorted(self.brief.raters, key=len, reverse=True):
            if match := re.match(rf"{re.escape(rater)}-(\d+)", path.stem, re.IGNORECASE):
                return rater, int(match[1])
        return None, 0


def _gist(entry: Submission) -> tuple[object, ...]:
    return entry.task, entry.rater, entry.problem, *entry.answers.items()
