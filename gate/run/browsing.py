"""Reads stored rounds and pilots. Nothing here asks a backend or changes the state."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from gate.errors import InputError
from gate.model import Round, Summary
from gate.model.rounds import PILOT_PREFIX
from gate.rules.analysis.rater_records import RaterLine, Worked, rater_lines
from gate.run.project import Project
from gate.store import Rounds

Result = TypeVar("Result")

LATEST_PILOT = "pilot"


def find_stored(project: Project, id: str | None) -> Round:
    """By default the latest release's round, or else the latest pilot."""
    store = project.store()
    pilots = store.pilots()
    names_a_pilot = id == LATEST_PILOT or (id or "").startswith(PILOT_PREFIX)
    if names_a_pilot and not pilots.history():
        raise InputError("there is no pilot yet; open one with `gate pilot`")
    if names_a_pilot or (not id and not store.history() and pilots.history()):
        return pilots.find(None if id == LATEST_PILOT else id)
    return store.find(id)


def over_all_rounds(project: Project, work: Callable[[Iterator[Round]], Result]) -> Result:
    """Hands `work` the rounds and then the pilots, each with the latest first."""
    return project.store().view(
        lambda rounds: work(shelf.load_once(entry.id) for shelf, entry in _entries(rounds))
    )


def rater_records(project: Project) -> tuple[list[RaterLine], int, int]:
    """With how many rounds they cover, and how many open ones they leave out."""

    def work(rounds: Rounds) -> tuple[list[RaterLine], int, int]:
        entries = _entries(rounds)
        over = [(shelf, entry) for shelf, entry in entries if not entry.is_open]
        worked = (shelf.load_part(entry.id, Worked) for shelf, entry in over)
        return rater_lines(worked, project.config.raters.names), len(over), len(entries) - len(over)

    return project.store().view(work)


def _entries(rounds: Rounds) -> list[tuple[Rounds, Summary]]:
    return [
        (shelf, entry)
        for shelf in rounds.shelves
        for entry in sorted(shelf.history, key=lambda entry: entry.asked_at, reverse=True)
    ]
