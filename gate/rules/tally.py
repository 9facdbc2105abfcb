"""A round's items by slice, each settled at most once in a look."""

import math

from gate.model import Settlement, Slice
from gate.rules.panel import Panel
from gate.rules.settling import Need, settle


class Tally:
    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.round = panel.round
        self.items = panel.round.draw.items
        self.is_expired = panel.now >= panel.round.deadline
        self.positions: dict[Slice, list[int]] = {slice: [] for slice in Slice}
        for position, item in enumerate(self.items):
            self.positions[item.slice].append(position)
        self.settlements: dict[str, Settlement] = {}
        self.needs: dict[str, list[Need]] = {}
        # Equal content shares its ratings, which are planned by whichever copy comes first.
        self._first: dict[str, int] = {}
        self._reached = 0

    def result(self, position: int) -> Settlement:
        key = self.items[position].key
        if key not in self.settlements:
            while self._reached <= position:
                self._first.setdefault(self.items[self._reached].key, self._reached)
                self._reached += 1
            first = self._first[key]
            self.settlements[key], self.needs[key] = settle(
                self.panel, self.items[first], first, self.planned(first)
            )
        return self.settlements[key]

    def results(self, slice: Slice, count: int | None = None) -> list[Settlement]:
        return [self.result(position) for position in self.positions[slice][:count]]

    def planned(self, position: int) -> int:
        raters = self.round.config.raters
        if raters.per_item > 1 or len(self.round.raters) == 1:
            return raters.per_item
        so_far, with_this = (
            math.ceil(round(n * raters.overlap, 9)) for n in (position, position + 1)
        )
        return 1 + with_this - so_far

    def counted(self, random_items: int) -> list[int]:
        """The positions behind the checks."""
        fixed = self.positions[Slice.REGRESSION] + self.positions[Slice.EDGE_CASES]
        return sorted(fixed + self.positions[Slice.RANDOM][:random_items])
