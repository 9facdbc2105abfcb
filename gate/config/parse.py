"""From YAML text to a config, or to every fault in it with its line."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gate.config.document import Document, Path
from gate.config.root import Config
from gate.config.values import Blank
from gate.errors import InputError, did_you_mean

_WANTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "text, in quotes if it holds a colon or brackets",
    "tuple": "a list",
    "dict": "keys with values",
    "model": "keys with values",
}


def parse_config(text: str, source: str = "gate.yml", needs_raters: bool = True) -> Config:
    """Without `needs_raters`, stand-ins take the place of the raters' names."""
    document = Document(text, source)
    if not isinstance(document.value, dict):
        raise InputError(f"{source}:1: holds no settings; run `gate init` for a starter config")
    if not needs_raters and isinstance(raters := document.value.setdefault("raters", {}), dict):
        raters["names"] = [f"stand-in@{number}" for number in range(100)]
    faults = document.faults
    try:
        config = Config.model_validate(document.value)
    except ValidationError as error:
        faults += _faults(error.errors(), document)
    if faults:
        lines = (f"{source}:{line}: {message}" for line, message in sorted(set(faults)))
        raise InputError("\n".join(lines))
    return config


def _faults(errors: list[ErrorDetails], document: Document) -> Iterator[tuple[int, str]]:
    for error in errors:
        where = error["loc"]
        # pydantic also calls a list too short when it has dropped the faulty entries.
        if error["type"] == "too_short" and error["input"]:
            continue
        path = tuple(part for part in where if not str(part).startswith(("<", "[key]")))
        path += error.get("ctx", {}).get("at", ())
        yield document.line_of(path), f"{_dotted(path)} {_cause(error, path)}"


def _dotted(path: Path) -> str:
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in path).removeprefix(".")


def _cause(error: ErrorDetails, path: Path) -> str:
    kind, value, context = error["type"], error["input"], error.get("ctx", {})
    if kind == "gate":
        return str(context["message"])
    if kind == "missing":
        return "is missing; add it"
    if kind == "extra_forbidden" and isinstance(value, Blank):
        return (
            "is not a setting; if a comma cut it from a value, write a decimal point, "
            "quote the text or put the list in [brackets]"
        )
    if kind == "extra_forbidden":
        return f"is not a setting{_nearest_key(path)}"
    if kind in ("too_short", "string_too_short"):
        return "is empty; fill it in"
    shown = {type(None): "empty", dict: "a mapping", list: "a list"}.get(type(value), value)
    if kind == "literal_error":
        return f"is {shown}; write {context['expected']}".replace("'", "")
    if wanted := _WANTED.get(kind.split("_")[0]):
        return f"is {shown}; write {wanted}"
    return f"is {shown}; {error['msg'].replace('Input', 'it', 1)}"


def _nearest_key(path: Path) -> str:
    key = str(path[-1])
    sections = _keys_by_section(Config, ())
    here = sections.get(tuple(part for part in path[:-1] if isinstance(part, str)), [])
    homes = [section for section, keys in sections.items() if key in keys and key not in here]
    if homes:
        return f"; move it {f'under {_dotted(homes[0])}' if homes[0] else 'to the top level'}"
    others = [name for name in here if name != key]
    return did_you_mean(key, others) or f"; the settings here are {', '.join(others)}"


def _keys_by_section(annotation: Any, path: Path) -> dict[Path, list[str]]:
    found: dict[Path, list[str]] = {}
    inner = [(part, path) for part in get_args(annotation)]
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
        found[path] = list(fields)
        inner = [(field.annotation, (*path, name)) for name, field in fields.items()]
    for part, at in inner:
        for section, keys in _keys_by_section(part, at).items():
            found[section] = list(dict.fromkeys([*found.get(section, []), *keys]))
    return found
