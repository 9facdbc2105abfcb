"""Which stored round, if any, the outputs on disk belong to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from glob import has_magic

from gate.errors import InputError
from gate.model import Item, Pool, Round, Summary, Verdict
from gate.model.items import Progress
from gate.outputs import load_gold, load_pool, watch_digest
from gate.report.wording import readable_time
from gate.rules import history as past
from gate.rules.carrying import may_carry
from gate.rules.identity import digest, round_identity, settings_digest
from gate.rules.rounds import require_enough_outputs
from gate.rules.sampling import Shuffle
from gate.run.project import Project


@dataclass(slots=True)
class Opened:
    round: Round
    notices: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Identified:
    """A release as read from disk, with the digests that its round is found by."""

    shuffle: Shuffle
    gold: list[Item]
    watched: str
    identity: str

    @property
    def outputs_digest(self) -> str:
        return self.shuffle.content


def read_release(project: Project, progress: Progress | None = None) -> Identified:
    config, watched = project.config, _watched(project)
    pool = load_pool(config, project.folder, progress)
    require_enough_outputs(config, pool.source, len(pool))
    shuffle, gold = Shuffle(pool), load_gold(config, project.folder)
    content = _watched_content(project, pool, watched) if watched else shuffle.seed
    return Identified(shuffle, gold, watched, round_identity(config, content, gold))


def round_of(project: Project, release: Identified) -> Opened | None:
    """Changes nothing."""
    store, pool = project.store(), release.shuffle.pool
    history = store.history()
    if match := same_round(project, history, release):
        return as_opened(store.find(match.id), release)
    if last := (past.in_lineage(history, project.origin.lineage) or history)[-1:]:
        require_enough_outputs(project.config, pool.source, len(pool), last[0].outputs)
    attempt = past.round_of_earlier_attempt(history, project.origin)
    if attempt is None or not may_carry(project.config, history, attempt, release.shuffle):
        return None
    round = store.find(attempt.id)
    if not _has_same_settings(project, round, release.watched):
        return None
    return Opened(round, [_carried("This is a re-run of the same CI run")])


def same_round(project: Project, history: Sequence[Summary], release: Identified) -> Summary | None:
    if exact := past.matching_round(history, release.identity, release.outputs_digest):
        return exact
    watched = past.watched_round(history, release.identity, project.clock())
    if watched and may_carry(project.config, history, watched, release.shuffle):
        return watched
    return None


def as_opened(round: Round, release: Identified) -> Opened:
    is_carried = round.outputs_digest != release.outputs_digest
    return Opened(round, [_carried("The watched files have not changed")] if is_carried else [])


def round_without_outputs(project: Project) -> Opened | None:
    """The open round to finish if the outputs file is gone and nothing else has changed."""
    path, origin = project.config.outputs.path, project.origin
    if not _is_missing(project):
        return None
    latest = past.in_lineage(project.store().history(), origin.lineage)[-1:]
    if not latest or latest[0].verdict != Verdict.PENDING:
        return None
    round = project.store().find(latest[0].id)
    is_same_commit = any(seen.commit == origin.commit for seen in round.origins)
    if not is_same_commit or not _has_same_settings(project, round, _watched(project)):
        return None
    then = readable_time(round.opened_at)
    return Opened(
        round, [f"{path} is missing, so this is about the outputs as they were at {then}."]
    )


def require_same_release(project: Project, round: Round) -> None:
    """What is on disk can change during a wait, and that is what a deploy would then ship."""
    if _is_missing(project):
        is_same = round.watched == _watched(project)
    else:
        found = round_of(project, read_release(project))
        is_same = found is not None and found.round.id == round.id
    if not is_same:
        raise InputError(
            f"{project.path}: the outputs or the files that they depend on changed while the gate "
            f"waited, so round {round.id} says nothing of them; run the gate again"
        )


def _is_missing(project: Project) -> bool:
    path = project.config.outputs.path
    return not has_magic(path) and not (project.folder / path).exists()


def _watched(project: Project) -> str:
    return watch_digest(project.config.watch, project.folder) if project.config.watch else ""


def _watched_content(project: Project, pool: Pool, watched: str) -> str:
    """Stands in for the outputs. Another provider or column of one file is another release."""
    fixed = [sorted(i.id for i in pool.fetch(rows)) for rows in (pool.regression, pool.edge_cases)]
    outputs = project.config.outputs
    picked = sorted(outputs.where.items()), outputs.fields.output, sorted(outputs.show)
    return digest(watched, pool.inputs_digest, fixed, picked)


def _carried(cause: str) -> str:
    return f"{cause}, so this verdict is carried over from other outputs. Nobody saw these."


def _has_same_settings(project: Project, round: Round, watched: str) -> bool:
    config, then = project.config, round.config
    return (
        settings_digest(then) == settings_digest(config)
        and (then.sample, then.outputs) == (config.sample, config.outputs)
        and round.watched == watched
    )
