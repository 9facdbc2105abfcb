"""Adds to a file that people also edit: their bytes stay, and the result must read back."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from gate.errors import InputError
from gate.files.atomic import write_atomically
from gate.files.headers import folded
from gate.files.tables import read_table

Content = TypeVar("Content")


def read_as(name: str, data: bytes, read: Callable[[Path], Content]) -> Content:
    """What `read` would make of a file with that name and those bytes."""
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(data)
        return read(path)


def write_first_that_reads(
    path: Path, candidates: Iterable[bytes], read: Callable[[Path], Content], wanted: Content
) -> bool:
    for data in candidates:
        with suppress(InputError):
            if read_as(path.name, data, read) == wanted:
                write_atomically(path, data)
                return True
    return False


def with_lines(path: Path, lines: str) -> bytes:
    old = _bytes_of(path)
    ending = b"\r\n" if b"\r\n" in old else b"\n"
    gap = ending if old and not old.endswith(b"\n") else b""
    return old + gap + lines.encode().replace(b"\n", ending)


def with_list_entries(path: Path, entries: Sequence[object]) -> bytes:
    start, bracket, end = (_bytes_of(path) or b"[]\n").rpartition(b"]")
    listed = ",".join(f"\n  {json.dumps(entry, ensure_ascii=False)}" for entry in entries)
    comma = b"" if start.rstrip().endswith(b"[") else b","
    return start.rstrip() + comma + f"{listed}\n".encode() + bracket + end


def with_rows(path: Path, records: Sequence[Mapping[str, Any]]) -> Iterator[bytes]:
    """One for each separator that the table may have."""
    if path.suffix.lower() not in (".csv", ".tsv") or not path.is_file():
        return
    columns = [folded(name) for name in read_table(path, list(records[0])).columns]
    cells = [{folded(name): _cell(value) for name, value in one.items()} for one in records]
    for delimiter in ",;\t":
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerows([row.get(column, "") for column in columns] for row in cells)
        yield with_lines(path, text.getvalue())


def _cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
