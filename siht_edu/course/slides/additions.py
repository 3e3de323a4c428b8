"""What a lecturer has written in a copy of a lesson, found by comparing it with the original."""

import json
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher

from nbformat import NotebookNode

from siht_edu.course.contents import lessons, read_notebook
from siht_edu.course.merging import stamps
from siht_edu.course.merging.cells import Notebook, fingerprint
from siht_edu.course.slides.blocks import Block, Origin, text_blocks


class Original:
    """The lesson of which `notebook` is a copy: the one with which it shares a cell of text.

    If there is no such lesson, the notebook is its author's own, and nothing counts as added.
    """

    def __init__(self, notebook: NotebookNode) -> None:
        self._cells = {cell.id: cell for cell in _lesson_cells(notebook)}
        self._blocks = {
            name: text_blocks(cell, 0)
            for name, cell in self._cells.items()
            if cell.cell_type == "markdown"
        }
        self._known = {block.html for blocks in self._blocks.values() for block in blocks}
        self._handed_out = set(map(fingerprint, self._cells.values()))
        # The stamp of a copy also knows the cells of the earlier release that it came from.
        with suppress(stamps.NotOurs):
            stamped = stamps.handed_out(notebook, "").values()
            self._handed_out |= {memory["fingerprint"] for memory in stamped}

    def origin(self, cell: NotebookNode) -> Origin:
        if not self._cells or fingerprint(cell) in self._handed_out:
            return "author"
        return "edited" if cell.get("id") in self._cells else "added"

    def compared(self, cell: NotebookNode, blocks: list[Block]) -> list[Block]:
        """The blocks of a cell, each with its origin."""
        origin = self.origin(cell)
        if origin == "author" or cell.cell_type == "code":
            return [replace(block, origin=origin) for block in blocks]
        before = self._blocks.get(cell.get("id"), [])
        matcher = SequenceMatcher(None, [b.html for b in before], [b.html for b in blocks], False)
        compared = []
        for change, old_start, old_end, start, end in matcher.get_opcodes():
            replaced = [block.kind for block in before[old_start:old_end]]
            for block in blocks[start:end]:
                is_moved = block.kind != "end" and block.html in self._known
                if change == "equal" or is_moved:
                    compared.append(block)
                elif block.kind in replaced:
                    replaced.remove(block.kind)
                    compared.append(replace(block, origin="edited"))
                else:
                    compared.append(replace(block, origin="added"))
        return compared


def _lesson_cells(notebook: NotebookNode) -> list[NotebookNode]:
    theirs = _texts(notebook)
    shared = {path: len(theirs & _texts(json.loads(path.read_bytes()))) for path in lessons()}
    lesson = max(shared, key=shared.__getitem__)
    return list(read_notebook(lesson).cells) if shared[lesson] else []


def _texts(notebook: Notebook) -> set[tuple[str, str]]:
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"]
    return {(cell.get("id"), fingerprint(cell)) for cell in cells}
