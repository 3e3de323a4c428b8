"""What an exercise is made of. `exercises` adds what a student can do with one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

Function = Callable[..., Any]
KINDS = {
    "formula": "derive a formula",
    "update": "implement an update",
    "number": "compute a number",
    "counterexample": "build a counterexample",
}
LEVELS = {1: "easy", 2: "medium", 3: "hard"}


@dataclass(frozen=True, eq=False, repr=False)
class Definition:
    """docs/exercises.md describes the fields."""

    model_answer: Function
    title: str
    statement: str
    cases: Callable[[np.random.Generator], Iterable[dict[str, Any]]]
    kind: str = "formula"
    level: int = 1
    hints: Sequence[str] = ()
    derivation: str = ""
    truth: Function | None = None
    judge: Callable[..., str | None] | None = None
    slips: Mapping[str, Function | Mapping[str, str]] = field(default_factory=dict)
    may_use: Sequence[str] = ()
    avoid_ties: bool = False
    given: Sequence[Function] = ()
    points: float = None  # type: ignore[assignment]  # the level, unless they are given
    start: Mapping[str, str] = field(default_factory=dict)
    drive: Function | None = None
    is_turn: bool = False  # a lesson's, which carries no points
    is_compiled: bool = False  # a turn whose figure makes it the rule or estimator of a method
    seed: int = 0
    data: Mapping[str, Any] | None = None  # of a computed number, in place of the seed's

    @property
    def answer_name(self) -> str:
        """The function or variable that the student defines."""
        return self.model_answer.__name__

    @property
    def name(self) -> str:
        return self.answer_name.replace("_", "-")

    def as_called(self, answer: Function) -> Function:
        """What a case's arguments are passed to: the answer, or the function that drives it."""
        return partial(self.drive, answer) if self.drive else answer
