"""The merge itself: the course's cells in the course's order, with the student's work in place."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile

from siht_edu.checks import names
from siht_edu.course.merging import cells, effects, lines, matching, stamps
from siht_edu.course.merging.cells import Cell, Notebook, fingerprint, text
from siht_edu.course.merging.effects import Program, plain_statements
from siht_edu.course.merging.note import Note, sections
from siht_edu.course.merging.stamps import Memory

NOTE = "update-note"
_YOURS = "**Your version, from before an update.** The course has since {} this cell."
_NEW_STUB = "**An update changed how this answer starts.** Yours is kept below. The course now has:"
_OTHER_DATA = "**An update changed the data above, so work your answer out again.** It was for:"
_DATA = re.compile(r"```python\n.*?\n```", re.DOTALL)


@dataclass(frozen=True)
class Merged:
    notebook: Notebook
    needs_a_look: bool  # something of the student's was set aside, or may have stopped working


def merge(theirs: Notebook, course: Notebook, name: str, date: str, backup: str) -> Merged:
    """Update `theirs`, the student's file `name`. The note on top names the date and the backup."""
    update = _Update(stamps.handed_out(theirs, name), course)
    found = matching.identities(theirs["cells"], update.fingerprints())
    _refuse_a_stranger(theirs, course, found)
    result, note = update.cells(theirs["cells"], found), update.note
    before, old_code = (
        Program(theirs["cells"]),
        [was.get("code", "") for was in update.old.values()],
    )
    result = effects.with_definitions_kept(before, result, old_code)
    effects.warn(note, before, result, stubs=old_code)

    notebook = stamps.stamped(course)
    if note.sections or update.changed - {NOTE} or note.set_aside:
        top = cells.markdown(note.text(date, backup)) | {"id": NOTE}
        if not note.warnings:  # then the next update may take it away
            notebook["metadata"][stamps.KEY]["cells"][NOTE] = stamps.memory(top)
        result.insert(0, top)
    kernel = {k: v for k, v in theirs["metadata"].items() if k in ("kernelspec", "language_info")}
    metadata = theirs["metadata"] | notebook["metadata"] | kernel
    notebook |= {"cells": _with_ids(result), "metadata": metadata}
    return Merged(notebook, bool(note.set_aside or note.warnings))


