"""Right and wrong answers to the course's exercises."""

import ast
import inspect
import runpy
from pathlib import Path
from types import FunctionType, ModuleType

from siht_edu.checks import listings
from siht_edu.checks.borrowing import code_within

_FOLDER = Path(__file__).parents[1] / "content" / "answers"

# A second right answer to every exercise of the sheets, written differently from the model answer.
ANSWERS = {
    name: answer
    for path in sorted(_FOLDER.glob("sheet_*.py"))
    for name, answer in runpy.run_path(str(path))["ANSWERS"].items()
}


def second_answer(turn):
    """An answer cell for a *Your turn*, written differently from the model answer."""
    nodes = ast.parse((_FOLDER / "turns.py").read_bytes()).body
    imports = [node for node in nodes if isinstance(node, ast.Import)]
    (function,) = (node for node in nodes if getattr(node, "name", "") == turn.answer_name)
    return "\n".join(map(ast.unparse, [*imports, function]))


def slip_cells(task):
    """Each known slip's message, with an answer cell that makes the slip."""
    cells = {}
    for message, slip in zip(listings.wrong_answers(task), task.slips.values(), strict=True):
        if callable(slip):
            code = _standalone(slip, task.answer_name)
        else:
            code = listings.edited(task.model_answer, slip)
        given = [listings.source(function) for function in task.given if task.is_turn]
        if task.kind == "number":
            arguments = ", ".join(task.draw()[0].arguments)
            code += f"\n{listings.data(task)}\n{task.answer_name} = {task.answer_name}({arguments})"
        cells[message] = "\n".join([*given, code])
    return cells


def _standalone(function, name):
    """Source that binds `name` to the function, after all that it takes from its module."""
    code, lines = function.__code__, []
    for used in sorted({used for part in code_within(code) for used in part.co_names}):
        value = function.__globals__.get(used)
        if isinstance(value, ModuleType):
            lines.append(f"import {value.__name__} as {used}")
        elif isinstance(value, FunctionType) and value is not function:
            lines.append(_standalone(value, used))
        elif callable(value) and value is not function:
            lines.append(f"from {value.__module__} import {value.__name__} as {used}")
    if function.__name__ != "<lambda>":
        return "\n".join([*lines, listings.source(function), f"{name} = {function.__name__}"])
    nodes = ast.walk(ast.parse(Path(inspect.getfile(function)).read_bytes()))
    node = next(n for n in nodes if isinstance(n, ast.Lambda) and n.lineno == code.co_firstlineno)
    return "\n".join([*lines, f"{name} = {ast.unparse(node)}"])
