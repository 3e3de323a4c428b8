// The box for one answer: its text, which is saved as it is typed, and its last verdict.
"use strict";

class Answer {
  constructor(box, about, sheet) {
    Object.assign(this, about, { box, sheet, key: `${sheet.name}:${about.name}` });
    this.text = box.querySelector("textarea");
    this.stub = this.text.defaultValue;
    this.button = box.querySelector(".check");
    this.button?.addEventListener("click", () => this.busy || sheet.check(this));
    box.querySelector(".again").onclick = () => this.startAgain();
    this.text.oninput = () => this.save({ source: this.text.value });
    if (!box.classList.contains("words")) this.text.onkeydown = (event) => this.onKey(event);
    storage.claim(this.key, {});
    this.restore();
  }

  // Saved are the text, and the last check: the text that it saw, its task and its verdict.
  restore() {
    this.saved = storage.read(this.key) ?? {};
    this.text.value = this.saved.source ?? this.stub;
    this.show();
  }

  save(changes) {
    Object.assign(this.saved, changes);
    if (storage.write(this.key, this.saved)) {
      storage.askToLast();
    } else if (this.isBegun) {
      const warning = "This browser does not save answers. Download the notebook before you leave.";
      this.warning ??= this.box.appendChild(element("p", "", warning));
    }
    this.show();
    this.sheet.showTotal();
  }

  get isBegun() {
    return this.text.value !== this.stub;
  }

  // The last verdict, unless the course has changed the task since.
  get verdict() {
    return this.saved.checked?.task === this.task ? this.saved.checked.verdict : null;
  }

  // Keeps the verdict on `source`. A box that nobody has touched need not say that it is blank.
  record(source, verdict, wasPressed) {
    if (!this.isBegun && source !== this.stub) return; // it was started again meanwhile
    const isBlank = source === this.stub && verdict.status === "not attempted";
    this.save({ checked: isBlank && !wasPressed ? undefined : { source, task: this.task, verdict } });
  }

  setBusy(busy) {
    this.busy = this.button.ariaDisabled = busy;
  }

  show() {
    this.text.rows = Math.min(40, Math.max(this.text.placeholder ? 6 : 3, this.text.value.split("\n").length + 2));
    if (!this.button) return;
    const last = this.saved.checked?.verdict;
    const holds = this.verdict && this.saved.checked.source === this.text.value;
    this.box.dataset.status = holds ? last.status : "";
    this.box.querySelector(".needs-package").hidden = !last?.needsPackage;
    this.box.querySelector(".uses-numba").hidden = !last?.usesNumba;
    const html = last?.html ?? "";
    const note = last && !holds ? "This was the last check. Press Check again." : "";
    if (this.busy || this.shown === note + html + last?.printed) return;
    this.shown = note + html + last?.printed;
    const place = this.box.querySelector(".verdict");
    place.innerHTML = html;
    if (last?.printed) place.prepend(element("pre", "output", last.printed));
    if (note) place.append(element("p", "note", note));
  }

  say(text) {
    this.shown = null;
    this.box.querySelector(".verdict").replaceChildren(element("p", "note", text));
  }

  replace(source) {
    this.text.value = source ?? this.stub;
    this.save({ source, checked: undefined });
  }

  startAgain() {
    if (this.isBegun && confirm("Delete your answer and start again?")) this.replace(undefined);
  }

  onKey(event) {
    const leaving = this.escaped;
    this.escaped = event.key === "Escape";
    const { value, selectionStart, selectionEnd } = this.text;
    const line = value.slice(0, selectionStart).split("\n").pop();
    if (event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey)) {
      this.button?.click();
    } else if (event.key === "Enter" && !event.isComposing) {
      insert(`\n${line.match(/^ */)[0]}${line.trimEnd().endsWith(":") ? "    " : ""}`);
    } else if (event.key === "Tab" && !event.shiftKey && !leaving) {
      const start = selectionStart === selectionEnd ? selectionStart : selectionStart - line.length;
      this.text.selectionStart = start;
      insert(`    ${value.slice(start, selectionEnd).replace(/\n(?!$)/g, "\n    ")}`);
    } else return;
    event.preventDefault();
  }
}

// Unlike setting the value, this keeps the browser's undo.
function insert(text) {
  document.execCommand("insertText", false, text);
}

function element(tag, className = "", textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}
