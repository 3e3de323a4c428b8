"""An exercise, as a student meets it: its task, its hints, its check and its solution."""

import inspect
import itertools
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from siht_edu.checks import listings, live, notebooks
from siht_edu.checks.calling import Outcome
from siht_edu.checks.cases import Case, draw_cases, evaluate
from siht_edu.checks.definition import KINDS, LEVELS, Definition
from siht_edu.checks.limits import SECONDS
from siht_edu.checks.open_notebook import saved_file
from siht_edu.checks.result import Markdown, Result
from siht_edu.checks.scoring import score
from siht_edu.validation import one_of, real_number, whole_number

_BY_NAME: Any = object()


@dataclass(frozen=True, eq=False, repr=False)
class Exercise(Definition):
    """One exercise; `Sheet.exercise` or `Lesson.turn` makes it."""

    _hints_shown: Iterator[int] = field(default_factory=itertools.count)

    def __post_init__(self) -> None:
        one_of(f"the kind of {self.name}", self.kind, KINDS)
        one_of(f"the level of {self.name}", self.level, LEVELS)
        if self.points is None:
            object.__setattr__(self, "points", self.level)
        real_number(f"the points of {self.name}", self.points)
        if self.kind == "number" and (self.is_turn or self.start or self.drive):
            raise ValueError(f"{self.name}: this needs a function for an answer, not a number")
        if (self.kind == "counterexample") != (self.judge is not None):
            raise ValueError(f"{self.name}: a counterexample needs a judge; no other kind has one")
        # Whatever is cut from source should fail now, if at all, and not while a class is graded.
        listings.setup([self])
        listings.stub(self)
        listings.driver(self)
        listings.wrong_answers(self)

    def variant(self, seed: int) -> Self:
        """A compute-a-number exercise with the data of `seed`; any other exercise as it is."""
        seed = whole_number("seed", seed, 0)
        is_other = self.kind == "number" and seed != self.seed
        return replace(self, seed=seed, data=None) if is_other else self

    def with_data(self, data: Mapping[str, Any]) -> Self:
        """A compute-a-number exercise on these data, where a list may stand for an array."""
        own = self.draw()[0].arguments
        if self.kind != "number" or set(data) != set(own):
            raise ValueError(f"{self.name} does not take the data {', '.join(data)}")
        data = {n: np.array(data[n]) if isinstance(own[n], np.ndarray) else data[n] for n in own}
        is_own = listings.assignments(data) == listings.assignments(own)
        return self if is_own else replace(self, data=data)

    def draw(self, seed: int | None = None) -> list[Case]:
        """The fixed cases, and fresh ones from `seed` (None: unpredictable), easiest first."""
        return draw_cases(self, seed)

    def check(
        self,
        answer: Any = _BY_NAME,
        seconds: float = SECONDS,
        *,
        data: Mapping[str, Any] | None = None,
    ) -> Result:
        """Mark `answer`: by default, whatever the caller has named after the exercise.

        It runs in another process, which is stopped after `seconds` of CPU. A computed number is
        marked on `data`, or else on the data that the open notebook prints.
        """
        seconds = real_number("seconds", seconds, strict=True)
        names = sys._getframe(1).f_globals
        answer = names.get(self.answer_name) if answer is _BY_NAME else answer
        task = self if data is None else self.with_data(data)
        if self.kind == "number" and data is None and self.data is None:
            notebook, _ = saved_file()
            task = as_printed(self, notebook) if notebooks.seed_of(notebook) == self.seed else self
        return live.check(task, answer, seconds, names)

    def check_model_answer(self) -> Result:
        """Hold the model answer against the exercise's own truth or judge."""
        cases = self.draw(0)
        values = [evaluate(self.as_called(self.model_answer), case.arguments) for case in cases]
        return score(self, cases, Outcome(values))

    def hint(self, stage: int | None = None) -> Markdown:
        """The hint of that stage, counted from 1. By default each call gives the next one."""
        count = len(self.hints)
        if not count:
            return Markdown("This exercise has no hints.")
        if stage is None:
            stage = next(self._hints_shown) % count + 1
        text = inspect.cleandoc(self.hints[whole_number("stage", stage, 1, count) - 1])
        return Markdown(f"**Hint {stage} of {count}.** {text}")

    def solution(self) -> Markdown:
        """The worked solution: its derivation, then its code."""
        code = listings.solution(self)
        return Markdown(f"{inspect.cleandoc(self.derivation)}\n\n```python\n{code}\n```")

    def task(self) -> Markdown:
        """The statement, with the data of a compute-a-number exercise."""
        text = inspect.cleandoc(self.statement)
        if self.kind == "number":
            whole = isinstance(self.draw()[0].expected, int)
            form = "a whole number" if whole else "a number, to four significant digits or more"
            text += f"\n\n```python\n{listings.data(self)}\n```\n\n"
            text += f"Set `{self.answer_name}` to {form}."
        elif self.judge:
            text += "\n\nAny example will do, if its numbers are at most $10^6$ in size."
        return Markdown(text)

    def _repr_markdown_(self) -> str:
        return f"**{self.title}**\n\n{self.task()}"

    def __repr__(self) -> str:
        return f"<Exercise {self.name}: {self.title}>"


def as_printed(task: Exercise, notebook: notebooks.Notebook) -> Exercise:
    """The exercise on the data that `notebook` prints under its statement, if it prints any."""
    if task.kind == "number":
        with suppress(ArithmeticError, LookupError, SyntaxError, TypeError, ValueError):
            printed = task.with_data(notebooks.printed_data(notebook, task.answer_name))
            printed.draw()  # data that somebody has edited may have no answer
            return printed
    return task
