"""The methods that a reader brings to a lab, and what the lab's sliders make of them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from siht_edu.methods import Method, StepFunction, as_method
from siht_edu.plots.band import Band
from siht_edu.plots.names import plain_label, shortened
from siht_edu.plots.style import method_styles
from siht_edu.plots.view import View
from siht_edu.problems import Problem
from siht_edu.runs import Run, compare
from siht_edu.validation import Array

Methods = Iterable[Method | Callable[..., Any] | None]
MOST_WORK, MOST_PYTHON_STEPS = 3e8, 2500  # multiplications and steps in one frame of a drag


def entered(methods: Methods) -> list[Method]:
    """A bare function becomes a Method. None, a cell that was left blank, is left out."""
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        raise ValueError(f"methods must be a list such as [SGD(), SAG()], not {methods!r}")
    return [as_method(method) for method in methods if method is not None]


def starting_point(problem: Problem, x0: ArrayLike | None) -> Array:
    """For a lab whose axes are scaled by the distance to the minimiser."""
    start = problem.start() if x0 is None else problem.point(x0, "x0")
    if np.allclose(start, problem.minimizer(), atol=0):
        raise ValueError("x0 must differ from the minimiser, as its distance sets the scale")
    return start


def short_names(methods: Sequence[Method], taken: Iterable[str] = ()) -> list[str]:
    """A name for each method, with its settings only where two are of one family."""
    used = list(taken)
    first = len(used)
    families = used + [method.label or method.family for method in methods]
    for method, family in zip(methods, families[first:], strict=True):
        name = family if families.count(family) == 1 else method.name
        names = chain([name], (f"{name} #{copy}" for copy in count(2)))
        used.append(next(each for each in names if each not in used))
    return used[first:]


def is_long(problem: Problem, methods: Sequence[Method], epochs: float) -> bool:
    """Whether that many epochs of each method would hold up a drag."""
    gradients = epochs * problem.N
    work = gradients * len(methods) * (problem.sample_work + (1e4 if problem.calls_python else 50))
    in_python = [method for method in methods if isinstance(method, StepFunction)]
    steps = sum(gradients / method.batch_size_for(problem) for method in in_python)
    return work > MOST_WORK or steps > MOST_PYTHON_STEPS


class Track(NamedTuple):
    """One method's runs. A column is a record, and a row is a seed."""

    runs: list[Run]
    epochs: Array
    steps: Array
    objective: Array  # inf after a run diverged

    def along(self, measure: Callable[[Run], Array]) -> Array:
        """Any other quantity in the shape of `objective`."""
        rows = np.full_like(self.objective, np.inf)
        for row, run in zip(rows, self.runs, strict=True):
            row[: len(run.objective)] = measure(run)
        return rows


def tracks(problem: Problem, methods: Sequence[Method], **options: Any) -> list[Track]:
    """Run the methods, if there are any, with the `options` of `compare`."""
    if not methods:
        return []
    race, found = compare(problem, methods, workers=1, **options), []
    for name, runs in race.runs.items():
        epochs, objective = race.curves(name)
        made = max((run.record_steps for run in runs), key=len)
        steps = np.pad(made.astype(float), (0, len(epochs) - len(made)), mode="edge")
        found.append(Track(runs, epochs, steps, objective))
    return found


class Entrants:
    """Methods in a lab whose sliders start at this `step` and `batch_size`.

    A method that was given no step takes the slider's. One that was given a step or a schedule
    keeps it, and moves in proportion to the slider. The same goes for the batch size.
    """

    def __init__(self, methods: Methods, step: float = 1.0, batch_size: int = 1) -> None:
        self.methods, self._step, self._batch_size = entered(methods), step, batch_size

    def at(
        self, problem: Problem, step: float, batch_size: int = 1, schedule: Any = None
    ) -> list[Method]:
        """The methods at these settings. A `schedule` is the form in which `step` is handed out."""
        return [
            self._stepped(self._resized(method, batch_size, problem.N), problem, step, schedule)
            for method in self.methods
        ]

    def are_slow(self, steps: float) -> bool:
        """Whether that many steps of each method would hold up a drag."""
        in_python = sum(isinstance(method, StepFunction) for method in self.methods)
        return in_python * steps > MOST_PYTHON_STEPS

    def styles(self, view: View) -> list[dict[str, Any]]:
        """A label and a look for each method, unlike those of the lines that `view` has so far."""
        lines = [line for ax in view.axes for line in ax.lines]
        styles = method_styles(self.methods, beside=[line.get_color() for line in lines])
        names = short_names(self.methods, taken=[line.get_label() for line in lines])
        labels = map(plain_label, shortened(names))
        return [style | {"label": label} for style, label in zip(styles, labels, strict=True)]

    def bands(self, view: View, ax: Any) -> list[Band]:
        return [view.band(ax, **style) for style in self.styles(view)]

    def _resized(self, method: Method, size: int, N: int) -> Method:
        if "batch_size" not in method.settings:
            return method
        if (own := method.settings["batch_size"]) not in (None, 1):
            size = round(own * size / self._batch_size)
        return method.replace(batch_size=min(max(size, 1), N))

    def _stepped(self, method: Method, problem: Problem, step: float, schedule: Any) -> Method:
        if "step" not in method.settings:
            return method
        if method.settings["step"] is None:
            return method.replace(step=schedule or step)
        return method.scaled(problem, step / self._step)
