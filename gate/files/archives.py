"""Zip archives: xlsx workbooks and Inspect logs, which are packed with zstd."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from gate.files.streams import damaged, open_bytes, too_packed, unpacked_limit

if TYPE_CHECKING:
    import zipfile

    ZstdError = OSError
elif sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile


@contextmanager
def open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    with open_bytes(path) as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                if sum(member.file_size for member in archive.infolist()) > unpacked_limit(path):
                    raise too_packed(path)
                yield archive
        except (BadZipFile, zipfile.BadZipFile, ZstdError, RuntimeError) as error:
            raise damaged(path, error) from None
