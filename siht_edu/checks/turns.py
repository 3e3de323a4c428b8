"""*Your turn* in a lesson: its cells, and the check that hands a right answer on to a figure."""

import builtins
import inspect
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from siht_edu.checks import catalogue, listings, live
from siht_edu.checks.adapting import as_checked
from siht_edu.checks.editions import folds
from siht_edu.checks.exercises import Exercise
from siht_edu.checks.limits import SECONDS

_PLACEHOLDER = re.compile(r"\s*<!-- your turn: ([\w-]+) -->\s*")


def your_turn(name: str, make: Callable[..., Any] | None = None, /, **settings: Any) -> Any:
    """Check the caller's answer to a lesson's *Your turn*, and show the verdict.

    If the answer is right, return it, or `make(answer, **settings)`. Otherwise return None, which
    races and labs leave out, so that the lesson runs on.
    """
    task, names = catalogue.exercise(name), sys._getframe(1).f_globals
    result = live.check(task, names.get(task.answer_name), SECONDS, names)
    is_right = result.status == "right"
    sequel = "What follows runs your code." if is_right else "The lesson goes on without your code."
    show = getattr(builtins, "display", print)  # a notebook has display
    show(replace(result, explanation=f"{result.explanation.removesuffix('.')}. {sequel}"))
    if not is_right:
        return None
    answer = as_checked(task, live.latest[task.name].called)
    return make(answer, **settings) if make else answer


def with_turns(cells: Sequence[dict[str, Any]], turns: Sequence[Exercise]) -> list[dict[str, Any]]:
    """A lesson's cells, with those of each turn written from its definition.

    A cell holding only `<!-- your turn: NAME -->` marks the place of a new turn. The check cell,
    NAME--check, is the author's own; the hints and the solution follow it.
    """
    cells = list(cells)
    for task in turns:
        old = {cell["id"]: cell for cell in cells if cell["id"].partition("--")[0] == task.name}
        new = [_merged(cell, old.get(cell["id"])) for cell in _cells(task)]
        places = [k for k, cell in enumerate(cells) if _opens(cell, task.name)]
        if not places:
            raise ValueError(f"the lesson needs a Markdown cell `<!-- your turn: {task.name} -->`")
        before, after = (
            [cell for cell in part if cell["id"] not in old]
            for part in (cells[: places[0]], cells[places[0] + 1 :])
        )
        cells = before + new + after
    return cells


def _opens(cell: dict[str, Any], name: str) -> bool:
    found = _PLACEHOLDER.fullmatch(cell["source"])
    return cell["id"] == f"{name}--task" or bool(found and found[1] == name)


def _merged(new: dict[str, Any], old: dict[str, Any] | None) -> dict[str, Any]:
    if old is None or old["id"].endswith("--check"):
        return old or new
    return {**old, "source": new["source"]}


def _cells(task: Exercise) -> list[dict[str, Any]]:
    name = task.name
    code: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
    statement = f"**Your turn: {task.title}.**\n\n{inspect.cleandoc(task.statement)}"
    texts = [(f"{name}--task", statement), *folds(name, task.hints, task.solution())]
    opening, *folded = (
        {"cell_type": "markdown", "id": label, "metadata": {}, "source": text}
        for label, text in texts
    )
    tags = {"tags": ["answer", "your-turn"]}
    answer = {**code, "id": name, "metadata": tags, "source": listings.stub(task)}
    call = f'mine = se.your_turn("{name}")'
    return [
        opening,
        answer,
        {**code, "id": f"{name}--check", "metadata": {}, "source": call},
        *folded,
    ]
