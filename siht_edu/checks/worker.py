"""The child process that runs a student's code. It reads pickled requests and replies in JSON."""

import ast
import builtins
import json
import os
import pickle
import sys
import warnings
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import IO, Any

from siht_edu.checks.calling import Outcome
from siht_edu.checks.catalogue import CONTENT
from siht_edu.checks.limits import limit_cpu, limit_memory
from siht_edu.checks.session import Session
from siht_edu.checks.standins import unattended


class _Worker(Session):
    def __init__(self, replies: IO[bytes]) -> None:
        self.notebook = sys.modules["__main__"] = ModuleType("__main__")
        super().__init__(vars(self.notebook))
        self.replies = replies
        self.screen: Any = None

    def start(self, seconds: float, memory: int) -> Outcome:
        limit_memory(memory)
        self.limit = partial(limit_cpu, seconds, self.replies)
        return Outcome()

    def prepare_for_cells(self, folder: Path = Path()) -> Outcome:
        """Go to the notebook's folder, and hide the solutions."""
        sys.modules[CONTENT] = None  # type: ignore[assignment]
        os.chdir(folder)
        sys.path.append(str(Path.cwd()))
        return Outcome()

    def watch(self, numbers: list[int]) -> Outcome:
        """From now on, keep what the cells with these numbers show."""
        import numba  # noqa: F401  (once it is loaded, its time to compile is not counted)

        from siht_edu.checks import screen

        self.screen = sys.stdout = screen.Screen(numbers)
        vars(builtins)["display"] = vars(builtins)["_display"] = self.screen.display
        screen.plt.show = partial(self.screen.show)  # pyplot sets attributes on it
        return Outcome()

    def parse(self, source: str, number: int) -> Outcome:
        if not self.screen:
            return super().parse(source, number)
        self.screen.show()
        self.screen.number = number
        outcome = super().parse(source, number)
        for last in self.statements[-1:]:  # Jupyter shows the value that a cell ends with
            if isinstance(last, ast.Expr) and not source.rstrip().endswith(";"):
                last.value = ast.Call(ast.Name("_display", ast.Load()), [last.value], [])
                ast.fix_missing_locations(last)
        return outcome

    def execute(self, index: int) -> Outcome:
        if self.screen and "IPython.display" in sys.modules:
            ipythons = sys.modules["IPython.display"].display
            if self.namespace.get("display") is ipythons:
                del self.namespace["display"]
        return super().execute(index)

    def shown(self, numbers: list[int]) -> Outcome:
        self.screen.show()
        return Outcome(attachments=self.screen.contents(numbers))


def main() -> None:
    """Answer requests until the parent hangs up. What the student's code prints goes nowhere."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    sys.stdin = sys.stdout = sys.stderr = os.fdopen(nowhere, "r+", encoding="utf-8")
    warnings.simplefilter("ignore")
    worker = _Worker(replies)
    with unattended():
        while True:
            try:
                request = pickle.load(requests)
            except EOFError:
                os._exit(0)  # without waiting for threads that the student's code left running
            replies.write(json.dumps(vars(worker.ask(*request))).encode() + b"\n")
            replies.flush()
