"""A user's file as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import charset_normalizer

from gate.errors import InputError
from gate.files.streams import BLOCK_BYTES, open_bytes

UTF_8 = "utf_8_sig"


def read_text(path: Path) -> str:
    """The whole file, with every line ending as LF."""
    with open_bytes(path) as stream:
        text = str(_decode(stream.read(), path))
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """The file as a stream, with its line endings untouched."""
    encoding = encoding_of(path)
    with open_bytes(path) as stream:
        try:
            yield io.TextIOWrapper(stream, encoding, newline="")
        except UnicodeError:
            raise InputError(f"{path}: mixes encodings; save all of it as UTF-8") from None


def encoding_of(path: Path) -> str:
    with open_bytes(path) as stream:
        encoding = _decode(_first_block_beyond_ascii(stream), path).encoding
    return UTF_8 if encoding == "utf_8" else encoding


def _decode(data: bytes, path: Path) -> charset_normalizer.CharsetMatch:
    # Outputs may look like noise, so only validity counts: a probe of one byte judges nothing.
    match = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(f"{path}: is not text in a known encoding; save it as UTF-8")
    return match


def _first_block_beyond_ascii(stream: IO[bytes]) -> bytes:
    while (start := stream.read(BLOCK_BYTES)) and start.isascii():
        pass
    block = bytearray(start)
    # Ending on two ASCII bytes cuts no character in half, in any of the encodings.
    while not block[-2:].isascii() and (more := stream.read(2)):
        block += more
    return bytes(block)
