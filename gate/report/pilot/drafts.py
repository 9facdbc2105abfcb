"""Promoted items in the forms that a gold file and a config hold."""

from collections.abc import Mapping
from textwrap import indent
from typing import Any

import yaml

from gate.config import Rubric
from gate.config.questions import UNFLIPPED_SIDES
from gate.model import Item, as_text
from gate.report.escape import for_terminal, one_line
from gate.rules.pilot.promotion import Dispute

EXAMPLES_HEADER = """\
# Drafts from items that raters disagreed about. The gate does not read this file.
# Agree on each one's answers, write its `why`, and move it into the config.
rubric:
  examples:
"""


def gold_record(item: Item) -> dict[str, Any]:
    record: dict[str, Any] = {"id": item.id, "input": item.input, "output": item.output}
    if not isinstance(item.input, str):
        record["input"] = [{"role": turn.role, "content": turn.text} for turn in item.input]
    words = ("fail", "pass")
    if item.baseline is not None:
        record["baseline"], words = item.baseline, ("baseline", "output")
    return record | dict(item.context) | {"expected": words[bool(item.expected)]}


def example_record(dispute: Dispute, rubric: Rubric) -> dict[str, Any]:
    item = dispute.item
    said = max(dispute.prevailing, key=lambda rating: bool(rating.note))
    shown = [as_text(item.input), *(f"{name}: {text}" for name, text in item.context)]
    record: dict[str, Any] = {"input": "\n\n".join(filter(None, shown)), "output": item.output}
    answers = dict(said.answers)
    if compared := rubric.comparison:
        record["baseline"] = item.baseline
        answers[compared.id] = UNFLIPPED_SIDES.get(answers[compared.id], answers[compared.id])
    return record | {"answers": answers, "why": said.note or "TODO: say why these are right."}


def example_yaml(record: Mapping[str, Any], dispute: Dispute, round_id: str) -> str:
    """One entry under EXAMPLES_HEADER, after comments with what each rater said."""
    comments = [f"{dispute.item.id}, in round {round_id}"]
    for rating in dispute.ratings:
        answers = ", ".join(f"{id} {answer}" for id, answer in rating.answers.items())
        comments.append(f"  {rating.rater}: {answers}. {rating.note}")
    lines = "".join(f"# {_printable(one_line(comment, 300))}\n" for comment in comments)
    return indent(lines + as_yaml([dict(record)]), "    ")


def as_yaml(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=96)


def _printable(text: str) -> str:
    return "".join(character for character in for_terminal(text) if character.isprintable())


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Lines stay lines where YAML keeps them exactly; the rest is escaped."""
        is_exact = text == text.strip() and text.replace("\n", "").isprintable()
        style = ("|" if "\n" in text else None) if is_exact else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)
