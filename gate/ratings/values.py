"""What a typed value means: a number, a word or a gap."""

import math
import re
import unicodedata

GAPS = frozenset(
    ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "-", "–", "—", "skip")
)
GAP_OR_ANSWER = "none"

# 1,234 is left out: it could be a little over one or over a thousand.
_NUMBER = re.compile(r"[-+]?(\d+,\d{1,2}|0,\d+|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)")
_LARGEST = 1e30


def tidy(typed: str) -> str:
    return unicodedata.normalize("NFC", " ".join(typed.replace("\u200b", "").split()))


def meaning(typed: str) -> float | str:
    """The same for every spelling of a value: 4, 4.0 and 4,0, or Yes and yes."""
    word = tidy(typed).casefold()
    text = word.replace("−", "-")
    number = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.inf
    return number + 0.0 if abs(number) < _LARGEST else word


def as_typed(value: object) -> str:
    """A JSON value as it would stand in a CSV cell."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
