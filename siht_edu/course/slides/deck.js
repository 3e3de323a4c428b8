// Moves through the slides, and switches between them and the scrolling page.

const [WIDTH, HEIGHT] = [1280, 720]; // a slide is laid out at this size, then scaled to the window
const [LARGEST, SMALLEST] = [36, 22]; // its text, in pixels

const byId = id => document.getElementById(id);
const slides = [...document.querySelectorAll(".slide")];
const stepsOf = slide => [...slide.querySelectorAll(".step")];
const bodyOf = slide => slide.querySelector(".body");
const onPage = () => document.body.dataset.view === "page";
let current = 0, shownSteps = 0, notes = null;
let arrivedAt = null; // unless the page is scrolled, the way back leads to the same slide

function show(index, steps = 0) {
  if (!slides[index]) return;
  const slide = slides[index], isNew = slide.hidden;
  slides[current].hidden = index !== current;
  slide.hidden = false;
  [current, shownSteps] = [index, Math.min(steps, stepsOf(slide).length)];
  stepsOf(slide).forEach((step, k) => {
    step.classList.toggle("due", k >= shownSteps);
    step.classList.toggle("latest", k === shownSteps - 1);
  });
  byId("count").textContent = `${index + 1} / ${slides.length}`;
  const sections = byId("sections");
  sections.selectedIndex = [...sections.options].findLastIndex(option => option.value <= index);
  history.replaceState(null, "", `#${index + 1}${shownSteps ? `.${shownSteps}` : ""}`);
  setLab();
  fit();
  if (isNew && document.activeElement !== sections) slide.focus();
  followInNotes();
}

// Sets a lab as its latest thing to try says, once for each click. Before the first, it is at its start.
let requests = 0;
function setLab() {
  const slide = slides[current], box = slide?.querySelector(".siht-request input");
  if (!box || Number(box.dataset.step ?? 0) === shownSteps) return;
  box.dataset.step = shownSteps;
  const named = slide.querySelector(shownSteps ? ".latest [data-settings]" : "[data-settings]");
  if (!named) return;
  // The count makes each request differ from the last: a widget passes on changes only.
  box.value = `${++requests}, ${shownSteps ? named.dataset.settings : "{}"}`;
  box.dispatchEvent(new Event("change", { bubbles: true }));
}

function move(direction) {
  const body = bodyOf(slides[current]), steps = shownSteps + direction;
  if (steps >= 0 && steps <= stepsOf(slides[current]).length) return show(current, steps);
  const before = body.scrollTop; // a slide that is too long is read to its end first
  if (overflows(body)) body.scrollBy(0, direction * 0.8 * body.clientHeight);
  if (body.scrollTop === before) show(current + direction, direction > 0 ? 0 : Infinity);
}

const overflows = box =>
  box.scrollHeight > box.clientHeight + 2 || box.scrollWidth > box.clientWidth + 2;

function fit() {
  const scale = Math.min(innerWidth / WIDTH, innerHeight / HEIGHT);
  document.body.style.setProperty("--scale", scale);
  const slide = slides[current];
  if (!slide) return;
  const body = bodyOf(slide);
  body.classList.remove("wrapping"); // lines of code are broken only as a last resort
  for (let size = LARGEST; size >= SMALLEST; size--) {
    body.style.fontSize = `${size}px`;
    if (!overflows(body)) break;
  }
  body.classList.toggle("wrapping", overflows(body));
  if (overflows(body)) body.tabIndex = 0;
  else body.removeAttribute("tabindex");
  for (const image of slide.querySelectorAll(".figure img:not([alt])")) {
    image.alt = `Figure: ${slide.querySelector("h2")?.textContent ?? slide.dataset.section}`;
  }
}

function setView(view) {
  document.body.dataset.view = view;
  byId("view").textContent = onPage() ? "Slides" : "Page";
  for (const slot of byId(view).querySelectorAll(".slot")) {
    slot.append(byId(`output-${slot.dataset.output}`));
  }
}

function switchView() {
  if (onPage() && slides.length) {
    const passed = slide => byId(slide.dataset.anchor).getBoundingClientRect().top < 40;
    const index = byId("page").scrollTop === arrivedAt ? current : Math.max(0, slides.findLastIndex(passed));
    setView("deck");
    show(index, index === current ? shownSteps : 0);
    slides[index].focus();
  } else {
    setView("page");
    history.replaceState(null, "", "#page");
    byId(slides[current]?.dataset.anchor)?.scrollIntoView();
    arrivedAt = byId("page").scrollTop;
    byId("page").focus({ preventScroll: true });
  }
}

