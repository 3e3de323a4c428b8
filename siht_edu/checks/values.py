"""Plain data, which is all that leaves a student's process: how it is made, compared and shown."""

import ast
import re
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np

LONGEST_TEXT = 600


def plain(value: Any, depth: int = 8) -> Any:
    """Numbers, text, None and nested lists of them. Arrays, tuples and fractions all convert."""
    if value is None or value is ...:
        return None
    if isinstance(value, str):
        return value[:LONGEST_TEXT]
    if isinstance(value, Integral | np.bool_):
        return int(value) if abs(int(value)) < 1e300 else np.inf
    if hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    if isinstance(value, list | tuple | range | Iterator) and depth:
        return [plain(item, depth - 1) for item in value]
    try:
        return float(value.real if isinstance(value, complex) and not value.imag else value)
    except (TypeError, ValueError):
        return f"<{type(value).__name__}>"


def numbers(value: Any) -> list[float]:
    """Every entry in order, with NaN for what is not a number."""
    if isinstance(value, list):
        return [number for item in value for number in numbers(item)]
    return [float(value) if isinstance(value, int | float) else np.nan]


def form(value: Any) -> str:
    """The shape of a value in words. A number and an array holding only it have the same form."""
    if not isinstance(value, list):
        return "None" if value is None else repr(value) if isinstance(value, str) else "a number"
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError):
        parts = [form(item) for item in value[:8]]
        return parts[0] if len(value) == 1 else f"{len(value)} values ({', '.join(parts)})"
    return "a number" if array.size == 1 else f"an array of shape {array.shape}"


def has_form_of(value: Any, expected: Any) -> bool:
    """A pair such as (vector, number) is compared part by part: the vector may have one entry."""
    if form(value) == form(expected):
        return True
    if not (isinstance(value, list) and isinstance(expected, list)) or len(value) != len(expected):
        return False
    is_mixed = len({isinstance(part, list) for part in expected}) > 1
    return is_mixed and all(map(has_form_of, value, expected))


def agree(value: Any, expected: Any, tolerance: float) -> bool:
    """Whether two plain values are equal, up to `tolerance` relative to the largest entry."""
    if isinstance(expected, str) or expected is None:
        return bool(value == expected)
    ours, theirs = np.array(numbers(expected)), np.array(numbers(value))
    if not has_form_of(value, expected) or ours.shape != theirs.shape:
        return False
    largest = np.abs(ours[np.isfinite(ours)]).max(initial=0)
    slack = 1e-9 if isinstance(expected, int) else 1e-10 + tolerance * largest
    with np.errstate(all="ignore"):
        both_nan = np.isnan(ours) & np.isnan(theirs)
        return bool(np.all((np.abs(ours - theirs) <= slack) | (ours == theirs) | both_nan))


def agree_to_four_digits(value: Any, expected: Any) -> bool:
    """Whether each entry has the first four digits of the right one, rounded or cut off."""
    near = agree(value, expected, 1e-3)
    if not near or isinstance(expected, int | str):
        return near
    ours, theirs = np.array(numbers(expected)), np.array(numbers(value))
    with np.errstate(all="ignore"):
        unit = np.where(np.abs(ours) < 1e-14, 2e-10, 10 ** (np.floor(np.log10(np.abs(ours))) - 3))
        ours, theirs = ours / unit, theirs / unit
        close = np.abs(theirs - ours) <= 0.5 + 1e-6
        same = (np.round(theirs) == np.round(ours)) | (np.abs(theirs - np.trunc(ours)) < 1e-6)
    return bool(np.all(close | same | ~np.isfinite(ours)))


def as_code(value: Any) -> str:
    """An input, written so that the student can paste it into a cell."""
    if isinstance(value, np.ndarray):
        return re.sub(r"\b(nan|inf)\b", r"np.\1", f"np.array({value.tolist()})")
    return repr(value.item() if isinstance(value, np.generic) else value)


def as_literal(value: Any) -> str:
    """An input, written without NumPy."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list):
        return f"[{', '.join(map(as_literal, value))}]"
    return (
        f'float("{value}")' if isinstance(value, float) and not np.isfinite(value) else repr(value)
    )


def from_code(assignments: str) -> dict[str, Any]:
    """Read back lines of `name = as_code(value)` without running them. Arrays come as lists."""
    lines = (line.partition(" = ") for line in assignments.strip().splitlines())
    return {name: ast.literal_eval(code.removeprefix("np.array")) for name, _, code in lines}


def as_text(value: Any) -> str:
    """An output, rounded for reading."""
    if isinstance(value, list):
        return f"[{', '.join(map(as_text, value[:LONGEST_TEXT]))}]"[:LONGEST_TEXT]
    return f"{value + 0.0:.8g}" if isinstance(value, float) else repr(value)[:LONGEST_TEXT]
