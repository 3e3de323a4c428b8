"""A cell as blocks (paragraphs, formulas, outputs), each with the part it can play on a slide."""

import ast
import re
from dataclasses import dataclass
from html import escape, unescape
from math import ceil
from typing import Literal
from urllib.parse import quote

from bs4 import BeautifulSoup, Comment, Tag
from nbconvert.filters.markdown_mistune import InvalidNotebook, IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

_WIDGET = "application/vnd.jupyter.widget-view+json"
_FORMULA = re.compile(r"\$\$.*?\$\$|\\begin\{(\w+\*?)\}.*?\\end\{\1\}", re.DOTALL)
_BY_TAG = {"h1": "title", "h2": "section", "ul": "list", "ol": "list"}
_BY_TAG |= dict.fromkeys(["h3", "h4", "h5", "h6"], "heading")
_KEPT_IN_ADDRESS = "/;,?:@&=+$!*'()#"  # by JupyterLab, when it writes an attachment's name
_LINE = 85  # characters that fill a line of a slide

# A block is as the notebook's author wrote it, or a lecturer has edited or added it in a lesson.
Origin = Literal["author", "edited", "added"]


@dataclass(frozen=True)
class Block:
    kind: str
    html: str  # for a slide comment, the Markdown in it
    anchor: str = ""  # its place on the scrolling page
    output: NotebookNode | None = None
    origin: Origin = "author"

    @property
    def element(self) -> Tag:
        """A copy to take apart."""
        return BeautifulSoup(self.html, "html.parser").find_all(recursive=False)[0]

    @property
    def displays(self) -> list[str]:
        """What stands apart from the prose: formulas, tables, quotes, images and code."""
        if self.kind in ("display", "theorem") or (self.kind == "list" and "<img" in self.html):
            return [self.html]
        if self.kind in ("prose", "step", "list"):
            return [f"<p>{formula[0]}</p>" for formula in _FORMULA.finditer(self.html)]
        return []


def to_html(markdown: str) -> str:
    try:
        return MarkdownWithMath(renderer=IPythonRenderer(escape=False)).render(markdown)
    except InvalidNotebook:  # a lost attachment is a broken image, as in JupyterLab
        return to_html(markdown.replace("attachment:", "attachment/"))


def _with_attachments(cell: NotebookNode) -> str:
    """The source with each attached picture in place, be it in Markdown, HTML or a comment."""
    source: str = cell.source
    attachments = cell.get("attachments", {})
    for name in sorted(attachments, key=len, reverse=True):  # one name may begin another
        for kind, content in attachments[name].items():
            address = f"data:{kind};base64,{''.join(content.split())}"
            for written in (name, quote(name, safe=_KEPT_IN_ADDRESS)):
                source = source.replace(f"attachment:{written}", address)
    return source


def text_blocks(cell: NotebookNode, number: int) -> list[Block]:
    blocks: list[Block] = []
    page = BeautifulSoup(to_html(_with_attachments(cell)), "html.parser")
    for link in page.select(".anchor-link"):
        link.decompose()
    for node in page.children:
        anchor, words = f"at-{number}-{len(blocks)}", str(node).strip()
        if isinstance(node, Tag):
            blocks.append(Block(_kind(node), words, anchor))
        elif not isinstance(node, Comment):
            blocks += [Block("display", f"<p>{escape(words)}</p>", anchor)] if words else []
        elif words.startswith("slide:"):
            blocks.append(Block("comment", words.removeprefix("slide:"), anchor))
        elif words == "notes":
            blocks.append(Block("end", "", anchor))
    return blocks


def _kind(element: Tag) -> str:
    text = element.get_text().strip()
    bold = element.find(["strong", "b"])
    lead = bold.get_text() if bold and text.startswith(bold.get_text()) else ""
    if element.name == "details":
        return "answer" if element.summary and text.startswith("Answer") else "fold"
    if element.name == "blockquote" and lead:
        return "predict" if lead.startswith("Predict") else "theorem"
    if element.name == "p" and re.match(r"Step \d", lead):
        return "step"
    if element.name == "p" and lead.startswith("Try this"):
        return "try"
    if element.name == "p":
        is_display = not text or element.img or _FORMULA.fullmatch(text)
        return "display" if is_display else "prose"
    return _BY_TAG.get(element.name, "display")


def code_blocks(cell: NotebookNode, number: int, asked_for: bool) -> list[Block]:
    """The code, or only its functions if it has any, and then the outputs.

    Code that nobody `asked_for` is left out unless it defines a function or prints something.
    """
    outputs = [
        Block(kind, "", f"at-{number}-{position}", output)
        for position, output in enumerate(_joined(cell.outputs), start=1)
        if (kind := _output_kind(output))
    ]
    functions = _functions(cell.source)
    prints = bool(outputs) and all(block.kind == "printed" for block in outputs)
    if not (asked_for or functions or prints):
        return outputs
    listing = to_html(f"`````python\n{functions or cell.source}\n`````")
    return [Block("code", listing, f"at-{number}-0"), *outputs]


def _joined(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """A kernel sends printed text in pieces, cut wherever the cell was slow."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and output.output_type == "stream" and output.name == joined[-1].get("name"):
            output = NotebookNode(output, text=joined.pop().text + output.text)
        joined.append(output)
    return joined


def _output_kind(output: NotebookNode) -> str | None:
    data = output.get("data", {})
    is_still = "lab" in output.get("metadata", {}).get("siht_edu", {})
    if output.output_type == "error":
        return "error"
    is_empty = not (output.get("text", "").strip() or any(data.values()))  # as a finished bar is
    if is_still or is_empty or output.get("name") == "stderr":
        return None
    if _WIDGET in data:
        return "lab"
    if any(kind.startswith("image/") for kind in data):
        return "figure"
    return "listing" if data.get("text/markdown", "").startswith("```") else "printed"


def _functions(source: str) -> str:
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # IPython's magics, or a fault that the cell's output reports
        return ""
    lines = source.split("\n")
    return "\n\n".join(
        "\n".join(lines[min(n.lineno for n in [node, *node.decorator_list]) - 1 : node.end_lineno])
        for node in statements
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    )


def height(block: Block) -> float:
    """Roughly how many lines of a slide a block takes."""
    if block.output is not None:
        text = block.output.get("text") or block.output.get("data", {}).get("text/plain", "")
        return 1 + 0.8 * len(text.splitlines())
    if block.kind == "fold":
        return 1.5
    html = block.html
    text = unescape(re.sub(r"<[^>]*>", "", html)).strip()
    if "<pre" in html:
        return 1 + 0.8 * len(text.splitlines())
    prose, formulas = _FORMULA.subn("", text)
    letters = len(re.sub(r"[{}$^_]", "", re.sub(r"\\[a-zA-Z]+ ?", "x", prose)))
    rows = html.count("<tr") + html.count("<li") / 2 + 1.5 * text.count("\\\\")
    return 0.5 + ceil(letters / _LINE) + 3 * formulas + rows + 9 * html.count("<img")
