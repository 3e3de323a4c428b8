"""A check in a notebook also tries the answer as it will be tried once the notebook is saved.

A kernel can hold what its notebook does not: a helper from a deleted cell, from `%run` or from a
file. The saved check starts with nothing, so the student is told at once if its result differs.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from siht_edu.checks.definition import Definition
from siht_edu.checks.notebooks import Cell
from siht_edu.checks.open_notebook import cells_at_check
from siht_edu.checks.process import Child, start_ahead, waiting_child
from siht_edu.checks.result import Result
from siht_edu.checks.runner import cells_needed, mark


def rehearsed(task: Definition, check: Callable[[], Result], seed: int, seconds: float) -> Result:
    """The result of the live `check`, which carries that of the saved check if the two differ."""
    cells, is_over = cells_at_check(task), Event()

    def saved_result(cells: list[Cell], folder: Path) -> Result:
        def start() -> Child | None:
            if is_over.is_set():
                return None
            child = waiting_child()
            child.give_up = is_over.is_set
            child.start(seconds)
            child.ask("prepare_for_cells", folder)
            return child

        return mark(cells, [task], start, seed)[task.name]

    with TemporaryDirectory(ignore_cleanup_errors=True) as empty, ThreadPoolExecutor(1) as beside:
        folder = Path.cwd() if task.is_turn else Path(empty)  # a sheet is handed in alone
        try:
            rehearsal = beside.submit(saved_result, cells_needed(cells, [task]), folder)
            live = check()
            if live.status == "not attempted":
                return live
            saved = rehearsal.result()
            if saved.status != live.status and not task.is_turn:  # of a sheet, every cell runs
                saved = saved_result(cells, folder)
        finally:
            is_over.set()
    start_ahead(2)
    return live if saved.status == live.status else replace(live, once_saved=saved)
