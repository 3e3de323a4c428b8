// Formulas, and whatever is wider than the screen.
"use strict";

// The packaged MathJax has this one configuration and this one font. It loads after this script.
window.MathJax = {
  config: ["TeX-AMS-MML_HTMLorMML-full.js"],
  tex2jax: { ignoreClass: "page", processClass: "math" },
  "HTML-CSS": {
    availableFonts: [],
    preferredFont: null,
    webFont: "STIX-Web",
    imageFont: null,
    matchFontHeight: false,
    scale: 110,
    linebreaks: { automatic: true },
  },
  "fast-preview": { disabled: true },
  menuSettings: { inTabOrder: false, assistiveMML: true },
  showMathMenu: false,
  messageStyle: "none",
};

// What scrolls sideways shows it, and can be reached by keyboard.
function markOverflow() {
  const boxes = [...document.querySelectorAll("article .scrolls, article .highlight pre")];
  const wide = boxes.map((box) => box.scrollWidth > box.clientWidth + 1);
  boxes.forEach((box, k) => {
    box.classList.toggle("overflows", wide[k]);
    if (wide[k]) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  });
}

function openTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target?.tagName === "DETAILS") target.open = true;
}

addEventListener("hashchange", openTarget);
addEventListener("DOMContentLoaded", () => {
  openTarget();
  // Typeset formulas take other room than their source, and so move the place that a link names.
  let hasMoved = false;
  for (const move of ["wheel", "keydown", "pointerdown"]) addEventListener(move, () => (hasMoved = true));
  MathJax.Hub?.Queue(() => hasMoved || document.querySelector(":target")?.scrollIntoView());
  // Formulas in a closed fold have no width to break their lines by, so they are set again.
  for (const fold of document.querySelectorAll("article details:not([open])")) {
    const setAgain = () => MathJax.Hub?.Queue(["Rerender", MathJax.Hub, fold], markOverflow);
    fold.addEventListener("toggle", setAgain, { once: true });
  }
  // The theme calls its captions headings, without the level that a screen reader needs.
  for (const caption of document.querySelectorAll(".caption[role=heading]")) caption.ariaLevel = 2;
  new ResizeObserver(markOverflow).observe(document.querySelector("article"));
});
