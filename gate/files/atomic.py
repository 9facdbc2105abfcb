"""Writes that either happen in full or not at all."""

import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

_ABANDONED_SECONDS = 60


def write_atomically(path: Path, data: bytes) -> None:
    """Raises OSError, with the old content intact, if the write cannot be finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _sweep(path.parent)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":
        _sync_folder(path.parent)


def _sweep(folder: Path) -> None:
    """Removes the drafts of processes that were killed in mid-write."""
    for draft in folder.glob(f".{'[0-9a-f]' * 16}.tmp"):
        with suppress(OSError):
            if time.time() > draft.stat().st_mtime + _ABANDONED_SECONDS:
                draft.unlink()


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
