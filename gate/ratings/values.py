"""What a typed value means: a number, a word or a gap."""

import math
import re
import unicodedata

from gate.report.escape import for_spreadsheet

GAPS = frozenset(
    ("", "na", "n/a", "n.a", "#n/a", "<na>", "nan", "null", "\\n", ".", "-", "–", "—", "skip")
)
GAP_OR_ANSWER = "none"

# 1,234 is left out: it could be a little over one or over a thousand.
_NUMBER = re.compile(r"[-+]?(\d+,\d{1,2}|0,\d+|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)")
_LARGEST = 1e30


def tidy(typed: str) -> str:
    """Without stray spaces, or the apostrophe that kept a CSV cell from being a formula."""
    if typed.startswith("'") and for_spreadsheet(typed[1:]) == typed:
        typed = typed[1:]
    if typed.isascii() and typed.isprintable() and " " not in typed:
        return typed
    return unicodedata.normalize("NFC", " ".join(typed.replace("\u200b", "").strip("\0").split()))


def plain(typed: str) -> str:
    """What the spellings of one word have in common."""
    text = unicodedata.normalize("NFKC", tidy(typed)).casefold()
    return text.removesuffix(".") or text


def meaning(typed: str) -> float | str:
    """The same for every spelling of a value: 4, 4.0 and 4,0, or Yes and yes."""
    word = plain(typed)
    text = word.replace("−", "-")
    number = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.inf
    return number + 0.0 if abs(number) < _LARGEST else word
