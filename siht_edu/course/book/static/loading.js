// Fills a page's boxes from a notebook that the book, JupyterLab or Colab has saved.
"use strict";

function offerLoading(sheet) {
  const chooser = document.getElementById("notebook-file");
  document.querySelector("button.load").onclick = () => chooser.click();
  chooser.onchange = async () => {
    const [file] = chooser.files;
    if (!file) return;
    document.getElementById("loaded").replaceChildren(...(await loadAnswers(sheet, file)));
    chooser.value = ""; // so that the same file can be chosen again
  };
}

// Resolves to the elements that tell the reader what was done.
async function loadAnswers(sheet, file) {
  const say = (text) => element("p", "", text);
  let cells;
  try {
    cells = plainCells(JSON.parse(await file.text()));
  } catch {
    return [say(`${file.name} is not a Jupyter notebook (.ipynb). Nothing was loaded.`)];
  }
  const page = plainCells(sheet.notebook);
  const found = sheet.answers
    .map((answer) => ({ answer, cell: cellNamed(answer.name, cells) ?? cellInPlace(answer, page, cells) }))
    .filter(({ cell }) => cell);
  if (!found.length) {
    return [say(`${file.name} is not this page's notebook: it has none of these exercises. Nothing was loaded.`)];
  }

  const isNew = ({ answer, cell }) =>
    ![answer.text.value, page[answer.cell].source, ""].some((known) => known.trim() === cell.source.trim());
  const news = found.filter(isNew);
  const clashes = news.filter(({ answer }) => answer.isBegun && answer.text.value.trim());
  const names = clashes.map(({ answer }) => answer.name).join(", ");
  const question = `This page and ${file.name} have different answers to ${names}.\n\nPress OK to take those in the file, or Cancel to keep those on this page.`;
  const kept = clashes.length && !confirm(question) ? clashes : [];
  for (const { answer, cell } of news.filter((one) => !kept.includes(one))) answer.replace(cell.source);

  const count = news.length - kept.length;
  const report = [say(`${count || "No"} new answer${count === 1 ? " was" : "s were"} loaded from ${file.name}.`)];
  if (kept.length) report.push(say(`This page keeps its own answers to ${names}.`));
  for (const { answer } of found.filter(({ cell }) => cell.hasAttachments)) {
    report.push(say(`The pictures in your answer to ${answer.name} were not loaded, so keep the file.`));
  }
  const known = new Set([...page, ...found.map(({ cell }) => cell)].map(({ source }) => source.trim()));
  const left = cells.filter(({ source }) => source.trim() && !known.has(source.trim()));
  if (left.length) {
    report.push(
      say(
        "This page has no box for the cells below, so they were not loaded, and a download will not have them. " +
          "Keep the file. If an answer needs one of them, copy it into that answer's box.",
      ),
      ...left.map(({ source }) => Object.assign(element("pre", "output", source), { tabIndex: 0 })),
    );
  }
  return report;
}

function plainCells(notebook) {
  return notebook.cells.map(({ id, metadata, source, attachments, cell_type }) => ({
    id: id ?? metadata?.id, // Colab's place for it
    gradeId: metadata?.nbgrader?.grade_id,
    isAnswer: Boolean(metadata?.nbgrader?.solution || metadata?.tags?.includes("your-turn")),
    type: cell_type,
    source: [source].flat().join("").replace(/\r\n?/g, "\n"),
    hasAttachments: Object.keys(attachments ?? {}).length > 0,
  }));
}

// A copy of a cell has the same grade id, but another id.
function cellNamed(name, cells) {
  return cells.find(({ id }) => id === name) ?? cells.find(({ gradeId }) => gradeId === name);
}

// Some editors drop ids and metadata. Then the answer is known only if the file has the cells that
// stand around it on the page, and as many between them.
function cellInPlace(answer, page, cells) {
  const above = page.findLastIndex((cell, k) => k < answer.cell && !cell.isAnswer);
  const below = [...page, {}].findIndex((cell, k) => k > answer.cell && !cell.isAnswer);
  const isAt = (k, onPage) => cells[k]?.source.trim() === page[onPage]?.source.trim();
  const start = cells.findIndex((_, k) => isAt(k, above) && isAt(k + below - above, below));
  const cell = start < 0 ? undefined : cells[start + answer.cell - above];
  return cell?.type === page[answer.cell].type ? cell : undefined;
}
