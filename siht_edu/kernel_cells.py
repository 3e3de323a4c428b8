"""The cells that this Jupyter kernel has run, as far as the notebook still has them.

A kernel sees only requests to run code. With each, the editor sends the cell's id, and the ids of
cells that were deleted since the last.
"""

import sys
import time
from typing import Any, NamedTuple


class CellRun(NamedTuple):
    cell_id: str | None  # None if the editor sent none
    source: str
    time: float


runs: list[CellRun] = []  # the last run of each cell, oldest first
deleted: dict[str, float] = {}  # by id, when the kernel heard of it


def shell() -> Any:
    """IPython's shell, or None. This never imports IPython."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def request() -> dict[str, Any]:
    """The message that the kernel is serving. It is empty outside a kernel."""
    kernel = getattr(shell(), "kernel", None)
    return kernel.get_parent() if kernel else {}


def running_cell_id() -> str | None:
    metadata = request().get("metadata") or {}
    return metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")


def watch() -> None:
    """In a kernel, keep `runs` and `deleted` up to date from here on."""
    if request():
        *earlier, running = shell().history_manager.input_hist_raw
        runs.extend(CellRun(None, source, time.time()) for source in earlier)
        _note(running)
        shell().events.register("pre_run_cell", lambda info: _note(info.raw_cell))


def _note(source: str) -> None:
    cell_id, now = running_cell_id(), time.time()
    gone = (request().get("metadata") or {}).get("deletedCells", [])
    deleted.update(dict.fromkeys(gone, now))
    if cell_id:
        deleted.pop(cell_id, None)  # the student has undone its deletion
    runs[:] = [run for run in runs if not run.cell_id or run.cell_id not in {cell_id, *gone}]
    runs.append(CellRun(cell_id, source, now))
