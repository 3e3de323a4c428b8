"""Fits a right answer to the figure that runs it.

A check passes its arguments by position and with fixed types, and takes a list for an array. A
figure has NumPy's numbers where the check had Python's, names its settings, and computes with the
result. So the figure is given a function that looks like the model answer, and calls the student's
as the check did.
"""

import copy
import functools
import inspect
import io
from contextlib import redirect_stdout
from numbers import Real

import numpy as np

from siht_edu.checks.calling import RawCall, recording
from siht_edu.checks.cases import draw_cases, evaluate
from siht_edu.checks.definition import Definition, Function
from siht_edu.checks.values import plain


def as_checked(task: Definition, answer: Function) -> Function:
    """`answer`, with the model answer's parameters and its types of arguments and results."""
    calls: list[RawCall] = []
    case = draw_cases(task, 0)[0]
    evaluate(task.as_called(recording(task.model_answer, calls)), case.arguments)
    arguments, result = calls[0]
    count = len(result) if isinstance(result, tuple) else 1
    if task.is_compiled and _returns_vectors(answer, arguments, count):
        return _forwarding(task, answer, count)
    signature = inspect.signature(task.model_answer)

    @functools.wraps(answer, assigned=("__name__", "__doc__"), updated=())
    def converting(*given: object, **named: object) -> object:
        bound = signature.bind(*given, **named)
        bound.apply_defaults()
        return _result_like(result, plain(answer(*map(_argument_like, arguments, bound.args))))

    converting.__signature__ = signature  # type: ignore[attr-defined]
    return converting


def _argument_like(example: object, value: object) -> object:
    if isinstance(example, np.ndarray):
        dtype = float if example.dtype == float else None
        return np.array(value, dtype=dtype, copy=None, ndmin=example.ndim)
    if isinstance(example, int | float) and isinstance(value, Real):
        converted = type(example)(float(value))
        return converted if converted == value else value
    return value


def _result_like(example: object, value: object) -> object:
    if isinstance(example, tuple) and isinstance(value, list):
        return tuple(map(_result_like, example, value))
    array = np.array(value, dtype=float)
    if array.size != 1:
        return array
    if isinstance(example, np.ndarray):
        return array.reshape([1] * example.ndim)
    return round(array.item()) if isinstance(example, int) else array.item()


def _returns_vectors(answer: Function, arguments: list[object], count: int) -> bool:
    """Whether the methods can take its results as they are, which they cannot from a generator."""
    with redirect_stdout(io.StringIO()):
        result = answer(*copy.deepcopy(arguments))
    parts = result if count > 1 else [result]
    return all(np.asarray(part).dtype == float for part in parts)


def _forwarding(task: Definition, answer: Function, count: int) -> Function:
    """A function that only passes everything on. It is written out, so that Numba can read it."""
    name, signature = task.answer_name, inspect.signature(task.model_answer)
    results = ", ".join(f"result{k}" for k in range(count))
    source = (
        f"def forwarding{signature}:\n"
        f"    {results} = {name}({', '.join(signature.parameters)})\n"
        f"    return {results}"
    )
    names = {"__name__": __name__, name: getattr(answer, "py_func", answer)}
    exec(compile(source, "<your turn>", "exec"), names)
    forwarding: Function = names["forwarding"]  # type: ignore[assignment]
    forwarding.__name__ = forwarding.__qualname__ = name
    return forwarding