class _Update:
    """From the `old` cells, which the student was handed, to the course's `new` ones."""

    def __init__(self, old: dict[str, Memory], course: Notebook) -> None:
        self.old, self.course, self.note = old, course, Note()
        self.new = new = {cell["id"]: cell for cell in course["cells"]}
        successor = matching.successors(old, new)
        self.added = set(new) - set(successor.values())
        # Their notebook may hold cells that were not handed out with it: after a downgrade, say.
        self.unclaimed = sorted(self.added - set(old))
        self.successor = successor | {key: key for key in self.unclaimed}
        self.changed = {
            key
            for key in old
            if key not in successor or old[key]["fingerprint"] != fingerprint(new[successor[key]])
        }

    def fingerprints(self) -> dict[str, str]:
        """Of each cell that the student may have had from the course."""
        handed_out = {key: was["fingerprint"] for key, was in self.old.items()}
        return handed_out | {key: fingerprint(self.new[key]) for key in self.unclaimed}

    def cells(self, theirs: list[Cell], found: list[str | None]) -> list[Cell]:
        """The merged cells. `found` holds the old id of each of theirs, if it has one."""
        old, new, successor = self.old, self.new, self.successor
        same_for_them = {successor[key] for key in old if key not in self.changed}
        in_place: dict[str, list[Cell]] = {}  # what stands for a new cell
        below: dict[str | None, list[Cell]] = defaultdict(list)  # their own, by the new cell above
        above = None
        for key, cell in zip(found, map(cells.without_dead_widgets, theirs), strict=True):
            if key is not None and key in successor:
                above = successor[key]
                in_place[above] = self._both(cell, old.get(key, {}), new[above])
                if fingerprint(cell) == fingerprint(new[above]):
                    same_for_them.add(above)
            elif key is not None:
                # What followed a removed cell now follows the cells that were written in its place.
                above = above if key == NOTE else _last_of_run(list(new), above, self.added)
                below[above] += self._withdrawn(cell, old[key])
            else:
                below[above] += self._their_own(cell)

        self._flag_other_data(in_place, dict(zip(found, theirs, strict=True)))
        self.note.sections = sections(self.course, set(new) - same_for_them)
        result = below[None]
        for key, cell in new.items():
            # A cell that they deleted comes back only if the course has changed it.
            result += in_place.get(key, [] if key in same_for_them else [cell]) + below[key]
        return result

    def _both(self, theirs: Cell, old: Memory, new: Cell) -> list[Cell]:
        """What stands in the place of a cell that both the student and the course still have."""
        labels = {"id": new["id"], "metadata": _metadata(theirs, old, new)}
        if fingerprint(new) in (fingerprint(theirs), old.get("fingerprint")):
            return [theirs | labels]
        if fingerprint(theirs) == old.get("fingerprint"):
            return [new | labels]
        if cells.is_answer(new) and cells.is_code(theirs) == cells.is_code(new):
            stubs = old.get("code", ""), text(new) if cells.is_code(new) else ""
            if not old or plain_statements(stubs[:1]) == plain_statements(stubs[1:]):
                return [theirs | labels]
            self.note.warn(new, "has new starting code, which is shown above it")
            return [cells.markdown(f"{_NEW_STUB}\n\n{cells.quoted(new)}"), theirs | labels]
        if old.get("answer"):
            return [new | labels, theirs | {"id": None, "metadata": {}}]
        if joined := self._joined(theirs, old, new):
            return [joined | labels]
        return [new | labels, self._set_aside(theirs, "changed")]

    def _withdrawn(self, theirs: Cell, old: Memory) -> list[Cell]:
        if fingerprint(theirs) == old["fingerprint"]:
            return []
        return [theirs if old.get("answer") else self._set_aside(theirs, "removed")]

    def _their_own(self, cell: Cell) -> list[Cell]:
        """It stays. But a faulty line must not live on in a copy of the cell that had it."""
        if cell.get("id") in [*self.new, NOTE]:
            cell = cell | {"id": None}
        original = matching.original_of(cell, self.old)
        if original is None or original not in self.changed:
            return [cell]
        old, new = self.old[original], self.new.get(self.successor.get(original, ""))
        withdrawn = matching.code_lines(old["code"]) - matching.code_lines(text(new) if new else "")
        if not withdrawn & matching.code_lines(text(cell)):
            return [cell]
        if new and (joined := self._joined(cell, old, new)):
            return [joined | {"id": cell.get("id"), "metadata": cell["metadata"]}]
        return [self._set_aside(cell, "changed the original of")]

    def _joined(self, theirs: Cell, old: Memory, new: Cell) -> Cell | None:
        """The cell with the changes of both; None if they conflict, in its lines or its names."""
        is_code = cells.is_code(new)
        base = old.get("code" if is_code else "prose")
        if base is None or theirs["cell_type"] != new["cell_type"]:
            return None
        source = lines.merged(base, text(theirs), text(new), is_code)
        if source is None or (is_code and names.of_cell(source).reads & self._no_longer_set(new)):
            return None
        self.note.joined += 1
        pictures = theirs.get("attachments", {}) | new.get("attachments", {})
        joined = new | {"source": source.splitlines(keepends=True)}
        return joined | {"attachments": pictures} if pictures else joined

    def _no_longer_set(self, new: Cell) -> set[str]:
        """The old course's names that the new one neither sets above this cell nor reads in it."""
        was = {
            name for old in self.old.values() for name in names.of_cell(old.get("code", "")).sets
        }
        above = Program(self.course["cells"]).names_set(list(self.new).index(new["id"]))
        return was - above - names.of_cell(text(new)).reads

    def _set_aside(self, theirs: Cell, reason: str) -> Cell:
        """Their cell stays whole and in sight, but as text: what was corrected must not run on."""
        self.note.set_aside += 1
        aside = cells.markdown(f"{_YOURS.format(reason)}\n\n{cells.quoted(theirs)}")
        return aside | {k: v for k, v in theirs.items() if k == "attachments"}

    def _flag_other_data(
        self, in_place: dict[str, list[Cell]], theirs: dict[str | None, Cell]
    ) -> None:
        """An answer to data that an update replaces is said to be one, and its saved mark goes."""
        old, new = self.old, self.new
        for name in new:
            task = f"{name}--task"
            if not all(key in side for key in (name, task) for side in (old, theirs, new)):
                continue
            before, after = _DATA.findall(text(theirs[task])), _DATA.findall(text(new[task]))
            is_answered = fingerprint(theirs[name]) != old[name]["fingerprint"]
            if is_answered and task in self.changed and before and not set(after) <= set(before):
                self.note.warn(new[name], "was for other data")
                in_place[name].insert(0, cells.markdown("\n\n".join([_OTHER_DATA, *before])))
                for check in filter(cells.is_code, in_place.get(f"{name}--check", [])[:1]):
                    check.update(outputs=[], execution_count=None)


def _refuse_a_stranger(theirs: Notebook, course: Notebook, found: list[str | None]) -> None:
    """Another notebook may have been saved under this name, such as a class's own edition."""
    if stamps.KEY in theirs["metadata"]:
        return
    if not any(found):
        raise stamps.NotOurs("it has no cell of the course's notebook of that name")
    if "siht_edu" in course["metadata"]:
        has_own_numbers = theirs["metadata"].get("siht_edu", {}).get("seed")
        if has_own_numbers or not any("<details>" in text(cell) for cell in theirs["cells"]):
            raise stamps.NotOurs("it looks like homework that a lecturer has set")


def _last_of_run(order: list[str], start: str | None, added: set[str]) -> str | None:
    following = order[order.index(start) + 1 :] if start else order
    return [start, *takewhile(added.__contains__, following)][-1]


def _metadata(theirs: Cell, old: Memory, new: Cell) -> dict[str, object]:
    """The course's labels, and those that the student or their editor added."""
    ours = [*old.get("keys", []), "tags"]
    added = {key: value for key, value in theirs["metadata"].items() if key not in ours}
    tags = cells.tags(new) + [tag for tag in cells.tags(theirs) if tag not in old.get("tags", [])]
    return added | new["metadata"] | ({"tags": list(dict.fromkeys(tags))} if tags else {})


def _with_ids(result: list[Cell]) -> list[Cell]:
    """Give a new id to each cell that has none, or one that is taken."""
    named: dict[str, Cell] = {}
    for cell in result:
        name = cell.get("id")
        while not name or name in named:
            name = cells.digest(f"{name} {text(cell)}")
        named[name] = cell | {"id": name}
    return list(named.values())
