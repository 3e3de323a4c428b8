"""What a lab needs from the notebook's kernel: a timer, and notice that its cell was run again."""

import asyncio
from collections.abc import Callable

from siht_edu import kernel_cells

_cleanups: dict[str, tuple[str, list[Callable[[], None]]]] = {}  # by cell: its run, what it opened


def call_later(delay: float, action: Callable[[], None]) -> asyncio.TimerHandle | None:
    """Run `action` on the kernel's event loop, or at once where there is none."""
    try:
        return asyncio.get_running_loop().call_later(delay, action)
    except RuntimeError:
        pass
    action()
    return None


def when_cell_runs_again(cleanup: Callable[[], None]) -> None:
    """Call `cleanup` when a later run of the current cell shows a lab.

    Ipywidgets keeps every widget until it is closed, also when its output is long gone.
    """
    cell = kernel_cells.running_cell_id()
    if cell is None:
        return
    run = kernel_cells.request()["header"]["msg_id"]
    last_run, earlier = _cleanups.get(cell, (run, []))
    while last_run != run and earlier:
        earlier.pop()()
    _cleanups[cell] = run, [*earlier, cleanup]
