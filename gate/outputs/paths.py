"""From a path or pattern in the config to files."""

import glob
from pathlib import Path

from gate.errors import InputError


def matching(pattern: str, folder: Path, *, hidden: bool = False) -> list[Path]:
    """A name that exists stands for itself, even if it holds brackets."""
    literal = folder / pattern
    if literal.exists():
        return [literal]
    names = glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=hidden)  # noqa: PTH207
    return [folder / name for name in sorted(set(names))]


def output_files(pattern: str, folder: Path) -> list[Path]:
    if not glob.has_magic(pattern):
        return [folder / pattern]
    # Excel keeps a lock file, ~$NAME, beside a workbook that is open.
    files = [p for p in matching(pattern, folder) if p.is_file() and not p.name.startswith("~$")]
    if not files:
        raise InputError(f"{folder / pattern}: matches no file; check the pattern")
    return files
