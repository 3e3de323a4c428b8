"""A sheet's total: from the checks run in this kernel, or from the saved file."""

import html
import sys
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from siht_edu.checks import catalogue, live
from siht_edu.checks.notebooks import HEADING, Notebook, cells_of
from siht_edu.checks.questions import BY_HAND, answer_under
from siht_edu.checks.replay import children
from siht_edu.checks.result import Result, box, count_points
from siht_edu.checks.saved import check_saved

_LATER = "marked after you hand in"
UNWRITTEN = "not written yet"
_RUN_ALL = "Run every cell (Run, Run All Cells) for the whole total."


class Row(NamedTuple):
    name: str
    points: float
    result: Result | None = None
    remark: str = ""

    @property
    def score(self) -> float:
        return self.result.score if self.result else 0.0


@dataclass(frozen=True, repr=False)
class Total:
    """`rows` can be checked here. `others` cannot, and count towards neither score nor points."""

    rows: Sequence[Row]
    others: Sequence[Row] = ()

    @property
    def score(self) -> float:
        return sum(row.score for row in self.rows)

    @property
    def points(self) -> float:
        return sum(row.points for row in self.rows)

    @property
    def _score_once_saved(self) -> float:
        return sum((row.result.once_saved or row.result).score for row in self.rows if row.result)

    def _table(self) -> list[tuple[str, str, str]]:
        return [
            (
                name,
                f"{f'{result.score:g}' if result else '-'} / {points:g}" if points else "",
                "; ".join(filter(None, [result.status if result else "", remark])),
            )
            for name, points, result, remark in [*self.rows, *self.others]
        ]

    def _notes(self) -> list[str]:
        notes = [] if all(row.result for row in self.rows) else [_RUN_ALL]
        if (saved := self._score_once_saved) != self.score:
            notes.append(f"Once the notebook is saved, the total will be {saved:g}.")
        if more := sum(row.points for row in self.others):
            notes.append(f"The total leaves out {count_points(more)} that no check here can give.")
        return notes

    def __repr__(self) -> str:
        table = self._table()
        width = max(len(name) for name, *_ in [*table, ("total",)])
        lines = []
        for (name, marks, status), row in zip(table, [*self.rows, *self.others], strict=True):
            lines.append(f"{name:<{width}}  {marks:>9}  {status}")
            if row.result and row.result.status not in ("right", "not attempted"):
                lines.append(textwrap.indent(row.result.message, "    "))
        if self.points:
            lines.append(f"{'total':<{width}}  {f'{self.score:g} / {self.points:g}':>9}")
        return "\n".join(lines + self._notes())

    def _repr_html_(self) -> str:
        unchecked = sum(not row.result for row in self.rows)
        headline = f"Total: {self.score:g} of {count_points(self.points)}"
        if not self.rows:
            headline = "No total here"
        elif unchecked == len(self.rows):
            headline = "No total yet: no check has run since the kernel started"
        elif unchecked:
            headline = f"So far: {self.score:g} of {count_points(self.points)}"
        cell = '<td style="text-align:left">{}</td>'.format
        titles = {row.name: catalogue.exercise(row.name).title for row in self.rows}
        rows = [(titles.get(name, name), *rest) for name, *rest in self._table()]
        lines = ["".join(cell(html.escape(text)) for text in row) for row in rows]
        table = "".join(f'<tr style="background:none">{line}</tr>' for line in lines)
        is_full = self.score == self._score_once_saved == self.points and not unchecked
        return box(
            "right" if is_full else "not attempted",
            headline,
            " ".join(self._notes()),
            f'<table style="margin:.6em 0 0">{table}</table>',
        )


def total(*names: str, after_handing_in: float = 0, by_hand: float = 0) -> Total:
    """The total of these exercises, each as its last check in this kernel found it.

    The keywords give the points of what no check here can mark.
    """
    variables, rows = sys._getframe(1).f_globals, []
    for task in map(catalogue.exercise, names):
        if checked := live.latest.get(task.name):
            is_same = checked.answer is variables.get(task.answer_name)
            remark = "" if is_same else f"{task.answer_name} has been set again since that check"
            if is_same and (saved := checked.result.once_saved):
                remark = f"but {saved.status} once the notebook is saved: see its check"
            rows.append(Row(task.name, task.points, checked.result, remark))
        else:
            rows.append(Row(task.name, task.points, remark="its check has not run"))
    others = [Row("other exercises", after_handing_in, remark=_LATER)] if after_handing_in else []
    others += [Row("written answers", by_hand, remark=BY_HAND)] if by_hand else []
    return Total(rows, others)


def total_of(notebook: Notebook, folder: Path | None = None) -> Total:
    """The total of a saved sheet or lesson, whose code runs in `folder`."""
    return total_with(notebook, check_saved(notebook, children(folder=folder)))


def total_with(notebook: Notebook, results: Mapping[str, Result]) -> Total:
    """The results of a saved notebook, with its parts that no check can mark."""
    exercises = [catalogue.exercise(name) for name in results]
    known = {text for task in exercises for text in (f"{task.name}--task", task.title)}
    cells, others = cells_of(notebook), []
    for cell in cells:
        if (found := HEADING.match(cell.source)) and known.isdisjoint([cell.label, found[1]]):
            title, kind, points = found.groups()
            remark = _LATER
            if BY_HAND in kind:
                name = cell.label.removesuffix("--task") if "--task" in cell.label else title
                is_written = answer_under(cells, name, title).text
                remark = BY_HAND if is_written else f"{BY_HAND}; {UNWRITTEN}"
            others.append(Row(title, float(points), remark=remark))
    return Total([Row(task.name, task.points, results[task.name]) for task in exercises], others)
