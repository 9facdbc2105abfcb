"""Finds the round that a run belongs to, or opens one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from gate.backends.registry import backend_class
from gate.errors import InputError
from gate.model import Action, Draw, Pool, Round, Verdict
from gate.outputs import load_gold, load_pool, watch_digest
from gate.report.build import moment
from gate.rules import history as past
from gate.rules.identity import digest, round_identity, settings_digest
from gate.rules.rounds import new_round, require_a_chance, require_enough_outputs
from gate.rules.sampling import Shuffle, draw
from gate.run.origin import person
from gate.run.project import Project
from gate.run.turning import collect_earlier, turn_to
from gate.store import Rounds

Progress = Callable[[int, int], None]


@dataclass(slots=True)
class Opened:
    round: Round
    notices: list[str] = field(default_factory=list)


def preflight(project: Project, pool: Pool) -> Draw:
    """Raises what opening a round on this pool would, and changes nothing."""
    _validate_backend(project)
    history = [] if project.surroundings.in_ci else project.store().history()
    last = max(history, key=lambda entry: entry.asked_at).outputs if history else 0
    require_enough_outputs(project.config, pool.source, len(pool), last)
    if project.config.watch:
        watch_digest(project.config.watch, project.folder)
    return _draw(project, Shuffle(pool))


def open_round(project: Project, progress: Progress | None = None, reason: str = "") -> Opened:
    """`reason` allows a new round on source files that were already blocked."""
    config = project.config
    _validate_backend(project)
    watched = watch_digest(config.watch, project.folder) if config.watch else ""
    if unfinished := _without_outputs(project, watched):
        notice = (
            f"{config.outputs.path} is missing, so this is about the outputs as they were at "
            f"{moment(unfinished.opened_at)}."
        )
        return _resume(project, unfinished.id, [notice])

    pool = load_pool(config, project.folder, progress)
    require_enough_outputs(config, pool.source, len(pool))
    shuffle = Shuffle(pool)
    outputs = digest(shuffle.seed, shuffle.fixed_digest())
    content = _watched_content(project, pool, watched) if watched else outputs
    identity = round_identity(config, content, load_gold(config, project.folder))

    history = project.store().history()
    if match := past.matching_round(history, identity, outputs, project.clock()):
        cause = "The watched files have not changed"
        return _resume(
            project, match.id, _carried(cause) if match.outputs_digest != outputs else []
        )
    if last := (past.in_lineage(history, project.origin.lineage) or history)[-1:]:
        require_enough_outputs(config, pool.source, len(pool), last[0].outputs)
    attempt = past.round_of_earlier_attempt(history, project.origin)
    if attempt and _has_same_settings(project, project.store().find(attempt.id), watched):
        return _resume(project, attempt.id, _carried("This is a re-run of the same CI run"))

    drawn = _draw(project, shuffle)
    notices = collect_earlier(project)

    def create(rounds: Rounds) -> Round:
        now = project.clock()
        pace = backend_class(config.backend).pace
        round = new_round(config, drawn, pace, now, identity, outputs)
        # Another run may have opened the round since the history was read.
        rival = past.matching_round(rounds.history, identity, outputs, now)
        if rival or rounds.holds(round.id):
            return turn_to(project, rounds, rounds.load(rival.id if rival else round.id))
        round.watched = watched
        round.actions += _retry(project, rounds, reason, now)
        return turn_to(project, rounds, round, is_new=True)

    round = project.store().transact(create)
    if round.outputs_digest != outputs:
        notices += _carried("The watched files have not changed")
    return Opened(round, notices)


def _validate_backend(project: Project) -> None:
    settings = project.config.backend
    backend_class(settings).validate(settings, project.surroundings)


def _draw(project: Project, shuffle: Shuffle) -> Draw:
    drawn = draw(project.config, shuffle, load_gold(project.config, project.folder))
    require_a_chance(project.config, drawn, str(project.path))
    return drawn


def _watched_content(project: Project, pool: Pool, watched: str) -> str:
    """Stands in for the outputs. Another provider or column of one file is another release."""
    fixed = [sorted(i.id for i in pool.fetch(rows)) for rows in (pool.regression, pool.edge_cases)]
    outputs = project.config.outputs
    picked = sorted(outputs.where.items()), outputs.fields.output, sorted(outputs.show)
    return digest(watched, pool.inputs_digest, fixed, picked)


def _resume(project: Project, id: str, notices: list[str]) -> Opened:
    notices += collect_earlier(project, resuming=id)
    return Opened(project.store().transact(lambda r: turn_to(project, r, r.load(id))), notices)


def _carried(cause: str) -> list[str]:
    return [f"{cause}, so this verdict is carried over from other outputs. Nobody saw these."]


def _has_same_settings(project: Project, round: Round, watched: str) -> bool:
    config, then = project.config, round.config
    return (
        settings_digest(then) == settings_digest(config)
        and (then.sample, then.outputs) == (config.sample, config.outputs)
        and round.watched == watched
    )


def _without_outputs(project: Project, watched: str) -> Round | None:
    """The open round to finish if the outputs file is gone and nothing else has changed."""
    path = project.config.outputs.path
    if set("*?[") & set(path) or (project.folder / path).exists():
        return None
    origin = project.origin
    latest = past.in_lineage(project.store().history(), origin.lineage)[-1:]
    if not latest or latest[0].verdict != Verdict.PENDING:
        return None
    round = project.store().find(latest[0].id)
    is_same_commit = any(seen.commit == origin.commit for seen in round.origins)
    return round if is_same_commit and _has_same_settings(project, round, watched) else None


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
