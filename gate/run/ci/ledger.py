"""Which commit of each pull request, branch and tag is waiting for which round."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from gate.github.job import Job
from gate.model import Round
from gate.run.ci.changes import Change
from gate.store.codec import decode, encode
from gate.store.vault import Blobs, Result, Vault

_NAME = "github.json"


@dataclass(slots=True)
class Acceptance:
    by: str
    at: datetime
    keys: list[str]
    """Of the changes that were accepted."""
    source: str


@dataclass(slots=True)
class Ask:
    """The latest request for a verdict from one pull request, branch or tag."""

    lineage: str
    commit: str
    ref: str
    run: int
    attempt: int
    url: str
    since: datetime
    """When the round or the changes became these. An earlier command was about others."""
    round: str = ""
    """Empty if the run ended in an error before it had one."""
    pull: int | None = None
    """For a push, the pull request that the commit came from."""
    is_merged: bool = False
    base: str = ""
    changes: list[Change] = field(default_factory=list)
    acceptances: list[Acceptance] = field(default_factory=list)
    doubts: dict[str, list[Change]] = field(default_factory=dict)
    """By round: the changes to who rates that this pull request had while the round was open."""
    notices: list[str] = field(default_factory=list)
    blocked_runs: dict[str, tuple[int, int]] = field(default_factory=dict)
    """By workflow: the run and the attempt that the gate stopped."""
    shown: str = ""
    """What GitHub was last told, in short."""
    writes: int = 0
    """Rises whenever GitHub is written to, so that the last writer's `shown` is the one saved."""
    is_closed: bool = False

    @classmethod
    def of(cls, job: Job, now: datetime) -> Self:
        # GitHub dates a comment to the second.
        since = now.replace(microsecond=0)
        ask = cls(job.lineage, job.commit, job.ref, job.run, job.attempt, job.url, since)
        ask.pull, ask.base = job.pull, job.base
        return ask

    @property
    def is_pull(self) -> bool:
        return self.lineage.startswith("pr/")

    @property
    def unaccepted(self) -> list[Change]:
        accepted = {key for acceptance in self.acceptances for key in acceptance.keys}
        return [c for c in self.changes if self.is_pull and c.could_ease and c.key not in accepted]

    def close(self) -> None:
        self.is_closed = True

    def is_overtaken_by(self, other: Self) -> bool:
        """A commit can be asked about again with another base, or with other outputs."""
        is_same = (other.commit, other.base) == (self.commit, self.base)
        return other.run > self.run and not (is_same and other.round in ("", self.round))


Asks = dict[str, Ask]


class Ledger:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def asks(self) -> Asks:
        return self._vault.view(self._read)

    def update(self, change: Callable[[Asks], Result]) -> Result:
        """`change` may be run more than once."""

        def work(blobs: Blobs) -> Result:
            asks = self._read(blobs)
            before = encode(Asks, asks)
            result = change(asks)
            if (after := encode(Asks, asks)) != before:
                blobs.write(_NAME, after)
            return result

        return self._vault.transact(work)

    def amend(self, ask: Ask, change: Callable[[Ask], None]) -> None:
        """Does nothing if a later commit has taken the ask's place."""

        def work(asks: Asks) -> None:
            if (latest := asks.get(ask.lineage)) and latest.commit == ask.commit:
                change(latest)

        self.update(work)

    def forget(self, rounds: Collection[str], before: datetime) -> None:
        """Drops the old asks of these rounds. A later run enters its own again."""

        def change(asks: Asks) -> None:
            for ask in list(asks.values()):
                if ask.round in (*rounds, "") and ask.since <= before and not ask.doubts:
                    del asks[ask.lineage]

        self.update(change)

    def _read(self, blobs: Blobs) -> Asks:
        data = blobs.read(_NAME)
        return {} if data is None else decode(Asks, data, self._vault.describe(_NAME))


def inherited_doubts(asks: Asks, round: Round) -> list[Change]:
    """Ratings outlive the config that they were given under, so undoing a change is not enough."""
    sources = {rating.reused_from or round.id for rating in round.ratings if rating.vote}
    accepted = {key for ask in asks.values() for one in ask.acceptances for key in one.keys}
    return [
        replace(change, setting=f"{change.setting}, while round {source} was rated")
        for ask in asks.values()
        for source in sorted(sources & ask.doubts.keys())
        for change in ask.doubts[source]
        if change.key not in accepted
    ]


def speaker(asks: Asks, pull: int) -> Ask | None:
    """The ask that a pull request's one comment is about: its own, and its release once merged."""
    about = (ask for ask in asks.values() if ask.pull == pull)
    return max(about, key=lambda ask: (ask.is_merged, ask.is_pull, ask.run), default=None)
