"""Finds the header among a table's first rows."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gate.errors import InputError

ROWS_SEARCHED = 50


@dataclass(frozen=True)
class Header:
    index: int
    cells: list[str]
    matches: int
    """How many of the known names it has."""

    @property
    def fit(self) -> tuple[int, int]:
        return self.matches, _filled(self.cells)

    def columns(self, known: Collection[str], source: str) -> list[str]:
        spelling = {folded(name): name for name in known}
        names = [
            name if name in known else spelling.get(folded(name), name)
            for name in map(_trimmed, self.cells)
        ]
        while names and not names[-1]:
            names.pop()
        for name, count in Counter(names).items():
            if name and count > 1:
                raise InputError(
                    f"{source}:{self.index + 1}: has {count} columns named {name}; "
                    "rename or delete all but one"
                )
        return names


def find_header(rows: Sequence[list[str]], known: Collection[str]) -> Header:
    """The first row with the most known names or, failing that, the first that is no title."""
    wanted = set(map(folded, known))
    matches = [len(wanted.intersection(map(folded, row))) for row in rows]
    if best := max(matches, default=0):
        index = matches.index(best)
        return Header(index, rows[index], best)
    widest = max(map(_filled, rows), default=0)
    index = next((i for i, row in enumerate(rows) if 2 * _filled(row) > widest), 0)
    return Header(index, rows[index] if rows else [], 0)


def folded(name: str) -> str:
    """What two spellings of one name have in common."""
    return "_".join(_trimmed(name).casefold().replace("-", " ").split())


def _trimmed(name: str) -> str:
    # A program that took UTF-8 for Windows-1252 keeps the byte-order mark as three letters.
    return name.removeprefix("ï»¿").strip("\ufeff\u200b").strip()


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
