"""A pilot: every rater rates every item, and nothing is decided."""

from collections.abc import Sequence
from datetime import datetime

from gate.config import Config
from gate.model import Draw, Item, Outcome, Pace, Rating, Round, Verdict
from gate.model.rounds import PILOT_PREFIX
from gate.rules.analysis.ratings import rated_items, votes_differ
from gate.rules.decide import Decision, awaited_raters
from gate.rules.identity import digest, rubric_digest
from gate.rules.panel import Panel
from gate.rules.rounds import new_round
from gate.rules.settling import Need
from gate.rules.tally import Tally
from gate.rules.tasks import plan_work


def pilot_config(config: Config) -> Config:
    everyone = {"per_item": len(config.raters.names), "allow_author": True}
    return config.model_copy(update={"raters": config.raters.model_copy(update=everyone)})


def pilot_identity(config: Config) -> str:
    """An open pilot goes on for as long as this stays the same."""
    return digest(rubric_digest(config.rubric), sorted(map(str.casefold, config.raters.names)))


def new_pilot(
    config: Config, items: Sequence[Item], number: int, pace: Pace, now: datetime
) -> Round:
    seed = digest(config.name, number, *(item.key for item in items))
    draw = Draw(seed, outputs=len(items), pool=0, items=list(items))
    pilot = new_round(config, draw, pace, now, pilot_identity(config), seed)
    pilot.id = PILOT_PREFIX + pilot.id[:8]
    return pilot


def decide_pilot(pilot: Round, ratings: Sequence[Rating], now: datetime) -> Decision:
    """Pending while anyone has work left, and then inconclusive: a pilot can never pass."""
    panel = Panel(pilot, ratings, now)
    tally = Tally(panel)
    for position, item in enumerate(tally.items):
        attempt = pilot.attempts.get(item.key, 0)
        heard = {ratings[n].rater for n in panel.on_key[item.key] if ratings[n].attempt == attempt}
        silent = [
            name
            for name in pilot.raters
            if name not in heard and (panel.task_id(item.key, name), name) not in panel.spoiled
        ]
        tally.result(position).waiting = bool(silent) and not tally.is_expired
        groups = [silent] if panel.is_queue else [[name] for name in silent]
        tally.needs[item.key] = [Need(names, len(names)) for names in groups]
    positions = list(range(len(tally.items)))
    work = plan_work(tally, positions)
    verdict = Verdict.PENDING if work.tasks else Verdict.INCONCLUSIVE
    outcome = Outcome(verdict, [], tally.settlements, positions, {}, awaited_raters(work))
    return Decision(outcome, work, horizon=0)


def revealed_keys(pilots: Sequence[Round]) -> set[str]:
    """The splits, which a pilot's raters discuss. As gold, those would test nobody again."""
    return {
        item.key
        for pilot in pilots
        for item, ratings in rated_items(pilot)
        if votes_differ(ratings)
    }
