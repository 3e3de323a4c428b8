"""Marks the answers in a notebook's cells. The code runs in one place and is scored in another.

An answer is called where its check stands, as the live check called it. If it is not right there,
its last definition is tried as well, and the better result counts.
"""

import io
import re
import warnings
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path

import numpy as np

from siht_edu.checks import listings, names
from siht_edu.checks.calling import FATAL, Outcome
from siht_edu.checks.cases import draw_cases, inputs_of
from siht_edu.checks.cells import defines
from siht_edu.checks.definition import Definition
from siht_edu.checks.limits import MEMORY, SECONDS
from siht_edu.checks.notebooks import Cell, Notebook, cells_of
from siht_edu.checks.replay import Place, Replay, children
from siht_edu.checks.result import Result
from siht_edu.checks.scoring import SHARES, score
from siht_edu.checks.session import Session
from siht_edu.checks.standins import unattended

MOST_CHECKS = 3  # of one exercise, so that copies of a check cannot try out many guesses


def check_notebook(
    notebook: Notebook,
    exercises: Sequence[Definition],
    *,
    seed: int | None = None,
    seconds: float = SECONDS,
    memory: int = MEMORY,
    prefix: Sequence[str] = (),
    folder: Path | None = None,
    give_up: Callable[[], bool] = lambda: False,
) -> dict[str, Result]:
    """Score each exercise, on fixed cases and on fresh ones drawn from `seed`.

    The notebook runs in `folder`, under the command `prefix` (a sandbox, say), with `seconds` of
    CPU for each statement and each answer, and `memory` bytes in all. Once `give_up()` is true,
    the run ends, and the answers not yet called count as out of time.
    """
    start = children(seconds, memory, prefix, folder, give_up)
    return mark(cells_of(notebook), exercises, start, seed)


def check_source(task: Definition, *cells: str, seed: int | None = None) -> Result:
    """Run `cells` in this process, with no limits, and mark the answer that they define."""
    labelled = [Cell("", source) for source in cells[:-1]]
    labelled += [Cell(task.name, source) for source in cells[-1:]]
    with in_this_process() as start:
        return mark(labelled, [task], start, seed)[task.name]


@contextmanager
def in_this_process() -> Iterator[Callable[[], Session]]:
    """A function that starts a session here, where it shows nothing and has no limits."""
    with (
        unattended(),
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        np.printoptions(),
    ):
        yield lambda: Session({"__name__": "__main__"})


def answer_cell(notebook: Notebook, exercise: Definition) -> str:
    """The cell that holds the answer to `exercise` at its check; empty if there is none."""
    answer = _Answer(exercise, _code(cells_of(notebook), [exercise]), 0)
    return answer.source_at(min(answer.checks, default=len(answer.cells)))


def is_check(cell: Cell, task: Definition) -> bool:
    name = rf"""\(\s*["']{task.name}["']"""
    call = rf"exercise{name}.*\.check\(|your_turn{name}"
    return cell.label == f"{task.name}--check" or bool(re.search(call, cell.source[:9999]))


def cells_needed(cells: list[Cell], exercises: Sequence[Definition]) -> list[Cell]:
    """The answers' cells, the places of their checks, and the cells whose names the answers use."""
    setup, *code = _code(cells, exercises)
    restored = names.of_cell(setup.source).imported  # no cell need run to import these again
    pieces = [names.of_cell(cell.source) for cell in code]
    pieces = [piece._replace(imported=piece.imported - restored) for piece in pieces]
    kept: dict[int, Cell] = {}
    for task in exercises:
        name = task.answer_name
        checks = [k for k, cell in enumerate(code) if is_check(cell, task)]
        own = [k for k, c in enumerate(code) if name in pieces[k].sets or defines(c.source, name)]
        own = own or [k for k, cell in enumerate(code) if cell.label == task.name]
        # What was defined again before the first check no longer counts.
        own = own[max(0, bisect_right(own, min(checks, default=len(code))) - 1) :]
        wanted = {read for k in own for read in pieces[k].reads}
        above = pieces[: max([*own, *checks], default=0)]
        kept = {k: Cell(f"{task.name}--check", "") for k in checks} | kept
        kept |= {k: code[k] for k in [*own, *names.needed_for(wanted, above)]}
    return [kept[k] for k in sorted(kept)]


def _code(cells: list[Cell], exercises: Sequence[Definition]) -> list[Cell]:
    """What is run: the sheet's setup cell restored, and no stub, which could undo an answer."""
    stubs = {listings.stub(task) for task in exercises}
    own = [cell for cell in cells if cell.is_code and cell.source.strip() not in stubs]
    return [Cell("", listings.setup(exercises)), *own]


