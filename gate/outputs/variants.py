"""Picks one release from records that may hold several."""

from collections.abc import Collection, Mapping

from gate.errors import InputError
from gate.outputs.display import scalar
from gate.outputs.formats import Format
from gate.outputs.lookup import lookup
from gate.outputs.sources import Batch
from gate.report.escape import one_line

_LISTED = 12


class Picker:
    def __init__(
        self, where: Mapping[str, str], tool: Format, fields: Collection[str], setting: str
    ) -> None:
        self._setting = setting
        self._where = where
        self._variants = {name: lookup(path) for name, path in tool.variants.items()}
        self._tests = {name: self._variants.get(name) or lookup(name, fields) for name in where}
        self._offered: dict[str, dict[str, None]] = {name: {} for name in where}
        self._picked: dict[str, dict[str, None]] = {name: {} for name in self._variants}
        self._has_rows = False

    def pick(self, batch: Batch) -> Batch:
        for name, wanted in self._where.items():
            values = list(map(scalar, self._tests[name](batch.records)))
            if not all(values):
                # It may be the release's failed generation, which must not be dropped.
                raise InputError(
                    f"{batch.place(values.index(''))}: has no {name}, so it may or may not belong "
                    f"to the release; fill it in, or correct {self._setting}"
                )
            if len(self._offered[name]) <= _LISTED:
                self._offered[name] |= dict.fromkeys(values)
            # promptfoo labels a prompt from a file as "FILE: TEXT".
            label = f"{wanted}: " if name in self._variants else None
            batch = batch.keeping(
                [v == wanted or bool(label and v.startswith(label)) for v in values]
            )
        for name, read in self._variants.items():
            self._picked[name] |= dict.fromkeys(filter(None, map(scalar, read(batch.records))))
        self._has_rows |= bool(batch.records)
        return batch

    def check(self, source: str) -> None:
        """After a full pass: there were rows, and all of one release."""
        if self._where and not self._has_rows:
            name, values = [(n, seen) for n, seen in self._offered.items() if seen][-1]
            raise InputError(
                f"{source}: has no row where {name} is {self._where[name]} "
                f"(it is {_listing(values)}); correct {self._setting}"
            )
        if mixed := {name: values for name, values in self._picked.items() if len(values) > 1}:
            name, values = next(iter(mixed.items()))
            choices = "".join(f"\n  {key}: {_listing(found)}" for key, found in mixed.items())
            raise InputError(
                f"{source}: holds several {name}s, which must not be pooled; pick one with "
                f"{self._setting}, such as {{{name}: {_listing(list(values)[:1])}}}{choices}"
            )


def _listing(values: Collection[str]) -> str:
    shown = [f'"{one_line(value, 60)}"' for value in list(values)[:_LISTED]]
    return ", ".join(shown) + (" and more" if len(values) > _LISTED else "")
