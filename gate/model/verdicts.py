"""What `decide` concludes."""

from dataclasses import dataclass, field
from enum import StrEnum


class Verdict(StrEnum):
    PASS = "pass"
    OVERRIDDEN = "overridden"
    FAIL = "fail"
    PENDING = "pending"
    INCONCLUSIVE = "inconclusive"

    @property
    def exit_code(self) -> int:
        return {"pass": 0, "overridden": 0, "fail": 1, "pending": 3, "inconclusive": 4}[self]

    @property
    def blocks_for_good(self) -> bool:
        return self in (Verdict.FAIL, Verdict.INCONCLUSIVE)


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    PENDING = "pending"
    INCONCLUSIVE = "inconclusive"
    OFF = "off"


class Cause(StrEnum):
    """Why a check has its status."""

    SHOWN = "shown"
    """The sequential test crossed a boundary."""
    OBSERVED = "observed"
    """The value was compared with the threshold."""
    COUNTED = "counted"
    """So many items failed that the rest cannot make up for them."""
    HARMLESS = "harmless"
    """Agreement cannot be measured and cannot matter."""
    WAITING = "waiting"
    DEADLINE = "deadline"
    BUDGET = "budget"
    SPENDING_CAP = "spending_cap"
    UNSETTLED = "unsettled"
    DISAGREEMENT = "disagreement"
    NOT_ASKED = "not_asked"


@dataclass(slots=True)
class Check:
    name: str
    status: Status
    cause: Cause
    value: float | None
    threshold: float | None
    items: int = 0
    figures: dict[str, float | None] = field(default_factory=dict)


@dataclass(slots=True)
class Settlement:
    """Where an item's ratings leave it: between `low` and `high`, which meet once it is settled."""

    low: float
    high: float
    waiting: bool = False
    first: tuple[int, ...] = ()
    """The planned, independent ratings, as indexes into the round's."""
    used: tuple[int, ...] = ()
    """Those, and any that broke a tie."""
    disputed: bool = False


class Standing(StrEnum):
    UNTESTED = "untested"
    CLEARED = "cleared"
    SET_ASIDE = "set_aside"


@dataclass(slots=True)
class RaterRecord:
    standing: Standing = Standing.UNTESTED
    gold_seen: int = 0
    gold_right: int = 0
    attention_seen: int = 0
    attention_right: int = 0
    skipped: int = 0


@dataclass(slots=True)
class Outcome:
    verdict: Verdict
    checks: list[Check]
    """The one that explains the verdict comes first."""
    settlements: dict[str, Settlement]
    """By key, for each item that has been handed out."""
    counted: list[int]
    """The items behind the checks, as indexes into the round's."""
    raters: dict[str, RaterRecord]
    awaited: dict[str, int]
    """How many tasks each rater could do now."""
