// A lab plays the frames that were filmed at export. Nothing is computed or drawn here.
// The controls stay where the reader puts them, and a frame is shown for its own setting only.
"use strict";

class Lab {
  constructor(figure) {
    Object.assign(this, JSON.parse(figure.querySelector("script").textContent));
    this.figure = figure;
    this.image = figure.querySelector("img");
    this.source = figure.querySelector("source"); // of the picture for a phone
    this.seed = this.controls.findIndex((control) => control.kind === "seed");
    for (const frame of this.frames) frame.setting = frame.at.map((at, k) => this.value(k, at));
    this.boxes = [...figure.querySelectorAll(".control")];
    this.boxes.forEach((box) => this.listen(box, Number(box.dataset.control)));
    figure.querySelector(".reset").onclick = () => this.show(this.frames[0].setting);
    figure.querySelector(".seed")?.addEventListener("click", () => this.nextSeed());
    this.image.onerror = () => this.say("This frame could not be loaded.");
    this.image.onload = () => figure.removeAttribute("aria-busy");
    this.show(this.frames[0].setting);
  }

  // A setting holds a value for each control: a slider's number, and else the place in a list.
  value(k, stop) {
    return this.controls[k].kind === "slider" ? Number(this.controls[k].texts[stop]) : stop;
  }

  nearestStop(k, value) {
    return least([...this.controls[k].texts.keys()], (stop) => Math.abs(this.value(k, stop) - value));
  }

  listen(box, k) {
    const [select, range, typed] = ["select", "[type=range]", "[type=text]"].map((kind) =>
      box.querySelector(kind),
    );
    if (select) {
      select.onchange = () => this.move(k, select.selectedIndex);
      return;
    }
    let byKey = false;
    range.addEventListener("keydown", () => (byKey = true));
    range.addEventListener("pointerdown", () => (byKey = false));
    range.onfocus = () => this.line(k).forEach((frame) => this.preload(frame));
    range.oninput = () => this.slide(k, range.valueAsNumber, byKey);
    typed.onchange = () => this.type(k, typed.value);
  }

  preload(frame) {
    new Image().src = this.source && matchMedia(this.source.media).matches ? frame.narrow : frame.picture;
  }

  // The frames that differ from the present setting only in control k, and perhaps in the seed.
  line(k) {
    const agrees = (value, j) => j === k || j === this.seed || value === this.setting[j];
    return this.frames.filter((frame) => frame.setting.every(agrees));
  }

  // A slider has a notch wherever it has a frame. If it has no two frames, it moves freely.
  slide(k, stop, byKey) {
    const here = this.nearestStop(k, this.setting[k]);
    const filmed = [...new Set(this.line(k).map((frame) => frame.at[k]))];
    const notches = filmed.length > 1 ? filmed : [stop];
    const ahead = notches.filter((notch) => (notch - here) * (stop - here) > 0);
    const choices = byKey && ahead.length ? ahead : [here, ...ahead];
    const chosen = least(choices, (notch) => Math.abs(notch - stop));
    this.move(k, chosen === here ? this.setting[k] : this.value(k, chosen));
  }

  type(k, text) {
    const value = text.trim() ? Number(text.replace(",", ".").replace("−", "-")) : NaN;
    if (Number.isFinite(value)) this.move(k, value);
    else this.show(this.setting, `“${this.controls[k].label}” takes a number, not “${text}”.`);
  }

  move(k, value) {
    const setting = this.setting.with(k, value);
    // Few settings are filmed with more than the first seed.
    const plain = this.seed < 0 ? setting : setting.with(this.seed, this.frames[0].setting[this.seed]);
    if (!this.frameAt(setting) && this.frameAt(plain)) this.show(plain, "This is the first seed again.");
    else this.show(setting);
    if (!this.frame) this.say(`${NO_PICTURE} ${this.advice(k)}`);
  }

