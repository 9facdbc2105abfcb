"""Records an extension, a re-rating or an override, and carries it out."""

from gate.model import Action, Round
from gate.rules.actions import apply
from gate.run.project import Project
from gate.run.step import Stepper


def act(project: Project, round_id: str, action: Action, more_items: int | None = None) -> Stepper:
    def change(round: Round) -> None:
        apply(round, action, more_items)
        if not round.decided_at:
            round.is_closed = False
            round.config = round.config.model_copy(update={"cost": project.config.cost})

    round, _ = project.store().update(round_id, change)
    stepper = Stepper(project, round)
    if project.may_read(round):
        stepper.step()
    return stepper
