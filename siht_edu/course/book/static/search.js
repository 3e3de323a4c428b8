// Sphinx's search lists the pages. This quotes the best passage of each, and links to its section.
// PASSAGES holds each page's passages, whose pieces are text and formulas by turns.
"use strict";

const WORDS_BEFORE = 15; // the first match in an excerpt
const WORDS_IN_ALL = 50;

const isFormula = (k) => k % 2 === 1;
const wordsOf = (text) => text.toLowerCase().match(WORD) ?? [];

// For each word of the query, the forms that it has in these passages. As in Sphinx's search, a
// form has the same stem or, if there is none such, a stem that contains it.
function formsIn(passages, query) {
  const stemmer = new Stemmer();
  const words = new Set(passages.flatMap(({ pieces }) => pieces.flatMap(wordsOf)));
  const stems = [...words].map((word) => [word, stemmer.stemWord(word)]);
  const having = (fits) => stems.filter(([, stem]) => fits(stem)).map(([word]) => word);
  const ignored = new Set(stopwords);
  return wordsOf(query)
    .filter((word) => !ignored.has(word))
    .map((word) => {
      const wanted = stemmer.stemWord(word);
      const same = having((stem) => stem === wanted);
      return same.length || wanted.length < 3 ? same : having((stem) => stem.includes(wanted));
    });
}

// More of the query's words count most. Then come prose, a formula and code, in this order, and
// then length, up to that of a sentence.
function merit({ pieces, isCode }, forms) {
  const countIn = (texts) => {
    const words = new Set(texts.flatMap(wordsOf));
    return forms.filter((each) => each.some((form) => words.has(form))).length;
  };
  const prose = isCode ? [] : pieces.filter((_, k) => !isFormula(k));
  return 1000 * countIn(pieces) + 20 * countIn(prose) + Math.min(prose.flatMap(wordsOf).length, 12);
}

function span(className, textContent) {
  return Object.assign(document.createElement("span"), { className, textContent });
}

// The part of a passage around its first match. A formula is one word, and is never cut.
function excerpt({ pieces, isCode }, words) {
  const parts = pieces.flatMap((piece, k) => {
    if (!isFormula(k)) return piece.split(/(?<=\s)(?=\S)/).map((word) => new Text(word));
    return span(piece.startsWith("\\[") ? "math display scrolls" : "math", piece);
  });
  const matches = parts.filter((part) => wordsOf(part.textContent).some((word) => words.has(word)));
  const match = parts.indexOf(matches.find((part) => part instanceof Text) ?? matches[0]);
  const start = Math.max(0, Math.min(match - WORDS_BEFORE, parts.length - WORDS_IN_ALL));
  const end = start + WORDS_IN_ALL;
  const paragraph = Object.assign(document.createElement("p"), { className: "excerpt" });
  const place = isCode ? paragraph.appendChild(document.createElement("code")) : paragraph;
  place.append(start ? "… " : "", ...parts.slice(start, end), end < parts.length ? "…" : "");
  markWords(paragraph, words);
  return paragraph;
}

// An excerpt may use commands that its page defines elsewhere.
function definitions(passages) {
  const formulas = passages.flatMap(({ pieces }) => pieces.filter((_, k) => isFormula(k)));
  const defining = formulas.filter((tex) => /\\((re)?new|def|let|Declare)/.test(tex));
  return Object.assign(span("math", defining.join("")), { hidden: true });
}

function quote(result, query) {
  const link = result.querySelector("a");
  const [page, heading] = link.getAttribute("href").split(/(?<=\.html)#/);
  const passages = PASSAGES[page] ?? [];
  const near = passages.filter(({ section }) => !heading || section === heading);
  const forms = formsIn(near, query);
  const words = new Set(forms.flat());
  const merits = near.map((passage) => merit(passage, forms));
  const best = near[merits.indexOf(Math.max(...merits))];
  link.classList.add("math"); // a heading may hold a formula
  result.prepend(definitions(passages));
  if (best) result.append(excerpt(best, words));
  if (words.size) {
    link.search = new URLSearchParams({ highlight: [...words].join(" ") });
    link.hash = best.section;
  }
  MathJax.Hub?.Queue(["Typeset", MathJax.Hub, result], markOverflow);
}

new MutationObserver((changes) => {
  const query = new URLSearchParams(location.search).get("q");
  for (const node of changes.flatMap((change) => [...change.addedNodes])) {
    if (node.matches?.("ul.search > li")) quote(node, query);
  }
}).observe(document.documentElement, { childList: true, subtree: true });
