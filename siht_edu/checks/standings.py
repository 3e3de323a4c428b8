"""A student's standing over the whole course, from their saved notebooks, and what to do next."""

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from siht_edu.checks import catalogue
from siht_edu.checks.notebooks import Notebook, read_notebook
from siht_edu.checks.questions import BY_HAND
from siht_edu.checks.replay import children
from siht_edu.checks.result import count_points
from siht_edu.checks.runner import mark
from siht_edu.checks.saved import turns_in, what_to_run
from siht_edu.checks.totals import UNWRITTEN, Total, total_with

_FOLDERS = ("notebooks", "exercises")
_NO_NUMBER = 1000
_ALL_DONE = "Nothing is left to do."


@dataclass(frozen=True)
class Entry:
    """A lesson's *Your turn* cells, or a sheet."""

    path: Path
    total: Total
    problem: str = ""  # why it could not be read

    @property
    def number(self) -> int:
        """That of its lesson, if the file has the course's name."""
        name = self.path.stem
        if name in catalogue.LESSON_NAMES:
            return int(name.partition("_")[0])
        return catalogue.lesson_number(name) if name in catalogue.SHEET_NAMES else _NO_NUMBER

    @property
    def is_lesson(self) -> bool:
        return any(catalogue.exercise(row.name).is_turn for row in self.total.rows[:1])

    def having(self, *statuses: str) -> list[str]:
        return [row.name for row in self.total.rows if row.result and row.result.status in statuses]

    @property
    def to_mend(self) -> list[str]:
        return self.having("partly right", "wrong", "crashed", "stopped")

    @property
    def to_write(self) -> list[str]:
        return [row.name for row in self.total.others if UNWRITTEN in row.remark]

    @property
    def done(self) -> list[str]:
        written = [row.name for row in self.total.others if row.remark == BY_HAND]
        return self.having("right") + written

    @property
    def is_begun(self) -> bool:
        return bool(self.done or self.to_mend)

    @property
    def marks(self) -> str:
        if self.is_lesson:
            return f"{len(self.having('right'))} of {len(self.total.rows)} turns"
        return f"{self.total.score:g} / {self.total.points:g} points" if self.total.rows else ""

    @property
    def state(self) -> str:
        if self.problem or not self.is_begun:
            return self.problem or "not begun"
        left = [
            ("mend", self.to_mend),
            ("do", self.having("not attempted")),
            ("write", self.to_write),
        ]
        return ", ".join(f"{len(names)} to {verb}" for verb, names in left if names) or "done"


@dataclass(frozen=True, repr=False)
class Standing:
    """An exercise that stands in several notebooks counts once, with its best answer."""

    folder: Path
    entries: Sequence[Entry]

    @property
    def _best(self) -> Total:
        rows = [row for entry in self.entries for row in entry.total.rows]
        best = {row.name: row for row in sorted(rows, key=lambda row: row.score)}
        others = {row.name: row for entry in self.entries for row in entry.total.others}
        return Total(list(best.values()), list(others.values()))

    @property
    def score(self) -> float:
        return self._best.score

    @property
    def points(self) -> float:
        return self._best.points

    def _next_step(self, entry: Entry) -> str:
        """Empty once all that is left in this notebook has been done in another."""
        done = {name for other in self.entries for name in other.done}
        steps = [
            f'{verb} "{catalogue.exercise(name).title}"'
            for verb, names in [("mend", entry.to_mend), ("do", entry.having("not attempted"))]
            for name in names
            if name not in done
        ]
        steps += [f'write your answer to "{one}"' for one in entry.to_write if one not in done]
        return steps[0] if steps else ""

    @property
    def next(self) -> Entry | None:
        """What they were last working on, or else the first unfinished thing after it."""
        unfinished = [entry for entry in self.entries if self._next_step(entry)]
        begun = [entry for entry in self.entries if entry.is_begun]
        if not begun:
            return next(iter(unfinished), None)
        latest = self.entries.index(max(begun[::-1], key=lambda entry: entry.path.stat().st_mtime))
        onward = [*self.entries[latest:], *self.entries[:latest]]
        return next((entry for entry in onward if self._next_step(entry)), None)

    def _name(self, entry: Entry) -> str:
        return entry.path.relative_to(self.folder).as_posix()

    def _summary(self) -> str:
        text = f"Total: {self.score:g} of {count_points(self.points)}."
        if more := sum(row.points for row in self._best.others):
            text += f" It leaves out {count_points(more)} that no check here can give."
        if len(self._best.rows) < sum(len(entry.total.rows) for entry in self.entries):
            text += " An exercise that stands in several notebooks counts once."
        return text

    def __repr__(self) -> str:
        width = max(len(self._name(entry)) for entry in self.entries)
        lines = [f"The notebooks saved in {self.folder}"]
        lines += [f"{self._name(e):<{width}}  {e.marks:>16}  {e.state}" for e in self.entries]
        entry = self.next
        advice = f"Next: in {self._name(entry)}, {self._next_step(entry)}." if entry else _ALL_DONE
        return "\n".join([*lines, self._summary(), advice])

    def _link(self, entry: Entry) -> str:
        name = html.escape(self._name(entry))
        if not Path.cwd().resolve().is_relative_to(self.folder):
            return name
        return f'<a href="{quote(Path(os.path.relpath(entry.path)).as_posix())}">{name}</a>'

    def _repr_html_(self) -> str:
        cell = '<td style="text-align:left">{}</td>'.format
        rows = "".join(
            f"<tr>{cell(self._link(e))}{cell(e.marks)}{cell(html.escape(e.state))}</tr>"
            for e in self.entries
        )
        advice = _ALL_DONE
        if entry := self.next:
            advice = f"Next: in {self._link(entry)}, {html.escape(self._next_step(entry))}."
        return (
            f"<p><strong>{advice}</strong></p><p>{self._summary()} This reads the saved notebooks."
            f'</p><table style="margin-left:0">{rows}</table>'
        )


def standing(folder: str | Path | None = None) -> Standing | None:
    """Mark every saved sheet and *Your turn* in a copy of the course, or in any folder.

    By default it is the copy that holds the running notebook. Answers are run as by
    `siht-edu check`. Without any such notebook, as on Colab, it says so and returns None.
    """
    from concurrent.futures import ThreadPoolExecutor

    root = Path(folder or Path.cwd()).expanduser().resolve()
    root = root.parent if root.name in _FOLDERS and not folder else root
    paths = [path for part in (".", *_FOLDERS) for path in (root / part).glob("[!.]*.ipynb")]
    notebooks = {path: _read(path) for path in paths}
    entries = [Entry(path, Total([]), "cannot be read") for path in paths if not notebooks[path]]
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        # Only this thread parses code: Python 3.11 can fail if two do so at once.
        jobs = []
        for path, notebook in notebooks.items():
            if notebook and (path.parent.name != "notebooks" or turns_in(notebook)):
                job = pool.submit(mark, *what_to_run(notebook), children(folder=path.parent))
                jobs.append((path, notebook, job))
        totals = {path: total_with(notebook, job.result()) for path, notebook, job in jobs}
    entries += [Entry(path, total) for path, total in totals.items() if total.rows or total.others]
    if not entries:
        print(f"There is no sheet or lesson of the course in {root}")
        return None
    return Standing(root, sorted(entries, key=lambda e: (e.number, not e.is_lesson, e.path.name)))


def _read(path: Path) -> Notebook | None:
    try:
        return read_notebook(path)
    except (OSError, ValueError):
        return None
