"""Resumes the round that a run belongs to, or opens one."""

from datetime import datetime

from gate.backends.registry import backend_class
from gate.errors import InputError
from gate.model import Action, Draw, Item, Pool, Round
from gate.model.items import Progress
from gate.outputs import load_gold, watch_digest
from gate.rules import history as past
from gate.rules.pilot.deciding import revealed_keys
from gate.rules.rounds import new_round, require_a_chance, require_enough_outputs
from gate.rules.sampling import Shuffle, draw
from gate.run.identifying import (
    Identified,
    Opened,
    as_opened,
    read_release,
    round_of,
    round_without_outputs,
    same_round,
)
from gate.run.origin import person
from gate.run.project import Project
from gate.run.pruning import restore_text
from gate.run.turning import collect_earlier, rubric_change, turn_to
from gate.run.vaults import is_shared
from gate.store import Rounds


def preflight(project: Project, pool: Pool) -> Draw:
    """Raises what opening a round on this pool would, and changes nothing."""
    config = project.config
    _validate_backend(project)
    # Checking a config should need no secret.
    history = [] if is_shared(config, project.surroundings) else project.store().history()
    last = max(history, key=lambda entry: entry.asked_at).outputs if history else 0
    require_enough_outputs(config, pool.source, len(pool), last)
    if config.watch:
        watch_digest(config.watch, project.folder)
    return _draw(project, Shuffle(pool), load_gold(config, project.folder))


def stored_round(project: Project) -> Opened | None:
    """The round that a run would resume. Changes nothing."""
    return round_of(project, read_release(project))


def open_round(project: Project, progress: Progress | None = None, reason: str = "") -> Opened:
    """`reason` allows a new round on source files that were already blocked."""
    _validate_backend(project)
    if found := round_without_outputs(project):
        return _resume(project, found)
    release = read_release(project, progress)
    found = round_of(project, release)
    if found is None:
        return _open(project, release, reason)
    if found.round.outputs_digest == release.outputs_digest:
        restore_text(project, found.round, lambda: _draw_release(project, release))
    return _resume(project, found)


def _resume(project: Project, found: Opened) -> Opened:
    id = found.round.id
    notices = found.notices + collect_earlier(project, resuming=id)
    return Opened(project.store().transact(lambda r: turn_to(project, r, r.load(id))), notices)


def _open(project: Project, release: Identified, reason: str) -> Opened:
    config, drawn = project.config, _draw_release(project, release)
    notices = collect_earlier(project) + rubric_change(project)

    def create(rounds: Rounds) -> Round:
        now, pace = project.clock(), backend_class(config.backend).pace
        round = new_round(config, drawn, pace, now, release.identity, release.outputs_digest)
        # Another run may have opened the round since the history was read.
        rival = same_round(project, rounds.history, release)
        if rival or rounds.holds(round.id):
            return turn_to(project, rounds, rounds.load(rival.id if rival else round.id))
        round.watched = release.watched
        round.actions += _retry(project, rounds, reason, now)
        return turn_to(project, rounds, round, is_new=True)

    opened = as_opened(project.store().transact(create), release)
    opened.notices += notices
    return opened


def _validate_backend(project: Project) -> None:
    settings = project.config.backend
    backend_class(settings).validate(settings, project.surroundings)


def _draw_release(project: Project, release: Identified) -> Draw:
    gold = release.gold
    if gold:
        pilots = project.store().pilots().load_all()
        revealed = revealed_keys(pilots)
        gold = [item for item in gold if item.key not in revealed]
    return _draw(project, release.shuffle, gold)


def _draw(project: Project, shuffle: Shuffle, gold: list[Item]) -> Draw:
    drawn = draw(project.config, shuffle, gold)
    require_a_chance(project.config, drawn, str(project.path))
    return drawn


def _retry(project: Project, rounds: Rounds, reason: str, now: datetime) -> list[Action]:
    blocked = past.blocked_on_same_sources(rounds.history, project.origin)
    if blocked is None:
        return []
    if not reason.strip():
        raise InputError(
            f"round {blocked.id} was on these same source files, and raters did not pass it. "
            "Each new round is another chance of a false pass, so change the sources, or say why "
            'this one is needed: gate run --reason "..."'
        )
    return [Action("retry", person(project.origin, project.folder), now, reason.strip())]
