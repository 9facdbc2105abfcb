"""Rows of plain text in aligned columns."""

from collections.abc import Sequence
from itertools import zip_longest


def grid(rows: Sequence[Sequence[object]], indent: str = "  ") -> list[str]:
    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*cells, fillvalue="")]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
