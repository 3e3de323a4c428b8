"""Which of the student's cells is which of the course's."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from siht_edu.course.merging.cells import Cell, fingerprint, is_code, text
from siht_edu.course.merging.stamps import Memory


def successors(old: Mapping[str, Memory], new: Mapping[str, Cell]) -> dict[str, str]:
    """For each old id that lives on, its new one. They differ if a cell was only renumbered."""
    before = _unique({name: cell["fingerprint"] for name, cell in old.items()})
    after = _unique({name: fingerprint(cell) for name, cell in new.items()})
    found = {name: after[mark] for mark, name in before.items() if mark in after}
    found = {name: to for name, to in found.items() if not old[name].get("answer")}
    taken = set(found.values())
    return {name: name for name in old if name in new and name not in taken} | found


def identities(theirs: Sequence[Cell], known: Mapping[str, str]) -> list[str | None]:
    """The id that each of their cells had, or None for one of their own. `known`: fingerprints.

    Cutting and pasting gives a cell a new id, and some editors drop all ids. What is left to go by
    is then nbgrader's name for the cell, or its text.
    """
    found: list[str | None] = [None] * len(theirs)
    clues: list[Callable[[Cell], object]] = [
        lambda cell: cell.get("id"),
        lambda cell: cell["metadata"].get("id"),  # where Colab keeps it
        lambda cell: cell["metadata"].get("nbgrader", {}).get("grade_id"),
        lambda cell: next(
            (name for name in known if name not in found and known[name] == fingerprint(cell)), None
        ),
    ]
    for clue in clues:
        for k, cell in enumerate(theirs):
            if found[k] is None and (name := str(clue(cell))) in known and name not in found:
                found[k] = name
    return found


def original_of(cell: Cell, old: Mapping[str, Memory]) -> str | None:
    """The old code cell of which the student's own is mostly a copy, or a part split off."""
    lines = code_lines(text(cell)) if is_code(cell) else set()
    shared = {
        name: len(lines & code_lines(was.get("code", "")))
        for name, was in old.items()
        if not was.get("answer")
    }
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best and shared[best] >= max(3, len(lines) / 2) else None


def code_lines(code: str) -> set[str]:
    lines = {line.strip() for line in code.split("\n")}
    return {line for line in lines if line and not line.startswith(("import ", "from "))}


def _unique(marks: Mapping[str, str]) -> dict[str, str]:
    """The id for each fingerprint that only one cell has."""
    counts = Counter(marks.values())
    return {mark: name for name, mark in marks.items() if counts[mark] == 1}
