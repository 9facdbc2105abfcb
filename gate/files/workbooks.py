"""The rows of an xlsx workbook, as the text that its cells show."""

import warnings
from collections.abc import Collection, Iterator
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from gate.errors import InputError
from gate.files.headers import ROWS_SEARCHED, Header, find_header
from gate.files.streams import open_archive


def workbook_rows(path: Path, known: Collection[str]) -> Iterator[Header | list[str]]:
    """The header of the worksheet that has the known columns, then each row under it."""
    with open_archive(path) as archive:
        if "xl/workbook.xml" not in archive.namelist() or archive.fp is None:
            raise InputError(f"{path}: is not an xlsx workbook; save it as xlsx or CSV")
        try:
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(archive.fp, read_only=True, data_only=True)
                sheet, header = _best_sheet(book.worksheets, known, path)
            yield header
            yield from islice(_rows(sheet), header.index + 1, None)
        except (KeyError, IndexError, ValueError, TypeError, SyntaxError) as error:
            raise InputError(f"{path}: is a damaged workbook ({error}); save it again") from None


def _best_sheet(sheets: list[Any], known: Collection[str], path: Path) -> tuple[Any, Header]:
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    found = [(s, find_header(list(islice(_rows(s), ROWS_SEARCHED)), known)) for s in visible]
    sheet, header = max(found, key=lambda pair: pair[1].fit)
    alike = [other.title for other, its in found if its.matches == header.matches > 0]
    if len(alike) > 1:
        raise InputError(
            f"{path}: the worksheets {' and '.join(alike)} have the same columns; "
            "delete or hide all but one"
        )
    return sheet, header


def _rows(sheet: Any) -> Iterator[list[str]]:
    # Some programs declare a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    return (list(map(_shown, row)) for row in sheet.iter_rows(values_only=True))


def _shown(value: object) -> str:
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
