"""Finds which of the package's own functions an answer calls."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

_HARMLESS = ["siht_edu.lazy"]
_HARMLESS += [f"siht_edu.checks.{name}" for name in ("limits", "standins", "helpers")]


def _is_ours(module: Any) -> bool:
    return isinstance(module, str) and module.startswith("siht_edu.")


@contextmanager
def watch_package(used: set[str]) -> Iterator[None]:
    """Add to `used` each function of the package that is entered from outside the package."""

    def on_call(frame: FrameType, event: str, argument: Any) -> None:
        module = frame.f_globals.get("__name__")
        if not _is_ours(module) or module in (__name__, "siht_edu.checks.calling"):
            return
        caller: FrameType | None = frame
        while caller and caller.f_code.co_name != "call_answer":
            inner = caller is not frame and _is_ours(caller.f_globals.get("__name__"))
            if inner or caller.f_code.co_name == "<module>":  # importing is not using
                return
            caller = caller.f_back
        if module not in _HARMLESS:
            used.add(f"{module}.{frame.f_code.co_qualname}")

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)


def compiled_kernels_used(answer: Any) -> set[str]:
    """Compiled calls leave no trace, so follow the names in the answer's code to our kernels."""
    used, seen = set(), set()
    pending: list[tuple[Any, frozenset[str]]] = [(answer, frozenset())]
    while pending:
        value, names = pending.pop()
        if (id(value), names) in seen:
            continue
        seen.add((id(value), names))
        compiled = type(value).__module__.startswith("numba") and hasattr(value, "py_func")
        function = value.py_func if compiled else value
        if isinstance(value, ModuleType) and _is_ours(f"{value.__name__}."):
            pending += [(vars(value).get(name), names) for name in names]
        elif isinstance(function, FunctionType) and not _is_ours(function.__module__):
            names = frozenset(n for part in code_within(function.__code__) for n in part.co_names)
            found = [function.__globals__.get(name, sys.modules.get(name)) for name in names]
            pending += [(item, names) for item in found]
        elif compiled:
            used.add(f"{function.__module__}.{function.__qualname__}")
    return used


def code_within(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_within(constant)