def mark(
    cells: list[Cell],
    exercises: Sequence[Definition],
    start: Callable[[], Place | None],
    seed: int | None = None,
    only: Collection[str] | None = None,
) -> dict[str, Result]:
    """Run the cells in what `start` gives, and score the exercises, or `only` those named."""
    cells = _code(cells, exercises)
    answers = [_Answer(task, cells, seed) for task in exercises]
    end = len(cells)
    homes = [home for answer in answers if (home := answer.home_at(end)) is not None]
    homes += [k for k, cell in enumerate(cells) if cell.label.endswith("--code")]  # experiments
    answers = [answer for answer in answers if only is None or answer.task.name in only]
    calls = []
    for answer in filter(_Answer.is_begun, answers):
        # The last definition is called before the next answer, which may reuse its helpers' names.
        last = min((home for home in homes if home > (answer.home_at(end) or end)), default=end)
        calls += [(position, answer, False) for position in {*answer.checks, last}]
        calls += [(end, answer, True)] if last < end else []
    replay = Replay([cell.source for cell in cells], start, most_starts=4 * len(answers) + 10)
    with closing(replay):
        for position, answer, as_last_chance in sorted(calls, key=lambda call: call[0]):
            if answer.is_open(position) and (not as_last_chance or answer.awaits_a_later_cell()):
                answer.call(replay, position)
    return {answer.task.name: answer.result() for answer in answers}


class _Answer:
    """One exercise's answer: where in the cells it stands, and what came of calling it."""

    def __init__(self, task: Definition, cells: list[Cell], seed: int | None) -> None:
        self.task, self.cells, self.seed = task, cells, seed
        name = task.answer_name
        self.defining = [k for k, cell in enumerate(cells) if k and defines(cell.source, name)]
        self.labelled = [k for k, cell in enumerate(cells) if cell.label == task.name]
        self.checks = self._checks()
        self.tries: list[tuple[tuple[float, bool, bool], Result]] = []
        self.called_at, self.lacking = 0, ""  # the name that was undefined at the last call
        self.lost_at: int | None = None

    def _checks(self) -> list[int]:
        """The positions of its checks; without one, the position after its first cell."""
        first = min(self.labelled + self.defining, default=len(self.cells))
        found = [k for k, cell in enumerate(self.cells) if k >= first and is_check(cell, self.task)]
        after = [k + 1 for k in found if k in self.defining]  # a cell may hold both
        positions = sorted({*found, *after} - {first})[:MOST_CHECKS]
        return positions or [k + 1 for k in (self.labelled or self.defining)[:1]]

    def is_begun(self) -> bool:
        """False if no cell could possibly set the answer, so that nothing need run."""
        return bool(self.labelled or self.defining) or self._may_set(self.task.answer_name, 1)

    def awaits_a_later_cell(self) -> bool:
        return bool(self.lacking) and self._may_set(self.lacking, self.called_at)

    def _may_set(self, name: str, first: int) -> bool:
        """Whether a cell from `first` on has the name other than in quotes or in a call."""
        pattern = re.compile(rf"""(def|class) +{name}\b|(?<![\w"'-]){name}\b(?!\()|import \*""")
        cells = (cell for cell in self.cells[first:] if not is_check(cell, self.task))
        return any(pattern.search(cell.source) for cell in cells)

    def is_open(self, position: int) -> bool:
        """Whether a call at `position` could still improve the mark."""
        if any(result.status == "right" for _, result in self.tries):
            return False
        return self.lost_at is None or any(self.lost_at <= k < position for k in self.defining)

    def home_at(self, position: int) -> int | None:
        """The last cell before `position` that defines it, by `def` if any does; or that should."""
        defining = [k for k in self.defining if k < position]
        with_def = [k for k in defining if f"def {self.task.answer_name}(" in self.cells[k].source]
        return max(with_def or defining or [k for k in self.labelled if k < position], default=None)

    def source_at(self, position: int) -> str:
        home = self.home_at(position)
        return "" if home is None else self.cells[home].source

    def call(self, replay: Replay, position: int) -> None:
        cases = draw_cases(self.task, self.seed)
        inputs = inputs_of(self.task, cases)
        driver = listings.driver(self.task)
        outcome = replay.ask_at(position, "call", self.task.answer_name, inputs, driver)
        self.lost_at = position if outcome.failure in FATAL else None
        self.called_at, self.lacking = position, ""
        if outcome.failure == "blank" and not outcome.printed:
            self.lacking = self.task.answer_name
        elif unknown := re.match(r"NameError: .*?'(\w+)'", outcome.error):
            self.lacking = unknown[1]
        result = score(self.task, cases, outcome)
        failed = replay.failures.get(self.home_at(position))
        half_computed = (
            inputs is None and failed and failed.failure in FATAL and result.status != "right"
        )
        if failed and (self.lacking or half_computed):
            result = score(self.task, cases, failed)
        is_attempt = result.status != "not attempted"
        merit = SHARES.get(result.status, 0.0), is_attempt and not self.lacking, is_attempt
        self.tries.append((merit, replace(result, source=self.source_at(position))))

    def result(self) -> Result:
        """The best try, and of equal ones the first that found something to mark."""
        if not self.tries:
            return score(self.task, [], Outcome(failure="blank"))
        return max(self.tries, key=lambda one: one[0])[1]
