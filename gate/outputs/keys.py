"""The identity of an item. Stored ratings hang on it, so it must never change."""

from collections.abc import Iterable
from hashlib import sha256

import orjson

from gate.model.items import KEY_BYTES, Context, Input

Seen = tuple[Input, str | None, str | None, Context]
"""The input, the output (None if its generation failed), the baseline and the context."""


def encoded(items: Iterable[object]) -> list[bytes]:
    return list(map(orjson.dumps, items))


def digests(contents: Iterable[bytes]) -> bytes:
    return b"".join([sha256(content).digest()[:KEY_BYTES] for content in contents])


def item_key(given: Input, output: str, baseline: str | None = None, context: Context = ()) -> str:
    seen: Seen = (given, output, baseline, context)
    return digests(encoded([seen])).hex()
