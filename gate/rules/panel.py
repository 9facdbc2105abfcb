"""The raters of a round at one moment: what each has said, and who is next for an item."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from gate.model import Pace, Rating, Round, Standing
from gate.rules.identity import digest, task_id
from gate.rules.quality import Vetting

# In a queue people are at work right now, so a gap this long means that someone has left.
QUEUE_PATIENCE = timedelta(minutes=15)


class Panel:
    def __init__(self, round: Round, ratings: Sequence[Rating], now: datetime) -> None:
        self.round, self.ratings, self.now = round, ratings, now
        self.is_queue = round.pace == Pace.QUEUE
        self.patience = round.config.timeout / 4
        if self.is_queue:
            self.patience = min(self.patience, QUEUE_PATIENCE)
        self._names = round.raters
        self._blocks: dict[int, list[str]] = {}
        self.on_key: dict[str, list[int]] = defaultdict(list)
        for index, rating in enumerate(ratings):
            self.on_key[rating.key].append(index)
        # A queue cannot serve a task to the same person again, so a faulty answer is as a skip.
        self.spoiled = {(s.task, s.rater) for s in round.set_aside} if self.is_queue else set()
        self.vetting = self._vet() if round.draw.probes else {}
        standings = {name: vetting.record.standing for name, vetting in self.vetting.items()}
        self.barred = {name for name in standings if standings[name] == Standing.SET_ASIDE}
        self.barred |= {r.rater for r in ratings if r.rater.casefold() in round.recused}
        self.untested = {name for name in standings if standings[name] == Standing.UNTESTED}
        self._absent = {name for name in self.untested if self.is_past(self._last_seen(name))}

    def seats(self, position: int, key: str) -> list[str]:
        """The raters in the order that they are asked about an item.

        Each block of items rotates through one shuffle of the raters, which evens the work and
        varies the pairs. It does not depend on who has answered, so timing cannot change a panel.
        """
        block, turn = divmod(position, len(self._names))
        if block not in self._blocks:
            seed = self.round.draw.seed
            self._blocks[block] = sorted(self._names, key=lambda n: digest(seed, block, n.lower()))
        order = self._blocks[block][turn:] + self._blocks[block][:turn]
        if attempt := self.round.attempts.get(key):
            earlier = (self.ratings[index] for index in self.on_key[key])
            seen = Counter(rating.rater for rating in earlier if rating.attempt < attempt)
            order.sort(key=seen.__getitem__)
        return order

    def task_id(self, key: str, rater: str, second_look: bool = False) -> str:
        attempt = self.round.attempts.get(key, 0)
        return task_id(self.round.id, key, None if self.is_queue else rater, attempt, second_look)

    def is_overdue(self, task: str) -> bool:
        issued = self.round.issued.get(task)
        return issued is not None and self.is_past(issued.at)

    def is_past(self, start: datetime) -> bool:
        return self.now >= start + self.patience

    def needs_vetting(self, rating: Rating) -> bool:
        return bool(rating.vote) and not rating.vetted and rating.rater in self.untested

    def is_on_hold(self, rating: Rating) -> bool:
        """A pass from someone who left before being tested; others are asked instead."""
        return rating.rater in self._absent and self.needs_vetting(rating)

    def _last_seen(self, name: str) -> datetime:
        times = (rating.at for rating in self.ratings if rating.rater == name)
        return max((self.round.opened_at, *times))

    def _vet(self) -> dict[str, Vetting]:
        probes = {probe.key for probe in self.round.draw.probes}
        attempts: dict[str, dict[str, Rating]] = defaultdict(dict)
        done: Counter[str] = Counter()
        for task, name in self.spoiled:
            if name and (issued := self.round.issued.get(task)) and issued.key in probes:
                attempts[name][issued.key] = Rating(issued.key, name, task, self.now, None)
        for rating in self.ratings:
            if rating.key in probes:
                attempts[rating.rater][rating.key] = rating
            elif not rating.reused_from:
                done[rating.rater] += 1
        return {n: Vetting(self.round, n, attempts[n], done[n]) for n in self._names}
