"""A run: the step in a loop."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from gate.model import Round
from gate.rules.history import in_lineage
from gate.run.project import Project
from gate.run.step import Stepper

Watcher = Callable[[Stepper], None]
"""Called after each look."""


def wait_for_verdict(
    project: Project, round: Round, wait: timedelta | None, watchers: Sequence[Watcher] = ()
) -> Stepper:
    """Looks until there is a verdict, which the deadline forces, or for as long as `wait`."""
    stepper = Stepper(project, round)
    until = None if wait is None else project.clock() + wait
    _close_those_left(project, stepper)
    while True:
        stepper.step()
        for watcher in watchers:
            watcher(stepper)
        now = project.clock()
        if stepper.is_over or (until is not None and now >= until):
            return stepper
        end = min(stepper.round.deadline, until or stepper.round.deadline)
        project.sleep(max(0, min(stepper.backend.poll_seconds, (end - now).total_seconds())))


def _close_those_left(project: Project, current: Stepper) -> None:
    for entry in in_lineage(project.store().history(), project.origin.lineage)[-2:-1]:
        left = project.store().find(entry.id)
        is_over = left.is_superseded or left.decided_at
        if is_over and left.id != current.round.id and project.may_read(left):
            stepper = Stepper(project, left)
            stepper.step()
            current.notices += stepper.notices
