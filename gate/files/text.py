"""A user's file as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import charset_normalizer

from gate.errors import InputError
from gate.files.streams import BLOCK_BYTES, open_bytes

UTF_8 = "utf_8"


def read_text(path: Path) -> str:
    """The whole file, with every line ending as LF."""
    with open_bytes(path) as stream:
        text = str(_decode(stream.read(), path))
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """The file as a stream, with its line endings untouched."""
    with open_bytes(path) as stream:
        encoding = _decode(_first_block_beyond_ascii(stream), path).encoding
        stream.seek(0)
        try:
            yield io.TextIOWrapper(
                stream, "utf_8_sig" if encoding == UTF_8 else encoding, newline=""
            )
        except UnicodeError:
            raise InputError(f"{path}: mixes encodings; save all of it as UTF-8") from None


def _decode(data: bytes, path: Path) -> charset_normalizer.CharsetMatch:
    # Outputs may look like noise, so only validity counts: a probe of one byte judges nothing.
    match = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=[UTF_8, "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(f"{path}: is not text in a known encoding; save it as UTF-8")
    return match


def _first_block_beyond_ascii(stream: IO[bytes]) -> bytes:
    while (block := bytearray(stream.read(BLOCK_BYTES))) and block.isascii():
        pass
    # Ending on two ASCII bytes cuts no character in half, in any of the encodings.
    while not block[-2:].isascii() and (more := stream.read(2)):
        block += more
    return bytes(block)
