"""What a merge reads in a cell, and the cells that it writes itself."""

import re
from hashlib import sha256
from typing import Any

Cell = dict[str, Any]
Notebook = dict[str, Any]


def text(cell: Cell) -> str:
    """The source, without the spaces that editors add and remove at the ends of lines."""
    return "\n".join(line.rstrip() for line in "".join(cell["source"]).strip().split("\n"))


def digest(content: str) -> str:
    return sha256(content.encode(errors="replace")).hexdigest()[:16]


def fingerprint(cell: Cell) -> str:
    """Equal for cells that read the same. Outputs and metadata do not count."""
    return digest(f"{cell['cell_type']}\n{text(cell)}")


def is_code(cell: Cell) -> bool:
    return bool(cell["cell_type"] == "code")


def tags(cell: Cell) -> list[str]:
    return list(cell["metadata"].get("tags", []))


def is_answer(cell: Cell) -> bool:
    """Whether the course asks the student to write here."""
    return "answer" in tags(cell) or bool(cell["metadata"].get("nbgrader", {}).get("solution"))


def quoted(cell: Cell) -> str:
    """The cell as Markdown, in which its code can be read and copied but does not run."""
    if cell["cell_type"] == "markdown":
        return text(cell)
    fence = _fence(text(cell))
    return f"{fence}python\n{text(cell)}\n{fence}"


def as_code_span(line: str) -> str:
    """Markdown that shows the line as it is."""
    return f"{_fence(line)} {line} {_fence(line)}" if "`" in line else f"`{line}`"


def _fence(code: str) -> str:
    return "``" + max(["`", *re.findall("`+", code)], key=len)


def markdown(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}


def code(source: str) -> Cell:
    return markdown(source) | {"cell_type": "code", "execution_count": None, "outputs": []}


def without_dead_widgets(cell: Cell) -> Cell:
    """A widget ends with its kernel. Left in an output, it hides the picture saved beside it."""
    view, outputs = "application/vnd.jupyter.widget-view+json", []
    for output in cell.get("outputs", []):
        if view not in output.get("data", {}):
            outputs.append(output)
        elif set(output["data"]) - {view, "text/plain"}:
            outputs.append(
                output | {"data": {k: v for k, v in output["data"].items() if k != view}}
            )
    return cell | {"outputs": outputs} if is_code(cell) else cell
