"""A notebook's cells and outputs as the HTML of one page."""

import html
import re
import shutil
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from jinja2 import Environment, PackageLoader
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbconvert.preprocessors import ClearOutputPreprocessor
from nbformat import NotebookNode
from PIL import Image

from siht_edu import checks
from siht_edu.checks.questions import BLANK_TEXT
from siht_edu.course.book.links import PICTURES, Links
from siht_edu.course.book.running import Recording
from siht_edu.course.book.shots import NAMED
from siht_edu.course.book.watching import LAB, NARROW, TURN

WIDGET = "application/vnd.jupyter.widget-view+json"
_PICTURES = {"image/png": ".png", "image/jpeg": ".jpg", "image/svg+xml": ".svg"}
_TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
PARTS: Any = _TEMPLATES.get_template("parts.html.j2").module
_ANSWERS: Any = _TEMPLATES.get_template("answers.html.j2").module


class _Renderer(IPythonRenderer):
    """Jupyter's Markdown, with formulas marked so that MathJax need not guess at dollar signs."""

    def inline_math(self, body: str) -> str:
        return f'<span class="math">\\({html.escape(body)}\\)</span>'

    def block_math(self, body: str) -> str:
        return f'<span class="math display scrolls">\\[{html.escape(body)}\\]</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")


def markdown(text: str, attachments: Any = None) -> str:
    renderer = _Renderer(escape=False, exclude_anchor_links=True, attachments=attachments)
    return MarkdownWithMath(renderer=renderer).render(text)


