"""Sends a live answer, with all that it refers to, to the process that runs answers.

That process is a new interpreter on every system, the same one that runs saved notebooks. A fork
would be quicker to start, but Windows has none, and OpenMP and macOS do not survive one.
"""

import functools
import io
import linecache
import marshal
import re
import sys
import threading
from contextlib import closing
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import cloudpickle

from siht_edu import kernel_cells
from siht_edu.checks.borrowing import code_within
from siht_edu.checks.calling import Outcome
from siht_edu.checks.process import start_ahead, waiting_child
from siht_edu.checks.standins import Uncopied, cached_again

_LOCKS = {type(make()): make for make in (threading.Lock, threading.RLock)}


def call_in_child(
    answer: Any, inputs: list[dict[str, Any]] | None, driver: str, seconds: float
) -> Outcome:
    """Call an answer where no loop, crash or leak can cost the student their kernel."""
    parcel = io.BytesIO()
    packer = _Packer(parcel)
    try:
        packer.dump(answer)
    except Exception as error:  # any object may define its own way to fail
        reason = f"{type(error).__name__}: it uses an object that a check cannot copy ({error})"
        return Outcome(failure="error", error=f"{reason}. Make that object inside your function")
    with closing(waiting_child()) as child:
        child.start(seconds)
        sent = child.ask("receive", parcel.getvalue(), packer.sources, sys.path, Path.cwd())
        outcome = sent if sent.failure else child.ask("call", "answer", inputs, driver)
    start_ahead(1)
    return outcome


class _Packer(cloudpickle.Pickler):
    """cloudpickle, taught what else a notebook's functions lean on."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}  # a cell's lines exist only in this process
        # IPython puts names such as `exit` into the notebook, and these lead to its whole shell.
        self.ipythons: dict[str, Any] = getattr(kernel_cells.shell(), "user_ns_hidden", {})

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            self.sources[value.co_filename] = linecache.getlines(value.co_filename)
            return marshal.loads, (marshal.dumps(value),)  # cloudpickle would drop that name
        reduced = super().reducer_override(value)
        if isinstance(value, FunctionType) and reduced is not NotImplemented:
            _, slots = reduced[2]
            used = slots["__globals__"] | _named_in_text(value, slots["__globals__"])
            slots["__globals__"] = {
                name: one for name, one in used.items() if one is not self.ipythons.get(name, ...)
            }
        if isinstance(value, functools._lru_cache_wrapper):
            return cached_again, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, io.TextIOBase) and (value.closed or value.writable()):
            return io.StringIO, ()
        if type(value) in _LOCKS:
            return _LOCKS[type(value)], ()
        if isinstance(value, type | FunctionType) or type(value) in self.dispatch_table:
            return reduced
        try:
            return value.__reduce_ex__(self.proto)
        except TypeError:  # which matters only if the answer goes on to use it
            return Uncopied, (type(value).__name__,)


def _named_in_text(function: FunctionType, known: dict[str, Any]) -> dict[str, Any]:
    """The global variables that a function may reach through `eval`, `exec` or `globals`."""
    code = list(code_within(function.__code__))
    if all({"eval", "exec", "globals"}.isdisjoint(part.co_names) for part in code):
        return {}
    values = [*known.values(), function.__defaults__, *(part.co_consts for part in code)]
    text = " ".join(repr(value) for value in values if isinstance(value, str | tuple | list | dict))
    words = set(re.findall(r"\w+", text))
    return {name: value for name, value in function.__globals__.items() if name in words}
