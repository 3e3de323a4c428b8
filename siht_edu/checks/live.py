"""Checking an answer that lives in this process: in a notebook's kernel, or in a script."""

import random
import sys
from typing import Any, NamedTuple

import numpy as np

from siht_edu import kernel_cells
from siht_edu.checks import listings
from siht_edu.checks.calling import Outcome, call_answer
from siht_edu.checks.cases import draw_cases, inputs_of
from siht_edu.checks.definition import Definition
from siht_edu.checks.origins import origins_after
from siht_edu.checks.result import Result
from siht_edu.checks.scoring import score


class Checked(NamedTuple):
    answer: Any
    called: Any  # the same, unless the answer's name was reused
    result: Result


latest: dict[str, Checked] = {}  # by exercise, for the total at the end of a sheet


def check(task: Definition, answer: Any, seconds: float, names: dict[str, Any]) -> Result:
    """Mark `answer`, which counts towards the total if `names` has it under the right name."""
    seed = random.SystemRandom().getrandbits(63)
    cases = draw_cases(task, seed)
    is_named = answer is names.get(task.answer_name)
    cells_run = getattr(sys.modules["__main__"], "_ih", [])  # IPython's input history
    called = answer
    if is_named and task.kind != "number" and not callable(answer):
        called = origins_after(cells_run).function(task.answer_name, names)

    def call_and_score() -> Result:
        outcome = _call(called, inputs_of(task, cases), listings.driver(task), seconds)
        if task.kind == "number":
            outcome.used += origins_after(cells_run).of(task.answer_name)
        return score(task, cases, outcome)

    if is_named and kernel_cells.runs and names is kernel_cells.shell().user_ns:
        from siht_edu.checks.rehearsal import rehearsed

        result = rehearsed(task, call_and_score, seed, seconds)
    else:
        result = call_and_score()
    if is_named:
        latest[task.name] = Checked(answer, called, result)
    return result


def _call(answer: Any, inputs: list[dict[str, Any]] | None, driver: str, seconds: float) -> Outcome:
    is_harmless = answer is None or isinstance(answer, int | float | np.number)
    if is_harmless or sys.platform == "emscripten":  # a browser has no second process
        return call_answer(answer, inputs, driver)
    from siht_edu.checks.shipping import call_in_child

    return call_in_child(answer, inputs, driver, seconds)
