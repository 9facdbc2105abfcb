// One rater's sitting: an item, its answer, the next item.

const MAX_NOTE = 5000;
const ANSWER_SHOWN_MS = 120;
const POLL_MS = 2000;

/** Thrown by a transport when trying again cannot help. Any other error is tried again. */
class Refusal extends Error {}

async function persist(shell, call, reassurance = "") {
  for (let tries = 0; ; tries++) {
    try {
      const result = await call();
      if (tries) shell.tell("");
      return result;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      shell.tell(`No connection. ${reassurance}Trying again…`);
      await sleep(Math.min(250 * 2 ** tries, 4000));
    }
  }
}

class Sitting {
  constructor(shell, transport, { brief, rater, newcomer }) {
    Object.assign(this, { shell, transport, brief, rater, newcomer });
    this.key = `${brief.round}:${rater}`;
    this.stint = new Stint(rater, brief);
  }

  /** Each screen resolves to the step that follows it. Returns when a later round has begun. */
  async run() {
    this.shell.introduce(this.brief, this.rater);
    const unsent = storage.get(`unsent:${this.key}`);
    if (unsent) await this.save(unsent);
    await this.prepare();
    await this.refresh();
    let step = () => this.proceed();
    while (step) step = await step();
  }

  async prepare() {
    const { shell, brief } = this;
    const isNew = !storage.get(`started:${this.key}`);
    const practises = isNew && this.newcomer && brief.examples.length > 0;
    fill(shell.tools);
    fill(shell.progress);
    if (brief.warning) await warn(shell, brief);
    shell.offerTools();
    if (isNew) await welcome(shell, brief, this.rater, practises);
    if (practises) await practise(shell, brief);
    storage.set(`started:${this.key}`, true);
  }

  async refresh() {
    this.view = await persist(this.shell, () => this.transport.next());
  }

  async save(answer) {
    storage.set(`unsent:${this.key}`, answer);
    this.view = await persist(this.shell, () => this.transport.save(answer), "Your answer is kept here. ");
    storage.set(`unsent:${this.key}`, null);
    storage.set(`draft:${this.key}:${answer.task}`, null);
    this.shell.tell(this.view.notice);
  }

  async proceed() {
    const { task, done, left, isEstimate } = this.view;
    const remaining = task ? ` · ${isEstimate && left > 1 ? "about " : ""}${left} to go` : "";
    this.shell.showProgress(done, done + left, `${done} done${remaining}`);
    if (!task) return this.finish(this.view.state);
    if (!this.stint.overrun) return this.rate(task);
    await rest(this.shell, this.stint.overrun);
    this.stint.end();
    return () => this.resume();
  }

  async resume() {
    await this.refresh();
    return this.proceed();
  }

  /** `from` is the answered task that is on the screen, if any. */
  async goBack(from) {
    this.shell.isBusy = true;
    const earlier = await persist(this.shell, () => this.transport.previous(from?.id ?? null));
    if (earlier) return this.rate(earlier.task, earlier.answer);
    this.shell.tell("There is no earlier answer that can be changed.");
    return this.resume();
  }

  async rate(task, earlier) {
    const { answer, step } = await this.ask(task, earlier);
    if (step) return step;
    this.shell.isBusy = true;
    await Promise.all([this.save(answer), sleep(ANSWER_SHOWN_MS)]);
    if (!earlier) this.stint.add(answer.seconds);
    return () => this.proceed();
  }

  /** Resolves to {answer}, or to the {step} that the rater chose instead. */
  ask(task, earlier) {
    const { shell } = this;
    const draftKey = `draft:${this.key}:${task.id}`;
    const draft = earlier ?? storage.get(draftKey) ?? { answers: {}, note: "", unclear: false, seconds: 0 };
    const watch = new Stopwatch(draft.seconds ?? 0);
    const listening = new AbortController();
    return new Promise((resolve) => {
      const answer = (skipped) => ({
        task: task.id, answers: skipped ? {} : Object.fromEntries(form.answers), note: note.value,
        skipped, unclear: unclear.getAttribute("aria-pressed") === "true", seconds: watch.lap(),
      });
      const keep = () => earlier || storage.set(draftKey, { ...answer(false), at: form.at });
      const leave = (outcome) => {
        keep();
        listening.abort();
        shell.offerTools();
        resolve(outcome);
      };
      const send = (skipped) => leave({ answer: answer(skipped) });
      const form = new Form(this.brief.questions, new Map(Object.entries(draft.answers)), draft.at ?? 0, {
        onChange: keep, onComplete: () => send(false),
      });
      const note = noteField(draft.note, keep);
      const unclear = button("The guidelines don't cover this", "X", () => {
        unclear.setAttribute("aria-pressed", !answer(false).unclear);
        keep();
      }, { "aria-pressed": String(draft.unclear) });
      const undo = () => form.stepBack() || leave({ step: () => this.goBack(earlier && task) });
      const keepEarlier = () => leave({ answer: { ...answer(earlier.skipped), answers: earlier.answers } });
      document.addEventListener("visibilitychange", () => watch.lap() && keep(), { signal: listening.signal });
      addEventListener("pagehide", keep, { signal: listening.signal });

      shell.offerTools(this.transport.handsIn &&
        button("Hand in", "", () => leave({ step: () => this.finish("rating") }), { class: "quiet" }));
      shell.show("item",
        readingView(task.card, earlier ? "Change your answer" : `Item ${this.view.done + 1}`),
        el("section", { class: "answering", "aria-label": "Questions", "data-task": task.id },
          form.node,
          earlier && primary(earlier.skipped ? "Leave it skipped" : "Keep my earlier answer", keepEarlier),
          note,
          el("div", { class: "extras" },
            button("Note", "W", () => (note.hidden = false) || note.focus()),
            button("Undo", "U", undo),
            button("I can't judge this", "S", () => send(true)),
            unclear)));
    });
  }

  finish(state) {
    const { shell, transport, view } = this;
    const [title, words] = ending({ ...view, state });
    const own = el("div", { class: "own" });
    return new Promise((resolve) => {
      let isShown = true;
      const leave = (step) => {
        isShown = false;
        resolve(step);
      };
      const poll = async () => {
        const latest = await transport.next().catch((error) => (error instanceof Refusal ? {} : view));
        if (!isShown) return;
        if (latest.state === "moved") return leave(null);
        if (latest.state !== state) return leave(() => this.resume());
        setTimeout(poll, POLL_MS);
      };
      if (state === "waiting") setTimeout(poll, POLL_MS / 4);
      sheet(shell, state === "rating" ? "hand-in" : state, title, el("p", { class: "lead" }, words), own, actions(
        state === "rating" && button("Keep rating", "Escape", () => leave(() => this.resume())),
        state !== "rating" && state !== "closed" && view.done > 0 &&
          button("Change my last answer", "U", () => leave(() => this.goBack()))));
      transport.finish?.(own, view);
    });
  }
}

function noteField(text, oninput) {
  const onkeydown = (event) => {
    if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
    event.preventDefault();
    event.stopPropagation();
    note.blur();
  };
  const note = el("textarea", {
    "aria-label": "Note", placeholder: "What did you notice?", rows: 2, dir: "auto",
    maxlength: MAX_NOTE, hidden: !text, oninput, onkeydown,
  }, text);
  return note;
}
