"""YAML as plain values with their lines. Every scalar stays text, so `007` and `no` survive."""

import re
from typing import Any

import yaml

from gate.config.values import Blank
from gate.errors import InputError

MAX_VALUES = 200_000
MAX_DEPTH = 50
# Only libyaml takes the ? in {ask: Is it good?}.
_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_NUMBER_SIGN = re.compile(r" #\d")

Path = tuple[str | int, ...]


class Document:
    def __init__(self, text: str, source: str) -> None:
        self._text, self.source = text.split("\n"), source
        self.lines: dict[Path, int] = {}
        self.faults: list[tuple[int, str]] = []
        self._values = 0
        try:
            self._require_shallow(text)
            root = yaml.compose(text, _LOADER)
        except yaml.MarkedYAMLError as error:
            raise InputError(self._syntax_message(error)) from None
        except yaml.reader.ReaderError as error:
            line = text.encode().count(b"\n", 0, error.position) + 1
            raise InputError(f"{source}:{line}: has a control character; remove it") from None
        self.value = self._plain(root, ()) if root else None

    def line_of(self, path: Path) -> int:
        """The line of the key, or of the nearest key around it."""
        while path and path not in self.lines:
            path = path[:-1]
        return self.lines.get(path, 1)

    def _require_shallow(self, text: str) -> None:
        """Composing recurses in C, where too deep a document would crash the process."""
        depth = 0
        for event in yaml.parse(text, _LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise self._too_deep()

    def _plain(self, node: yaml.Node, path: Path) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise InputError(
                f"{self.source}: has over {MAX_VALUES:,} values once its aliases are expanded; "
                "use fewer aliases, and move long lists of ids to a file"
            )
        if len(path) > MAX_DEPTH:
            raise self._too_deep()
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        if isinstance(node, yaml.SequenceNode):
            for index, child in enumerate(node.value):
                self.lines[(*path, index)] = child.start_mark.line + 1
            return [self._plain(child, (*path, index)) for index, child in enumerate(node.value)]
        if not node.tag.endswith(":null"):
            self._note_cut_sentence(node)
            return node.value
        return None if node.value else Blank()

    def _mapping(self, node: yaml.MappingNode, path: Path) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, child in node.value:
            line = key.start_mark.line + 1
            if key.tag.endswith(":merge"):
                bases = self._plain(child, (*path, "<<"))
                for base in bases if isinstance(bases, list) else [bases]:
                    if isinstance(base, dict):
                        inherited = base | inherited
                    else:
                        self.faults.append((line, "<< needs a mapping; point it at one"))
            elif not isinstance(key, yaml.ScalarNode):
                self.faults.append((line, "has a list or mapping as a key; put it in quotes"))
            elif key.value in own:
                first = self.lines[(*path, key.value)]
                self.faults.append((line, f"{key.value} is also set on line {first}; keep one"))
            else:
                self.lines[(*path, key.value)] = line
                own[key.value] = self._plain(child, (*path, key.value))
        return inherited | own

    def _note_cut_sentence(self, node: yaml.Node) -> None:
        end = node.end_mark
        is_sentence = isinstance(node, yaml.ScalarNode) and not node.style and " " in node.value
        if is_sentence and _NUMBER_SIGN.match(
            "".join(self._text[end.line : end.line + 1]), end.column
        ):
            message = "has a # that YAML reads as a comment; put the whole text in quotes"
            self.faults.append((end.line + 1, message))

    def _too_deep(self) -> InputError:
        return InputError(f"{self.source}: nests more than {MAX_DEPTH} levels deep; flatten it")

    def _syntax_message(self, error: yaml.MarkedYAMLError) -> str:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = ", ".join(part for part in (error.context, error.problem) if part)
        return (
            f"{self.source}:{line}: is not valid YAML ({cause}); "
            "indent with spaces, and quote text that holds : # or brackets"
        )
