"""Reads from a function's compiled code whether it is still the starting code.

Compiled code has no comments and no layout, and every function has it, even without a source file.
"""

import dis
import hashlib
from collections.abc import Iterator
from types import CodeType, FunctionType

GAP = "..."
# These depend on the lines that the code is spread over, or on where its modules are imported.
_INCIDENTAL = ("NOP", "EXTENDED_ARG", "PUSH_NULL")
_NAMING = {*dis.haslocal, *dis.hasname, *dis.hasfree}
_JUMPING = {*dis.hasjrel, *dis.hasjabs}


def fingerprint(answer: object) -> str:
    """A text that two functions share if their code is the same; `GAP` if a `...` is left in it."""
    function = getattr(answer, "py_func", answer)
    if not isinstance(function, FunctionType):
        return ""
    if _has_gap(function.__code__):
        return GAP
    defaults = [value for value in function.__defaults__ or () if isinstance(value, int | float)]
    return hashlib.sha256(ascii([*_words(function.__code__), defaults]).encode()).hexdigest()


def _instructions(code: CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname not in _INCIDENTAL]


def _words(code: CodeType) -> Iterator[object]:
    """The parameters, and then the names, constants and operations in the order of their use."""
    yield code.co_varnames[: code.co_argcount]
    steps = _instructions(code)
    for step in steps:
        if isinstance(step.argval, CodeType):
            yield list(_words(step.argval))
        elif step.opcode in _NAMING:  # one instruction may hold two names of the same line
            yield from step.argval if isinstance(step.argval, tuple) else [step.argval]
        elif step.opcode in _JUMPING:
            skipped = (one for one in steps if one.offset < step.argval)
            yield step.opname, sum(one.opcode not in _NAMING for one in skipped)
        elif step.opcode in dis.hasconst:
            constant = code.co_consts[step.arg or 0]
            yield sorted(map(ascii, constant)) if isinstance(constant, frozenset) else [constant]
        else:
            yield step.opname, step.argval


def _has_gap(code: CodeType) -> bool:
    steps = _instructions(code)
    for at, step in enumerate(steps):
        constants = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        if any(value is ... for value in constants) and not _is_index(steps[at + 1 :]):
            return True
    return any(_has_gap(inner) for inner in code.co_consts if isinstance(inner, CodeType))


def _is_index(steps: list[dis.Instruction]) -> bool:
    """Whether these steps use the value on top of the stack as an index, as in `x[..., j]`."""
    height = 0
    for step in steps:
        height += dis.stack_effect(step.opcode, step.arg)
        if step.opname == "BUILD_TUPLE":
            height = max(height, 0)
        elif height < 0:
            return step.opname.endswith("_SUBSCR") or step.argrepr == "[]"
    return False
