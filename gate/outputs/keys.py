"""The identity of an item. Stored ratings hang on it, so it must never change."""

from collections.abc import Iterable
from hashlib import sha256

import orjson

from gate.model.items import KEY_BYTES


def encoded(items: Iterable[object]) -> list[bytes]:
    """For a key: the input, the output (None if it failed), the baseline and the context."""
    return list(map(orjson.dumps, items))


def digests(contents: Iterable[bytes]) -> bytes:
    return b"".join([sha256(content).digest()[:KEY_BYTES] for content in contents])
