"""Which raters can be relied on, and which gold items and attention checks each still owes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from gate.model import Item, RaterRecord, Rating, Round, Slice, Standing
from gate.rules.identity import chance

MISSES_ALLOWED = 1
SKIPS_ALLOWED = 2
SIGNIFICANCE = 0.05
FIRST_WITHIN = 10


@dataclass(slots=True)
class Owed:
    probe: Item
    after: float
    """How many real tasks the rater does before it."""


class Vetting:
    """One rater's first attempts at the round's probes."""

    def __init__(self, round: Round, rater: str, attempts: Mapping[str, Rating], done: int) -> None:
        self._round, self._rater, self._attempts, self.done = round, rater, attempts, done
        self._gold = [probe for probe in round.draw.probes if probe.slice == Slice.GOLD]
        self._checks = [probe for probe in round.draw.probes if probe.slice == Slice.ATTENTION]
        gold, checks = self._results(self._gold), self._results(self._checks)
        self._gold_misses, self._check_misses = gold.count(False), checks.count(False)
        self._skips = sum(rating.vote is None for rating in attempts.values())
        self.record = RaterRecord(
            self._standing(gold, checks),
            len(gold),
            sum(gold),
            len(checks),
            sum(checks),
            self._skips,
        )

    def owed(self, ahead: float = 0) -> list[Owed]:
        """The unanswered probes that belong among the tasks done and `ahead` more."""
        quality = self._round.config.quality
        load = self.done + ahead
        gold = self._due(self._gold, quality.gold_rate, load, 2 * self._gold_misses)
        has_run_out = all(owed.probe.expected for owed in gold) and not self._caught_a_bad_one()
        stand_ins = int(has_run_out and not quality.attention_rate)
        checks = self._due(
            self._checks, quality.attention_rate, load, self._check_misses + stand_ins
        )
        return gold + checks

    def _due(self, probes: Sequence[Item], rate: float, load: float, extra: int) -> list[Owed]:
        places: list[float] = []
        while rate and len(places) < len(probes):
            luck = chance(self._round.draw.seed, "probe", rate, self._rater.casefold(), len(places))
            place = (len(places) + luck) / rate if places else luck * min(FIRST_WITHIN, 1 / rate)
            if places and place > load:
                break
            places.append(place)
        extra += sum(self._attempts[p.key].vote is None for p in probes if p.key in self._attempts)
        places = sorted([*places, *(self.done + 1 + 2 * n for n in range(extra))])
        due = zip(probes, places, strict=False)
        return [Owed(probe, place) for probe, place in due if probe.key not in self._attempts]

    def _results(self, probes: Sequence[Item]) -> list[bool]:
        votes = ((self._attempts[p.key].vote, p) for p in probes if p.key in self._attempts)
        return [vote == probe.expected for vote, probe in votes if vote is not None]

    def _caught_a_bad_one(self) -> bool:
        return any(self._results([p for p in self._round.draw.probes if not p.expected]))

    def _standing(self, gold: Sequence[bool], checks: Sequence[bool]) -> Standing:
        accuracy = self._round.config.quality.min_gold_accuracy
        # In a long round even a careful person slips twice, so misses far apart count as gold does.
        missed_twice = (False, False) in pairwise(checks) or checks[:3].count(False) > 1
        if missed_twice or is_shown_below(accuracy, gold) or is_shown_below(accuracy, checks):
            return Standing.SET_ASIDE
        if self._skips > SKIPS_ALLOWED and not self._caught_a_bad_one():
            return Standing.SET_ASIDE
        is_in_doubt = (self._gold_misses or self._check_misses) and self.owed()
        if self._caught_a_bad_one() and not is_in_doubt:
            return Standing.CLEARED
        return Standing.UNTESTED


def is_shown_below(accuracy: float, results: Sequence[bool]) -> bool:
    """Whether, at some point, a rater of that accuracy would rarely have missed so many."""
    misses = 0
    for seen, is_right in enumerate(results, 1):
        misses += not is_right
        if not is_right and misses > MISSES_ALLOWED:
            tail = sum(
                math.comb(seen, n) * (1 - accuracy) ** n * accuracy ** (seen - n)
                for n in range(misses, seen + 1)
            )
            if tail <= SIGNIFICANCE:
                return True
    return False
