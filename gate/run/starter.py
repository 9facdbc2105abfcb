"""The files that a new gate starts from."""

import re
from pathlib import Path

from gate.errors import InputError
from gate.files.atomic import write_atomically
from gate.report.templating import render
from gate.run.vaults import STATE_FOLDER


def write_starter(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: already exists; edit it, or name another with --config")
    name = re.sub(r"[^a-z0-9]+", "-", path.resolve().parent.name.lower()).strip("-")[:60]
    write_atomically(path, render("starter.yml", name=name or "gate").encode())
    _ignore(path.parent / ".gitignore", [f"{STATE_FOLDER}/", "/sheets/"])


def _ignore(gitignore: Path, patterns: list[str]) -> None:
    old = gitignore.read_bytes() if gitignore.exists() else b""
    new = [line for pattern in patterns if (line := pattern.encode()) not in old.split()]
    if new:
        write_atomically(gitignore, b"\n".join([*old.splitlines(), *new, b""]))
