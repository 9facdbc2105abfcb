"""The stored format: JSON documents that carry their format's version."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import orjson
from pydantic import TypeAdapter

from gate.errors import StateError

FORMAT = 1

Value = TypeVar("Value")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class DamagedState(StateError):
    pass


def encode(kind: type[Value], value: Value, exclude: set[str] | None = None) -> bytes:
    body = _adapter(kind).dump_json(value, by_alias=True, exclude=exclude)
    return b'{"format":%d,"body":%s}' % (FORMAT, body)


def decode(kind: type[Value], data: bytes | None, place: str, **parts: object) -> Value:
    """`parts` are the fields that were excluded, to be stored apart."""
    way_out = "restore it from a backup, since a fresh start would forget its verdicts"
    if data is None:
        raise StateError(f"{place}: is missing; {way_out}")
    try:
        document = orjson.loads(data)
        if document["format"] > FORMAT:
            raise StateError(f"{place}: was written by a newer gate; upgrade human-eval-gate")
        value: Value = _adapter(kind).validate_python(
            document["body"] | parts if parts else document["body"]
        )
    except (ValueError, KeyError, TypeError):
        raise DamagedState(f"{place}: is damaged; {way_out}") from None
    return value
