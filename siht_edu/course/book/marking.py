"""Runs in the reader's browser, under Pyodide: marks a notebook as `siht-edu check` does.

Code that hangs or crashes cannot be stopped from here. So the page hears of each step before it
runs, ends Python if it must, and asks again with the steps that it has lost.
"""

import json
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from hashlib import sha256
from io import StringIO

from siht_edu.checks.calling import Outcome
from siht_edu.checks.notebooks import cells_of
from siht_edu.checks.replay import Place
from siht_edu.checks.result import Result
from siht_edu.checks.runner import in_this_process
from siht_edu.checks.saved import check_saved

LONGEST_PRINT = 5000  # characters


def check(
    notebook: str,
    only: Collection[str] | None = None,
    lost: Mapping[str, str] | None = None,
    running: Callable[[str], None] = lambda step: None,
) -> str:
    """The verdict on each answer in a notebook, or `only` on those named. Both are JSON.

    `running` gets the name of each step before it runs, and "" after it. The steps in `lost` do
    not run, but fail in the way that is given there: "time" or "died".
    """
    saved = json.loads(notebook)
    runs: dict[str, _CellRun] = {}
    with in_this_process() as start:
        results = check_saved(saved, lambda: _Watched(start(), runs, lost or {}, running), only)
    own = {cell.label: runs.get(cell.source, _CellRun()) for cell in cells_of(saved)}
    any_lacks = any(run.lacks_package for run in runs.values())
    return json.dumps(
        {
            name: _verdict(result, own.get(name, _CellRun()), any_lacks)
            for name, result in results.items()
        }
    )


class _Beginning(StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, LONGEST_PRINT - self.tell())])
        return len(text)


@dataclass
class _CellRun:
    """What the reader would have seen of a cell in Jupyter, and a mark does not hold."""

    printed: StringIO = field(default_factory=_Beginning)
    lacks_package: bool = False
    uses_numba: bool = False


@dataclass
class _Watched:
    """A place that announces its steps, and notes in `runs` what each cell's source did."""

    place: Place
    runs: dict[str, _CellRun]
    lost: Mapping[str, str]
    running: Callable[[str], None]
    history: str = ""  # a digest of all the code that has run here
    cell: _CellRun = field(default_factory=_CellRun)

    def ask(self, request: str, /, *arguments: object) -> Outcome:
        # A call's inputs are left out of its name: they follow from the exercise.
        words = [self.history, request, *(a for a in arguments if isinstance(a, str | int))]
        step = sha256(json.dumps(words).encode()).hexdigest()
        if request == "parse":
            self.cell = self.runs[str(arguments[0])] = _CellRun()
        if step in self.lost:
            return Outcome(failure=self.lost[step])
        if request == "call":  # it has the same name whichever other answers are called
            return self._run(step, _CellRun(), request, *arguments)
        self.history = step
        return self._run(step, self.cell, request, *arguments)

    def _run(self, step: str, cell: _CellRun, request: str, *arguments: object) -> Outcome:
        before = _left_uncompiled()
        self.running(step)
        with redirect_stdout(cell.printed):
            outcome = self.place.ask(request, *arguments)
        self.running("")
        cell.lacks_package |= outcome.error.startswith("ModuleNotFoundError")
        cell.uses_numba |= _left_uncompiled() > before
        return outcome

    def close(self) -> None:
        self.place.close()


def _left_uncompiled() -> int:
    """How many functions `plain_numba`, which is the page's Numba, has been given so far."""
    return getattr(sys.modules.get("numba"), "left_uncompiled", 0)


def _verdict(result: Result, own: _CellRun, any_lacks: bool) -> dict[str, str | float | bool]:
    needs_package = (
        own.lacks_package
        or "ModuleNotFoundError" in result.message
        or (any_lacks and "NameError" in result.message)  # another cell could not set the name
    )
    return {
        "status": result.status,
        "score": result.score,
        "html": result.html(),
        "printed": own.printed.getvalue(),
        "needsPackage": needs_package and result.status != "right",
        "usesNumba": own.uses_numba,
    }
