"""What makes two rounds, rubrics or tasks the same. Stored state depends on every digest here."""

import json
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from gate.config import Config, Rubric
from gate.model import Item

_SHAPE_THE_VERDICT: dict[str, Any] = {
    "name": True,
    "rubric": True,
    "sample": {"max_items", "rate", "doubtful"},
    "raters": {"per_item", "overlap"},
    "thresholds": True,
    "quality": {"attention_rate", "gold_rate", "min_gold_accuracy"},
}


def digest(*parts: object) -> str:
    return sha256("\x1f".join(map(str, parts)).encode()).hexdigest()


def chance(*parts: object) -> float:
    """A number in [0, 1) that the parts determine and that looks random."""
    return int(digest(*parts)[:13], 16) / 16**13


def rubric_digest(rubric: Rubric) -> str:
    # Defaults are left out so that a setting added later changes no stored digest.
    return digest(rubric.model_dump_json(exclude_defaults=True))


def settings_digest(config: Config) -> str:
    settings = config.model_dump(mode="json", include=_SHAPE_THE_VERDICT, exclude_defaults=True)
    return digest(
        json.dumps({name: value for name, value in settings.items() if value}),
        sorted(name.casefold() for name in config.raters.names),
        config.outputs.fields.judge is not None,
    )


def round_identity(config: Config, content: str, gold: Sequence[Item]) -> str:
    """`content` stands for the outputs, or for the watched files that determine them."""
    answers = sorted(f"{item.key}={item.expected}" for item in gold)
    return digest(settings_digest(config), content, *answers)


def task_id(round_id: str, key: str, rater: str | None, attempt: int, second_look: bool) -> str:
    # The letter keeps spreadsheets from reading the id as a number.
    return "t" + digest(round_id, key, (rater or "").casefold(), attempt, second_look)[:12]


def is_flipped(seed: str, key: str, rater: str | None) -> bool:
    """Whether a comparison shows the new output as side B."""
    return chance(seed, "side", key, (rater or "").casefold()) < 0.5
