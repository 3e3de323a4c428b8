"""The student's half of a check: call an answer and report what it did, knowing no truth."""

import contextlib
import copy
import dis
import io
import re
import site
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial, wraps
from numbers import Number
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from siht_edu.checks.borrowing import compiled_kernels_used, watch_package
from siht_edu.checks.bytecode import fingerprint
from siht_edu.checks.values import LONGEST_TEXT, as_code, numbers, plain

FATAL = ("time", "memory", "died")  # the failures that cost the process
RawCall = tuple[list[object], object]  # the arguments, with None for what is no data; the result
Call = tuple[list[str], Any]  # the same as code, and as a plain value
_MOST_CALLS = 20  # that are kept of one input
_LIBRARIES = (
    *(str(Path(module.__file__ or "").parents[up]) for module, up in ((copy, 0), (np, 1))),
    *site.getsitepackages(),
    str(Path(__file__).parents[1]),
    "<frozen",
)
_NUMBA_ADVICE = (
    "Numba cannot compile this. Under @njit you can call only other @njit functions and a part "
    "of NumPy, often without axis=. The check does not need @njit."
)


@dataclass
class Outcome:
    """Plain data about one answer. Calling ends at the first error, so `values` may be short."""

    values: list[Any] = field(default_factory=list)
    printed: list[str] = field(default_factory=list)  # by each call, the failed one included
    changed: list[str] = field(default_factory=list)  # arguments that were changed in place
    used: list[str] = field(default_factory=list)  # the package's functions that were called
    outside: list[str] = field(default_factory=list)  # the notebook's variables that it reads
    attachments: list[str] = field(default_factory=list)  # what an experiment showed
    failure: str = ""  # "", "blank", "not callable", "error", "time", "memory" or "died"
    error: str = ""
    line: str = ""
    code: str = ""  # the answer's fingerprint
    calls: list[list[Call]] = field(default_factory=list)  # that a driver made, for each input
    accident: str = ""  # NumPy's error and its line, for the first value that is not finite

    @classmethod
    def from_reply(cls, reply: Any) -> "Outcome":
        """Rebuild an outcome sent by a process that cannot be trusted to keep to the form."""
        try:
            parts: dict[str, Any] = {
                name: [_text(text) for text in reply[name]]
                for name in ("printed", "changed", "used", "outside")
            }
            for name in "failure", "error", "line", "code", "accident":
                parts[name] = _text(reply[name])
            parts["attachments"] = [_text(text, None) for text in reply["attachments"]]
            parts["values"] = [plain(value) for value in reply["values"]]
            parts["calls"] = [
                [([_text(text) for text in given], plain(value)) for given, value in made]
                for made in reply["calls"]
            ]
        except (KeyError, TypeError, ValueError, RecursionError):
            return cls(failure="died")
        return cls(**parts)


def _text(value: Any, longest: int | None = LONGEST_TEXT) -> str:
    return str(value)[:longest].encode(errors="replace").decode()


class _Excerpt(io.TextIOBase):
    """An output stream that keeps only the beginning."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text[: LONGEST_TEXT - len(self.text)]
        return len(text)


def failure(error: BaseException) -> Outcome:
    """Describe an exception, with the last line of the student's own code that it came through."""
    if isinstance(error, MemoryError):
        return Outcome(failure="memory")
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)]
    text, line = str(error), ""
    if isinstance(error, NotImplementedError):
        if len(own) < 2:
            return Outcome(failure="blank")
        text = f"it calls {own[-1].name}, which is not written yet"
    if isinstance(error, SyntaxError):
        text, line = error.msg, f"line {error.lineno}: {(error.text or '').strip()}"
    elif own:
        line = f"line {own[-1].lineno}: {own[-1].line}"
    text = re.sub(r"\x1b\[\d*m", "", text)  # Numba colours its messages
    if type(error).__name__ == "TypingError":
        text = f"{_NUMBA_ADVICE}\n{text}"
    return Outcome(failure="error", error=f"{type(error).__name__}: {text}".strip(": "), line=line)


