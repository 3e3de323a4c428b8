"""What the reader leaves to its user, and one error that asks for all of it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from siht_edu.datasets.dataset import Dataset, listed
from siht_edu.datasets.reading.spelling import MISSING, tidy


class Choices(NamedTuple):
    target: str | int | None
    missing: list[str | float]
    drop_missing: bool | None
    ignore: list[Any]
    categorical: list[Any]
    positive: Any
    decimal: str | None
    header: bool | None
    encoding: str | None

    @property
    def missing_marks(self) -> frozenset[str]:
        """Every text that stands for a missing cell: the usual ones, and the user's."""
        return MISSING | set(map(tidy, self.missing))


class Refusal(ValueError):
    """Causes, a line each, with the arguments of `read` that get past them, if any do."""

    def __init__(self, causes: str, **arguments: Any) -> None:
        super().__init__(causes)
        self.arguments = arguments


def with_every_cause(
    read: Callable[[Choices], Dataset], choices: Choices, name: str, source: str
) -> Dataset:
    """Follow each refusal's advice, to find the causes behind it and a call known to work."""
    causes: list[str] = []
    while True:
        try:
            data = _with_classes(read(choices), choices.positive)
            break
        except ValueError as error:
            causes += [line for line in str(error).splitlines() if line not in causes]
            tried, choices = choices, choices._replace(**getattr(error, "arguments", {}))
            if repr(choices) == repr(tried):
                raise ValueError(f"{name}: {_list(causes)}") from None
    if not causes:
        return data
    needed = {k: v for k, v in choices._asdict().items() if repr(v) not in ("None", "[]")}
    call = ", ".join([source, *(f"{key}={value!r}" for key, value in needed.items())])
    advice = f"If those choices suit you, this reads it:\nse.datasets.read({call})"
    raise Refusal(f"{name}: {_list(causes)}\n{advice}", **needed)


def _list(causes: list[str]) -> str:
    shown = causes if len(causes) <= 20 else [*causes[:20], f"and {len(causes) - 20:,} more"]
    return "\n- ".join([f"{len(causes):,} things to settle", *shown]) if causes[1:] else causes[0]


def _with_classes(data: Dataset, positive: Any) -> Dataset:
    if positive is None:
        return data
    labels = np.ravel(positive)
    with suppress(ValueError):  # the command line gives numbers as text; two_classes refuses others
        labels = labels.astype(str if data.y.dtype.kind == "U" else float)
    note = f"The target is +1 for {listed(labels)} and -1 for the rest."
    return replace(data.two_classes(labels.tolist()), notes=(*data.notes, note))