class Page:
    def __init__(
        self, path: Path, notebook: NotebookNode, recording: Recording, links: Links
    ) -> None:
        self.path, self.notebook, self.recording, self.links = path, notebook, recording, links
        self.answers: list[dict[str, Any]] = []
        self._checkable = [
            task.name for task in checks.exercises_in(notebook)
        ] + checks.turn_names()
        self._lab = 0  # the last one so far
        self._named: Iterator[tuple[int, str]] = iter(())  # the frames that the text names next

    def html(self, python: list[str]) -> str:
        """`python` holds the addresses of the runtime's scripts, if the site has them."""
        soup = BeautifulSoup("\n".join(self._cells(bool(python))), "html.parser")
        self.links.mend(soup, self.path)
        for table in soup.select("table"):
            table["class"] = "docutils"  # as the theme styles them
            table.wrap(soup.new_tag("div", attrs={"class": "scrolls"}))
        for entry in soup.select("td"):
            if len(entry.text.split()) > 8:
                entry["class"] = "prose"
        for comment in soup.find_all(string=re.compile(r"^ no setting $")):
            item = comment.parent  # of a Try this. If it names code, it asks for a change to some.
            if item and (item.code or "cell" in item.text):
                item.append(BeautifulSoup(PARTS.needs_kernel(), "html.parser"))
        title = soup.h1 or soup.new_tag("h1", string=self.path.stem)
        title.extract()
        about = {
            "name": f"{self.path.parent.name}/{self.path.stem}",
            "notebook": ClearOutputPreprocessor().preprocess(deepcopy(self.notebook), {})[0],
            "answers": self.answers,
            "python": python,
        }
        return f"{title}{_ANSWERS.toolbar(about)}{soup}"

    def _cells(self, has_python: bool) -> Iterator[str]:
        recorded, before = iter(self.recording.outputs()), ""
        for position, cell in enumerate(self.notebook.cells):
            outputs = next(recorded) if cell.cell_type == "code" else []
            marks = cell.metadata.get("nbgrader", {})
            if marks.get("solution") or "your-turn" in cell.metadata.get("tags", []):
                yield self._answer(position, cell, before, has_python)
            elif cell.get("id") == "sheet--ending":  # it is about running cells
                yield _ANSWERS.ending()
            elif cell.cell_type == "markdown":
                yield self._text(cell)
            elif cell.cell_type == "code" and cell.source.strip() and not _is_hidden(cell):
                yield markdown(f"``````python\n{cell.source}\n``````")
                yield self._outputs(outputs, has_python)
            before = cell.source

    def _answer(self, position: int, cell: NotebookNode, task: str, has_python: bool) -> str:
        name = cell.metadata.get("nbgrader", {}).get("grade_id") or cell.get("id") or str(position)
        checked = cell.cell_type == "code" and name in self._checkable
        answer = {
            "name": name,
            "cell": position,
            "points": checks.exercise(name).points if checked else None,
            "task": sha256(task.encode()).hexdigest()[:16],  # a saved mark holds for this task only
        }
        self.answers.append(answer)
        kind = "checked" if checked else "code" if cell.cell_type == "code" else "words"
        source = "" if cell.source.strip() == BLANK_TEXT else cell.source
        return _ANSWERS.answer(name, source, kind, has_python)

    def _text(self, cell: NotebookNode) -> str:
        text = NAMED.sub(self._show_button, markdown(cell.source, cell.get("attachments")))
        name, _, part = cell.get("id", "").rpartition("--")
        is_solution = part == "solution" and name in checks.turn_names()
        return PARTS.solution(name, text) if is_solution else text

    def _show_button(self, _: re.Match[str]) -> str:
        frame, description = next(self._named)
        return PARTS.show(self._lab, frame, description)

    def _outputs(self, outputs: Sequence[Mapping[str, Any]], has_python: bool) -> str:
        """What a cell made with a turn's model answer waits until the reader has done the turn."""
        shown = "\n".join(map(self._output, outputs))
        turns = [each["data"][TURN]["name"] for each in outputs if TURN in each.get("data", {})]
        if not turns or not shown.strip():
            return shown
        cells = {cell.get("id") for cell in self.notebook.cells}
        can_check, has_solution = has_python and turns[0] in cells, f"{turns[0]}--solution" in cells
        return PARTS.after_turn(turns[0], shown, can_check, has_solution)

    def _output(self, output: Mapping[str, Any]) -> str:
        data, metadata = output.get("data", {}), output.get("metadata", {})
        if LAB in data:
            return self._film(data[LAB]["number"])
        if output.get("name") == "stderr" or (WIDGET in data and "image/png" not in data):
            return ""  # progress bars, and widgets that bring no picture of themselves
        if kind := next((kind for kind in _PICTURES if kind in data), None):
            return self._figure(kind, data, metadata.get(kind, {}))
        if "text/html" in data:
            return f'<div class="output">{data["text/html"]}</div>'
        if text := data.get("text/markdown") or data.get("text/latex"):
            return f'<div class="output">{markdown(text)}</div>'
        text = (
            output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", []))
        )
        return PARTS.printed(strip_ansi(text)) if text else ""

    def _figure(self, kind: str, data: Mapping[str, Any], about: Mapping[str, Any]) -> str:
        alt = about.get("alt") or data.get("text/plain", "A figure")
        if kind == "image/svg+xml":
            address = self.links.picture(data[kind].encode(), ".svg")
            return f'<figure><img src="{address}" alt="{html.escape(alt)}"></figure>'
        content = b64decode(data[kind])
        width, height = Image.open(BytesIO(content)).size
        shown = about.get("width", width)
        address = self.links.picture(content, _PICTURES[kind])
        if narrow := data.get(NARROW):
            narrow = narrow | {"picture": self.links.picture(b64decode(narrow["picture"]), ".webp")}
        return PARTS.figure(address, alt, (shown, round(height * shown / width)), narrow)

    def _film(self, number: int) -> str:
        film = self.recording.film(number)
        for frame in film["frames"]:
            for kind in frame.keys() & {"picture", "narrow"}:
                name, frame[kind] = frame[kind], f"../{PICTURES}/{frame[kind]}"
                shutil.copyfile(self.recording.folder / name, self.links.site / PICTURES / name)
        self._lab = number
        self._named = ((frame, _changes(film, frame)) for frame in film["named"])
        return PARTS.lab(number, film)


def _is_hidden(cell: NotebookNode) -> bool:
    """A sheet's checks and its total, whose work the page does, and the install for Colab."""
    marks = cell.metadata.get("nbgrader", {})
    return bool(marks.get("grade")) or cell.get("id") in ("sheet--total", "colab")


def _changes(film: Mapping[str, Any], frame: int) -> str:
    """In words, how the settings of a frame differ from those of the first."""
    stops = zip(film["controls"], film["frames"][frame]["at"], film["frames"][0]["at"], strict=True)
    moved = [f"{each['label']} = {each['texts'][at]}" for each, at, start in stops if at != start]
    return ", ".join(moved) or "the starting settings"