def call_answer(answer: Any, inputs: list[dict[str, Any]] | None, driver: str = "") -> Outcome:
    """Call `answer` on each input. With `inputs` None, the answer is itself the value.

    `driver` is the source of a function that takes the answer and the input, and does the calling.
    """
    if answer is None or answer is ...:
        return Outcome(failure="blank")
    if inputs is None:
        return Outcome([plain(answer)])
    if not callable(answer):
        return Outcome(failure="not callable")
    outcome = Outcome(outside=_outside_data(answer), code=fingerprint(answer))
    used: set[str] = set()
    calls: list[RawCall] = []
    function = partial(_defined_by(driver), recording(answer, calls)) if driver else answer
    for arguments in inputs:
        copies, printed = copy.deepcopy(arguments), _Excerpt()
        try:
            with contextlib.redirect_stdout(printed), watch_package(used):
                value = function(*copies.values())
            outcome.values.append(plain(value))
        except BaseException as error:
            failed = failure(error)
            if not failed.line and hasattr(answer, "py_func"):  # compiled code has no line numbers
                with np.errstate(divide="raise", invalid="raise"):
                    failed.line = call_answer(answer.py_func, [arguments], driver).line
            outcome.failure, outcome.error, outcome.line = failed.failure, failed.error, failed.line
            break
        finally:
            outcome.printed.append(printed.text)
            outcome.calls.append([_as_plain(call) for call in calls])
            calls.clear()
        for name, original in arguments.items():
            if name not in outcome.changed and not _same(copies[name], original):
                outcome.changed.append(name)
    outcome.used = sorted(used | compiled_kernels_used(answer))
    for arguments, value in zip(inputs, outcome.values, strict=False):
        if not np.isfinite(numbers(value)).all():
            outcome.accident = _accident(answer, arguments, driver)
            break
    return outcome


def recording(answer: Callable[..., Any], calls: list[RawCall]) -> Callable[..., Any]:
    """A function that does what `answer` does, and adds its first calls to `calls`."""

    @wraps(answer, updated=())
    def call_answer(*arguments: object, **named: object) -> object:
        """Under this name, `watch_package` takes what it calls for the student's own code."""
        if len(calls) == _MOST_CALLS:
            return answer(*arguments, **named)
        given = [_copy_of(argument, None) for argument in arguments]
        value = answer(*arguments, **named)
        calls.append((given, _copy_of(value, f"<{type(value).__name__}>")))
        return value

    return call_answer


def _copy_of(value: object, otherwise: object) -> object:
    """A copy of data. Anything else, such as an oracle or a generator, is left alone."""
    if value is None or isinstance(value, Number | np.ndarray | list | tuple):
        with contextlib.suppress(Exception):  # a list may hold anything
            return copy.deepcopy(value)
    return otherwise


def _as_plain(call: RawCall) -> Call:
    given, value = call
    return ["" if one is None else as_code(one)[:LONGEST_TEXT] for one in given], plain(value)


def _accident(answer: Any, arguments: dict[str, Any], driver: str) -> str:
    """Call the answer again, with NumPy stopping at the first result that is not finite.

    It is empty in a browser, whose NumPy does not notice them.
    """
    function = getattr(answer, "py_func", answer)
    function = partial(_defined_by(driver), function) if driver else function
    try:
        with np.errstate(all="raise", under="ignore"), contextlib.redirect_stdout(_Excerpt()):
            function(*copy.deepcopy(arguments).values())
    except Exception as error:
        if isinstance(error, FloatingPointError):
            return f"{error}\n{failure(error).line}"
    return ""


def _defined_by(source: str) -> Any:
    names = {"np": np}
    exec(code := compile(source, "<frozen driver>", "exec"), names)
    return names[code.co_names[-1]]


def _outside_data(answer: Any) -> list[str]:
    """The global numbers and arrays that a function reads, such as another exercise's N."""
    function = getattr(answer, "py_func", answer)
    if not isinstance(function, FunctionType):
        return []
    read = {op.argval for op in dis.get_instructions(function) if op.opname == "LOAD_GLOBAL"}
    data = int | float | np.number | np.ndarray
    return sorted(name for name in read if isinstance(function.__globals__.get(name), data))


def _same(now: Any, before: Any) -> bool:
    if isinstance(before, np.ndarray):
        return now.shape == before.shape and now.tobytes() == before.tobytes()
    return repr(now) == repr(before)