  advice(k) {
    const { label, texts } = this.controls[k];
    const stops = [...new Set(this.line(k).map((frame) => frame.at[k]))].sort((a, b) => a - b);
    if (!stops.length) return "Press Reset, and move one control at a time.";
    const above = stops.filter((stop) => this.value(k, stop) > this.setting[k]);
    const near = [stops.findLast((stop) => !above.includes(stop)), above[0]];
    const words = near.filter((stop) => stop !== undefined).map((stop) => texts[stop]);
    return `It has one with “${label}” at ${words.join(" or ")}.`;
  }

  nextSeed() {
    const seedOf = (frame) => frame.at[this.seed];
    const frames = this.line(this.seed).sort((a, b) => seedOf(a) - seedOf(b));
    const next = frames.find((frame) => seedOf(frame) > this.setting[this.seed]);
    if (next) this.show(next.setting);
    else if (frames.length > 1) this.show(frames[0].setting, "This is the first seed again.");
    else if (this.frame) this.say("This setting was filmed with one seed only.");
  }

  frameAt(setting) {
    return this.frames.find((frame) => frame.setting.every((value, k) => value === setting[k]));
  }

  show(setting, remark = "") {
    const frame = this.frameAt(setting);
    [this.setting, this.frame] = [setting, frame];
    this.figure.classList.toggle("unfilmed", !frame);
    this.say(frame ? remark : `${remark} ${NO_PICTURE}`);
    if (frame && frame.picture !== this.image.getAttribute("src")) {
      this.figure.ariaBusy = "true";
      if (this.source) this.source.srcset = frame.narrow;
      this.image.src = frame.picture;
    }
    if (frame) this.image.alt = frame.alt;
    for (const box of this.boxes) {
      const k = Number(box.dataset.control);
      const select = box.querySelector("select");
      if (select) select.selectedIndex = setting[k];
      else this.showSlider(box, k);
    }
  }

  showSlider(box, k) {
    const [range, limit] = [box.querySelector("[type=range]"), box.querySelector(".limit")];
    range.value = this.nearestStop(k, this.setting[k]);
    range.setAttribute("aria-valuetext", this.setting[k]);
    box.querySelector("[type=text]").value = this.setting[k];
    if (!this.frame) return;
    const mark = this.frame.marks[k];
    limit.hidden = !mark;
    if (mark) {
      limit.style.setProperty("--at", mark[0]);
      limit.firstElementChild.textContent = mark[1];
    }
  }

  say(text) {
    this.figure.querySelector(".said").textContent = text;
  }
}

const NO_PICTURE = "This book has no picture of this setting.";

function least(items, cost) {
  return items.reduce((best, item) => (cost(item) < cost(best) ? item : best));
}

// What was drawn with a turn's model answer appears when the turn is right or its solution is open.
function followTurn(place) {
  const name = CSS.escape(place.dataset.turn);
  const answer = document.querySelector(`.answer[data-name="${name}"]`);
  const solution = document.querySelector(`.turn-solution[data-turn="${name}"] details`);
  const look = () => (answer?.dataset.status === "right" || solution?.open) && reveal(place);
  const observer = new MutationObserver(look);
  for (const part of [answer, solution]) if (part) observer.observe(part, { attributes: true });
  look();
}

function reveal(place) {
  place?.querySelector(".waiting")?.remove();
  place?.querySelector(".drawn").removeAttribute("hidden");
}

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".after-turn").forEach(followTurn);
  const labs = {};
  for (const figure of document.querySelectorAll(".lab")) labs[figure.id] = new Lab(figure);
  for (const button of document.querySelectorAll("button.show")) {
    button.onclick = () => {
      const lab = labs[button.dataset.lab];
      reveal(lab.figure.closest(".after-turn"));
      lab.show(lab.frames[button.dataset.frame].setting, `Showing ${button.title}.`);
      lab.image.scrollIntoView({ block: "nearest" });
    };
  }
});