// The notes are a copy of the page's text, without a kernel, that keeps pace with the slides.
function openNotes() {
  notes = open("", "notes", "width=800,height=700");
  if (!notes) return;
  const rules = [...document.styleSheets].flatMap(sheet => [...sheet.cssRules]);
  const style = document.createElement("style"), text = byId("page").cloneNode(true);
  style.textContent = rules.map(rule => rule.cssText).join("\n");
  text.querySelectorAll(".lab > .output").forEach(lab => lab.remove());
  text.querySelectorAll("details").forEach(fold => (fold.open = true));
  notes.document.head.replaceChildren(style);
  notes.document.title = `Notes: ${document.title}`;
  notes.document.body.className = document.body.className;
  notes.document.body.dataset.view = "page";
  notes.document.body.replaceChildren(text);
  notes.onkeydown = onKey;
  followInNotes();
}

function followInNotes() {
  if (notes && !notes.closed) {
    notes.document.getElementById(slides[current].dataset.anchor)?.scrollIntoView();
  }
}

function fullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

const next = () => move(1), back = () => move(-1);
const blank = () => document.body.classList.toggle("blank");
// A clicker sends the page keys or the arrows, F5 to start, and a full stop to blank the screen.
const ALWAYS = { PageDown: next, PageUp: back, F5: fullScreen, Escape: () => slides[current].focus() };
const ARROWS = {
  ArrowRight: next, ArrowDown: next, ArrowLeft: back, ArrowUp: back,
  Home: () => show(0), End: () => show(slides.length - 1),
};
const LETTERS = { p: switchView, n: openNotes, f: fullScreen, b: blank, ".": blank };

// A slider reached with Tab keeps the arrows. One that was dragged leaves them to the slides.
let pointing = false;
addEventListener("pointerdown", () => (pointing = true), { capture: true });

function actionFor({ key, target, shiftKey }) {
  if (key === "Tab") pointing = false;
  const typing = target.matches("input, textarea, [contenteditable]");
  const choosing = !pointing && target.matches("[role=slider], select");
  if (onPage()) return key.toLowerCase() === "p" && !typing && switchView;
  if (key in ALWAYS || typing || choosing) return ALWAYS[key];
  if (key === " ") return !target.matches("button, summary") && (shiftKey ? back : next);
  return ARROWS[key] ?? LETTERS[key.toLowerCase()];
}

function onKey(event) {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionFor(event);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  if (action !== blank && document.body.classList.contains("blank")) blank();
  else action();
}

function goToAddress() {
  const place = decodeURIComponent(location.hash.slice(1));
  const isSlide = /^\d*(\.\d+)?$/.test(place) && slides.length;
  setView(isSlide ? "deck" : "page");
  const [number, steps] = place.split(".").map(Number);
  if (isSlide) show(Math.min(Math.max(number, 1), slides.length) - 1, steps);
  else byId("page").querySelector(`[id="${CSS.escape(place)}"]`)?.scrollIntoView();
}

slides.forEach((slide, index) => {
  const section = slide.dataset.section;
  if (section !== slides[index - 1]?.dataset.section) {
    byId("sections").add(new Option(section || "Start", index));
  }
});
byId("sections").onchange = event => show(Number(event.target.value));
const buttons = { next, back, view: switchView, notes: openNotes, full: fullScreen };
for (const [id, action] of Object.entries(buttons)) byId(id).onclick = action;
addEventListener("keydown", onKey, { capture: true });
addEventListener("hashchange", goToAddress);
addEventListener("pagehide", () => notes?.close());

// Formulas, fonts and outputs arrive after the page, and each can change what fits.
addEventListener("resize", fit);
document.fonts.addEventListener("loadingdone", fit);
byId("deck").addEventListener("load", fit, { capture: true });
byId("deck").addEventListener("toggle", fit, { capture: true });
for (const react of [setLab, fit]) {
  new MutationObserver(react).observe(byId("deck"), { childList: true, subtree: true });
}
goToAddress();
