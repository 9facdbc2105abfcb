"""How each rater has worked, over any number of rounds."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean, median

from gate.model import Outcome, Rating, Standing
from gate.rules.analysis.flags import SIGNIFICANT_Z

_LEAST_FOR_LEANING = 20


@dataclass(slots=True)
class Worked:
    """The fields of a stored round that say how its raters worked."""

    ratings: list[Rating]
    outcome: Outcome | None


@dataclass(frozen=True, slots=True)
class RaterLine:
    name: str
    rounds: int
    ratings: int
    """Gold items and attention checks included; a reused rating counts where it was given."""
    skips: int
    gold_right: int
    gold_seen: int
    gold_accuracy: float | None
    attention_right: int
    attention_seen: int
    times_set_aside: int
    shared_items: int
    agreement: float | None
    """How often a peer's vote on the same item was the same."""
    leniency: float | None
    """The share of those items that they passed, less the share that their peers passed."""
    leaning: str | None
    """`lenient` or `strict`, where chance is a poor explanation."""
    median_seconds: float | None


@dataclass(slots=True)
class _Career:
    name: str
    rounds: int = 0
    ratings: int = 0
    skips: int = 0
    gold_right: int = 0
    gold_seen: int = 0
    attention_right: int = 0
    attention_seen: int = 0
    times_set_aside: int = 0
    matches: list[float] = field(default_factory=list)
    gaps: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    def line(self) -> RaterLine:
        return RaterLine(
            name=self.name,
            rounds=self.rounds,
            ratings=self.ratings,
            skips=self.skips,
            gold_right=self.gold_right,
            gold_seen=self.gold_seen,
            gold_accuracy=self.gold_right / self.gold_seen if self.gold_seen else None,
            attention_right=self.attention_right,
            attention_seen=self.attention_seen,
            times_set_aside=self.times_set_aside,
            shared_items=len(self.gaps),
            agreement=fmean(self.matches) if self.matches else None,
            leniency=fmean(self.gaps) if self.gaps else None,
            leaning=_leaning(self.gaps),
            median_seconds=median(self.seconds) if self.seconds else None,
        )


class _Careers(dict[str, _Career]):
    def of(self, name: str) -> _Career:
        if (career := self.get(name.casefold())) is None:
            career = self[name.casefold()] = _Career(name)
        return career


def rater_lines(rounds: Iterable[Worked], names: Sequence[str] = ()) -> list[RaterLine]:
    """A line for each of `names`, and for anyone else who has rated."""
    careers = _Careers({name.casefold(): _Career(name) for name in names})
    for round in rounds:
        _add_volume(careers, round.ratings)
        if round.outcome:
            _add_checks(careers, round.outcome)
            _add_peers(careers, round.ratings, round.outcome)
    return [careers[name].line() for name in sorted(careers)]


def _add_volume(careers: _Careers, ratings: Sequence[Rating]) -> None:
    given = [rating for rating in ratings if not rating.reused_from]
    for name in {rating.rater for rating in given}:
        careers.of(name).rounds += 1
    for rating in given:
        career = careers.of(rating.rater)
        if rating.vote is None:
            career.skips += 1
        else:
            career.ratings += 1
            if rating.seconds is not None:
                career.seconds.append(rating.seconds)


def _add_checks(careers: _Careers, outcome: Outcome) -> None:
    for name, record in outcome.raters.items():
        career = careers.of(name)
        career.gold_right += record.gold_right
        career.gold_seen += record.gold_seen
        career.attention_right += record.attention_right
        career.attention_seen += record.attention_seen
        career.times_set_aside += record.standing == Standing.SET_ASIDE


def _add_peers(careers: _Careers, ratings: Sequence[Rating], outcome: Outcome) -> None:
    """Someone who was set aside is measured against the others, but is nobody's peer."""
    for index, own in enumerate(ratings):
        result = outcome.settlements.get(own.key)
        if result is None or own.vote is None or own.reused_from or own.second_look:
            continue
        # A tie-break agrees with one side of a split whatever it says.
        if index in result.used and index not in result.first:
            continue
        peers = [
            ratings[n].vote or 0.0
            for n in result.first
            if n != index and ratings[n].attempt == own.attempt
        ]
        if peers:
            career = careers.of(own.rater)
            career.matches.append(peers.count(own.vote) / len(peers))
            career.gaps.append(own.vote - sum(peers) / len(peers))


def _leaning(gaps: Sequence[float]) -> str | None:
    """A paired test: with no leaning, each gap is as likely to have the other sign."""
    total = sum(gaps)
    if len(gaps) < _LEAST_FOR_LEANING or abs(total) <= SIGNIFICANT_Z * math.hypot(*gaps):
        return None
    return "lenient" if total > 0 else "strict"
