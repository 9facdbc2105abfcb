"""The page as a file, with the smallest transport that works."""

from datetime import UTC, datetime

from gate.config import Rubric
from gate.model import Brief, Card
from gate.page import build_page, card_data

YES_NO = {"id": "ok", "ask": "Is it good?", "pass": "yes"}
TRANSPORT = """
const tasks = Gate.storedTasks(Gate.brief.round, Gate.data.tasks);
Gate.start({
  ...tasks,
  handsIn: true,
  async open(ui) {
    const { raters, newcomer } = Gate.data;
    const rater = raters[raters.length > 1 ? await ui.choose("Who are you?", raters) : 0];
    return { brief: Gate.brief, rater, newcomer };
  },
  finish: (box) => box.append(Gate.el("p", { id: "sent" }, JSON.stringify(tasks.answers()))),
});
"""


def write_page(folder, cards, rubric=None, raters=("ana",), newcomer=False, **brief):
    rubric = Rubric.model_validate({"questions": [YES_NO]} | (rubric or {}))
    deadline = datetime(2030, 1, 7, 17, tzinfo=UTC)
    cards = [Card("A question", (card,)) if isinstance(card, str) else card for card in cards]
    tasks = [{"id": f"t{n}", "card": card_data(card)} for n, card in enumerate(cards)]
    data = {"tasks": tasks, "raters": raters, "newcomer": newcomer}
    html = build_page(
        Brief("support-bot", "r1", rubric, raters, deadline, **brief), data, TRANSPORT
    )
    path = folder / "page.html"
    path.write_text(html, encoding="utf-8")
    return path
