"""What an update does to the code that stays: which names it takes away, and which it changes."""

import ast
from collections.abc import Collection, Iterable, Sequence

from siht_edu.checks import names
from siht_edu.course.merging import cells
from siht_edu.course.merging.cells import Cell
from siht_edu.course.merging.note import Note

_KEPT = "# Your next cell uses this, which an update took out of the cells above."


class Program:
    """The code of a notebook, before or after an update. A cell of text counts as an empty one."""

    def __init__(self, notebook: Sequence[Cell]) -> None:
        self.sources = [cells.text(cell) if cells.is_code(cell) else "" for cell in notebook]

    def statements(self, end: int | None = None) -> list[ast.stmt]:
        return [node for source in self.sources[:end] for node in names.parse(source) or ()]

    def names_set(self, end: int | None = None) -> set[str]:
        return {name for source in self.sources[:end] for name in names.of_cell(source).sets}

    def used_by(self, k: int) -> list[str]:
        """The statements above cell k on which it may depend, without comments or layout."""
        above = self.statements(k)
        pieces = [names.of_statements(node) for node in above]
        needed = names.needed_for(names.of_cell(self.sources[k]).reads, pieces)
        return [ast.unparse(above[j]) for j in needed]


def plain_statements(sources: Iterable[str]) -> list[str]:
    """The statements of these cells, without comments or layout."""
    return [ast.unparse(node) for source in sources for node in names.parse(source) or ()]


def with_definitions_kept(before: Program, merged: list[Cell], old: Iterable[str]) -> list[Cell]:
    """Above each cell that lacks them, put back the imports and functions that it used.

    They compute nothing, so they can run by themselves. A function of the `old` course, which may
    have been faulty, is put back only for an answer, so that its mark does not move.
    """
    result, courses = list(merged), set(plain_statements(old))
    after, added = Program(result), 0
    for k, cell in enumerate(merged):
        barred = set() if cells.is_answer(cell) else courses
        gone = _names_gone(before, after, k + added)
        if code := gone and _definitions(gone, before, after.names_set(k + added), barred):
            result.insert(k + added, cells.code(f"{_KEPT}\n{code}"))
            after, added = Program(result), added + 1
    return result


def _definitions(wanted: set[str], before: Program, still_set: set[str], barred: set[str]) -> str:
    """The definitions of those `wanted` names that lead to nothing but other definitions."""
    statements = before.statements()
    last = {name: k for k, node in enumerate(statements) for name in names.of_statements(node).sets}

    def is_definition(node: ast.stmt) -> bool:
        is_function = isinstance(node, names.FUNCTIONS) and ast.unparse(node) not in barred
        return is_function or isinstance(node, names.IMPORTS)

    kept: set[int] = set()
    for name in wanted:
        chain = [last[name]]
        for k in chain:  # which grows as it is read
            lacking = (names.of_statements(statements[k]).reads & last.keys()) - still_set
            chain += {last[other] for other in lacking} - set(chain)
        if all(is_definition(statements[k]) for k in chain):
            kept.update(chain)
    return "\n\n".join(ast.unparse(statements[k]) for k in sorted(kept))


def warn(note: Note, before: Program, merged: list[Cell], stubs: Collection[str]) -> None:
    """Name each cell that lacks a name, and each answer that depends on code which has changed."""
    after = Program(merged)
    gone = {k: lacking for k in range(len(merged)) if (lacking := _names_gone(before, after, k))}
    broken = set(plain_statements(after.sources[k] for k in gone))
    for k, (cell, source) in enumerate(zip(merged, after.sources, strict=True)):
        if k in gone:
            note.lacks(cell, gone[k])
        elif cells.is_answer(cell) and source in before.sources and source not in {"", *stubs}:
            used = after.used_by(k)
            if used != before.used_by(before.sources.index(source)) or broken.intersection(used):
                note.warn(cell, "uses code that has changed, so check it again")


def _names_gone(before: Program, after: Program, k: int) -> set[str]:
    """The names that cell k of `after` needs, and that were set for it only before the update."""
    source = after.sources[k]
    reads = names.of_cell(source).reads
    if not reads:
        return set()
    gone = before.names_set() - after.names_set()
    if source in before.sources:
        gone |= before.names_set(before.sources.index(source)) - after.names_set(k)
    return gone & reads
