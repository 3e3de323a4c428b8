// Marks the words that were searched for. This file takes the place of Sphinx's own, which also
// writes into formulas, scripts and styles, and so breaks them.
"use strict";

const SPHINX_HIGHLIGHT_ENABLED = false; // Sphinx's search reads this

// A word, as the index of the search splits them.
const WORD = /[\p{Letter}\p{Number}_]+/gu;

function markWords(root, words) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    if (text.parentElement.closest(".math, math, svg, script, style, textarea, select")) continue;
    for (const match of [...text.data.matchAll(WORD)].reverse()) {
      if (!words.has(match[0].toLowerCase())) continue;
      const range = new Range();
      range.setStart(text, match.index);
      range.setEnd(text, match.index + match[0].length);
      range.surroundContents(document.createElement("mark"));
    }
  }
}

// A search result names the words in its link. They are marked until the page is loaded again.
addEventListener("DOMContentLoaded", () => {
  const address = new URL(location);
  const words = address.searchParams.get("highlight");
  if (!words) return;
  markWords(document.querySelector("article"), new Set(words.split(" ")));
  address.searchParams.delete("highlight");
  history.replaceState(null, "", address);
});
