"""The notebook that this kernel serves: its saved file, and its cells as they stand now."""

import sys
from contextlib import suppress
from pathlib import Path

from siht_edu import kernel_cells
from siht_edu.checks import names
from siht_edu.checks.cells import defines
from siht_edu.checks.definition import Definition
from siht_edu.checks.notebooks import Cell, Notebook, cells_of, read_notebook
from siht_edu.checks.runner import is_check


def saved_file() -> tuple[Notebook, float]:
    """The notebook as last saved, and when that was. It has no cells if the file is not known."""
    variables = vars(sys.modules["__main__"])
    if path := variables.get("__vsc_ipynb_file__") or variables.get("__session__"):
        with suppress(OSError, ValueError):
            return read_notebook(path), Path(path).stat().st_mtime
    return {"cells": []}, 0.0


def cells_at_check(task: Definition) -> list[Cell]:
    """The saved cells with what was run, added and deleted since. The running one checks `task`."""
    notebook, saved_at = saved_file()
    ids = (raw.get("id") or k for k, raw in enumerate(notebook["cells"]))
    cells = dict(zip(ids, cells_of(notebook), strict=True))
    runs = {run.cell_id or -1 - k: run for k, run in enumerate(kernel_cells.runs)}
    if runs.keys() & cells.keys():
        runs = {key: run for key, run in runs.items() if run.cell_id}
    else:  # the editor sends no ids, or not the ones that it saves
        cells = {}
    order = [key for key in cells if kernel_cells.deleted.get(str(key), 0) <= saved_at]
    for key, run in runs.items():
        if key not in cells or run.time > saved_at:
            cells[key] = Cell(cells[key].label if key in cells else "", run.source)

    *earlier, running = runs
    order += [] if running in order else [running]
    for k, key in enumerate(earlier):
        source = cells[key].source
        is_old_check = is_check(cells[key], task) and not defines(source, task.answer_name)
        if key not in order and not is_old_check:
            above = order[: order.index(running)]
            run_later = {cells[later] for later in earlier[k + 1 :]}
            order.insert(_place(source, [cells[one] for one in above], run_later, task), key)
    found = [cells[key] for key in order]
    if not is_check(cells[running], task):
        found.insert(order.index(running) + 1, Cell(f"{task.name}--check", ""))
    return found


def _place(source: str, cells: list[Cell], run_later: set[Cell], task: Definition) -> int:
    """Where an unsaved cell is taken to be: as low as will do, since only the editor knows."""
    unset = set(names.of_cell(source).sets)
    for k, cell in enumerate(cells):
        if cell.is_code:
            is_answer = cell in run_later and defines(cell.source, task.answer_name)
            if is_answer or unset & names.of_cell(cell.source).reads:
                return k
            unset -= names.of_cell(cell.source).sets
    return len(cells)
