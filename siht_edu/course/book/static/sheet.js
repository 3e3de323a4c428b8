// A page's answers as a whole: the notebook that they make, its check, and its total.
"use strict";

class Sheet {
  constructor(about) {
    Object.assign(this, about, { python: new Python(about.python), checksRunning: 0 });
    const boxes = document.querySelectorAll(".answer[data-name]");
    this.answers = about.answers.map((answer, k) => new Answer(boxes[k], answer, this));
    this.marked = this.answers.filter((answer) => answer.button);
    this.checkedKey = `${this.name}#checked`; // holds the `state` of the last whole check
    for (const button of document.querySelectorAll(".download")) {
      button.onclick = () => this.download();
    }
    if (this.answers.length) offerLoading(this);
    storage.watch(() => {
      for (const answer of this.answers) answer.restore();
      this.showTotal();
    });
    this.showTotal();
  }

  withAnswers() {
    const notebook = structuredClone(this.notebook);
    for (const { cell, text, isBegun } of this.answers) {
      if (isBegun) notebook.cells[cell].source = text.value;
    }
    return notebook;
  }

  // All that the marks depend on.
  get state() {
    const code = this.withAnswers().cells.filter((cell) => cell.cell_type === "code");
    return JSON.stringify([code.map((cell) => cell.source), this.marked.map(({ task }) => task)]);
  }

  async check(pressed) {
    this.checksRunning += 1;
    this.showTotal();
    await this.mark(pressed);
    this.checksRunning -= 1;
    this.showTotal();
  }

  // Marks the notebook that Download would give: first one answer, for a quick reply, then all.
  async mark(pressed) {
    const [notebook, state] = [JSON.stringify(this.withAnswers()), this.state];
    const sources = new Map(this.marked.map((answer) => [answer, answer.text.value]));
    const record = (verdicts) => {
      for (const [answer, source] of sources) {
        const verdict = verdicts[answer.name];
        if (verdict) answer.record(source, verdict, answer === pressed);
      }
    };
    this.lastPressed = pressed;
    pressed.setBusy(true);
    let reply = await this.python.check(notebook, [pressed.name], (text) => pressed.say(text));
    pressed.setBusy(false);
    if (reply.problem) return pressed.say(reply.problem);
    if (!reply.verdicts[pressed.name]) return pressed.say("This page cannot check this answer.");
    storage.write(this.checkedKey, "");
    record(reply.verdicts);
    if (this.lastPressed !== pressed) return; // that check will mark them all

    if (this.marked.length > 1) reply = await this.python.check(notebook);
    if (reply.problem) return pressed.say(reply.problem);
    record(reply.verdicts);
    storage.write(this.checkedKey, state);
  }

  showTotal() {
    if (!this.marked.length) return;
    const sum = (of) => this.marked.reduce((total, answer) => total + (of(answer) ?? 0), 0);
    const [right, score] = [sum((a) => a.verdict?.status === "right"), sum((a) => a.verdict?.score)];
    let text = `${right} of ${this.marked.length} right`;
    if (this.name.startsWith("exercises/")) text += `, ${score} of ${sum((a) => a.points)} points`;
    const checked = storage.read(this.checkedKey);
    const wasChecked = checked || this.marked.some((answer) => answer.saved.checked);
    if (this.checksRunning) text += " (checking…)";
    else if (wasChecked && checked !== this.state) text += " at the last check. Press Check again.";
    if (text === this.total) return;
    this.total = text;
    for (const place of document.querySelectorAll(".total")) {
      place.textContent = text;
      place.ariaBusy = this.checksRunning > 0;
    }
    storage.write(this.name, right ? `${right}/${this.marked.length}` : "");
  }

  download() {
    const file = new Blob([JSON.stringify(this.withAnswers(), null, 1)], { type: "application/x-ipynb+json" });
    const link = element("a");
    link.href = URL.createObjectURL(file);
    link.download = `${this.name.split("/").pop()}.ipynb`;
    link.click();
  }
}

addEventListener("DOMContentLoaded", () => {
  const about = document.getElementById("about");
  if (about) new Sheet(JSON.parse(about.textContent));
  for (const link of document.querySelectorAll(".toctree-l1 > a")) {
    const name = decodeURIComponent(link.pathname).match(/([^/]+\/[^/]+)\.html$/)?.[1];
    const done = storage.read(name);
    if (done) link.append(" ", element("span", "done", `✓ ${done}`));
  }
});
