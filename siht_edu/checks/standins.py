"""What takes the place of a person, a screen or a live object while an answer is being checked."""

import builtins
import functools
import pdb
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import product
from typing import Any, NoReturn


class Inert:
    """Takes any call, and does nothing."""

    def __call__(self, *args: Any, **kwargs: Any) -> "Inert":
        return self

    def __getattr__(self, name: str) -> "Inert":
        return self


class Uncopied:
    """An object that cannot leave the notebook's process, such as a running generator."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self()

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            f"it uses a {self._kind} of the notebook, which a check cannot copy. "
            "Make it inside your function"
        )

    __iter__ = __next__ = __getitem__ = __call__


def cached_again(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _no_input(prompt: object = "") -> NoReturn:
    raise EOFError("it waits for input(), and nobody can type during a check. Remove that call")


@contextmanager
def unattended() -> Iterator[None]:
    """Nothing is displayed, no debugger stops, checks do nothing, and `input()` fails at once."""
    package, checks = sys.modules["siht_edu"], sys.modules["siht_edu.checks"]
    with ExitStack() as restore:
        for owner, name, standin in [
            *product([package, checks], ["exercise", "your_turn", "standing"], [Inert()]),
            (checks, "total", Inert()),
            (builtins, "input", _no_input),
            (builtins, "display", Inert()),
            (builtins, "get_ipython", Inert()),
            (sys, "breakpointhook", Inert()),
            (pdb, "set_trace", Inert()),
            (pdb.Pdb, "set_trace", Inert()),
        ]:
            if hasattr(owner, name):
                restore.callback(setattr, owner, name, getattr(owner, name))
            else:
                restore.callback(delattr, owner, name)
            setattr(owner, name, standin)
        yield
