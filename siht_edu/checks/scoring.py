"""The marker's half of a check: compare an outcome with the truth and say what went wrong.

Right on every case earns full marks. Right on every ordinary case earns half, if an edge case
fails or an input was changed. Anything else earns nothing, so neither does a lucky constant.
"""

import copy
import inspect
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from siht_edu.checks.bytecode import GAP, fingerprint
from siht_edu.checks.calling import Outcome, call_answer
from siht_edu.checks.cases import Case, evaluate
from siht_edu.checks.definition import Definition
from siht_edu.checks.listings import assignments, driver, starting_answer, wrong_answers
from siht_edu.checks.result import Result
from siht_edu.checks.values import agree, agree_to_four_digits, as_text, form, has_form_of, numbers

SHARES = {"right": 1.0, "partly right": 0.5}
_NOT_THE_VALUE = "That is not the right value."
_NOT_FINITE = "Your answer is not finite."
_AS_AT_THE_START = "You have changed the code, but it computes the same as the starting code."
STOPPED = {
    "time": "Your code ran out of time and was stopped. Look for a loop that never ends.",
    "memory": "Your code ran out of memory and was stopped. Look for something that keeps growing.",
    "died": "Your code ended the process that ran it, or returned far too much. "
    "In compiled code, look for an index outside its array.",
}


class _WrongCall(NamedTuple):
    """A call that an exercise's `drive` made, whose value is not that of the model answer."""

    number: int
    given: list[str]
    value: Any
    expected: Any


def score(exercise: Definition, cases: Sequence[Case], outcome: Outcome) -> Result:
    status, explanation, evidence = _verdict(exercise, cases, outcome)
    if exercise.start and status != "right" and (advice := _unfinished(exercise, outcome)):
        status, explanation, evidence = "not attempted", advice, ""
    share = SHARES.get(status, 0.0)
    points = exercise.points
    messages = (" ".join(text.split()) for text in exercise.slips)
    slip = max((text for text in messages if text in explanation), key=len, default="")
    return Result(exercise.name, status, share * points, points, explanation, evidence, slip)


def _unfinished(exercise: Definition, outcome: Outcome) -> str:
    """What to do, if the answer's code still has a gap or is the starting code."""
    name, start = exercise.answer_name, fingerprint(starting_answer(exercise))
    if outcome.failure != "blank" and outcome.code != start:
        return ""
    if start == GAP:
        return f"Replace each ... in {name} with your code, run its cell, and check again."
    return (
        f"{name} is still the starting code. "
        "Change it as the task says, run its cell, and check again."
    )


def _verdict(exercise: Definition, cases: Sequence[Case], outcome: Outcome) -> tuple[str, str, str]:
    name, values = exercise.answer_name, outcome.values[: len(cases)]
    if outcome.failure in STOPPED:
        return "stopped", STOPPED[outcome.failure], outcome.line
    if outcome.failure == "blank" and not values:
        return "not attempted", f"Write {name} in its cell above, run that cell, and check.", ""
    if outcome.failure == "not callable":
        return "wrong", f"{name} must be a function: it is tried on many inputs.", ""
    borrowed = [path for path in outcome.used if set(path.split(".")).isdisjoint(exercise.may_use)]
    if borrowed:
        advice = "Here the work is to write it yourself, with NumPy and what the sheet gives you."
        return "wrong", f"Your answer calls the package's own {borrowed[0]}. {advice}", ""

    judged = (_fault(exercise, case, value) for case, value in zip(cases, values, strict=False))
    faults = {k: fault for k, fault in enumerate(judged) if fault}
    first = min(faults, default=len(values))
    if first == len(cases):
        if outcome.changed:
            return "partly right", f"The values are right. {_in_place(outcome)}", ""
        return "right", _praise(exercise, cases), ""

    case = cases[first]
    call = _wrong_call(exercise, case, outcome, first)
    evidence = _evidence(exercise, case, outcome, first, call)
    if call or first in faults:
        status = "wrong"
        fault = call and _fault(exercise, replace(case, expected=call.expected), call.value)
        explanation = _slip(exercise, cases, values, list(faults)) or fault or faults[first]
        if explanation == _NOT_THE_VALUE and not case.edge:
            explanation = _pattern(exercise, _pairs(exercise, cases, outcome, call)) or explanation
        if explanation == _NOT_FINITE:
            explanation += f" {_why_not_finite(case, outcome, first)}"
    else:
        status = "crashed"
        explanation = f"Your code raised {outcome.error or 'NotImplementedError'}"
        given = ["np", "se", *(function.__name__ for function in exercise.given)]
        if any(outcome.error == f"NameError: name '{one}' is not defined" for one in given):
            explanation += ". Run the setup cell, under the introduction, then check again."
        if "for ^" in outcome.error or "bitwise_xor" in outcome.error:
            explanation += " In Python a power is written **, not ^."
        if outcome.error.startswith(("ValueError: math domain", "ValueError: expected a ")):
            explanation += ". Look for a root or a logarithm of a negative number."
    if outcome.changed:
        explanation += f" {_in_place(outcome)}"
    if outcome.outside and not case.edge:
        explanation += (
            f" Your function reads {' and '.join(outcome.outside)} from the notebook, not from its "
            "arguments. The check calls it with other data."
        )
    if case.edge:
        explanation = explanation.removeprefix(_NOT_THE_VALUE).strip()
        explanation = f"Right in general, but not when {case.edge}. {explanation}".strip()
        return "partly right", explanation, evidence
    return status, explanation, evidence


def _agree(exercise: Definition, value: Any, expected: Any) -> bool:
    if exercise.kind == "number":
        return agree_to_four_digits(value, expected)
    return agree(value, expected, 1e-7)  # rounding error


def _fault(exercise: Definition, case: Case, value: Any) -> str | None:
    """Why `value` is no right answer to `case`, or None if it is one."""
    if not exercise.judge and _agree(exercise, value, case.expected):
        return None
    if value is None:
        return "Your function returns None. It must end with return; printing is not enough."
    if exercise.judge and not numbers(value):
        return "Your answer is empty."
    if not exercise.judge and not has_form_of(value, case.expected):
        is_wrapped = isinstance(value, list) and form(value) == "a number"
        yours = f"an array of shape {np.shape(value)}" if is_wrapped else form(value)
        return f"The answer must be {form(case.expected)}, but yours is {yours}."
    if not np.isfinite(numbers(value)).all():
        return _NOT_FINITE
    if not exercise.judge:
        return _NOT_THE_VALUE
    if np.abs(numbers(value)).max() > 1e6:
        return "Keep every number below 10⁶ in size, so that rounding cannot decide the matter."
    try:
        with np.errstate(all="ignore"):
            return exercise.judge(value, *copy.deepcopy(list(case.arguments.values())))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return f"Your answer is {form(value)}, which is not the form that the statement asks for."


def _model_calls(exercise: Definition, case: Case) -> list[Any]:
    """What the model answer returns, each time that the exercise's `drive` calls it."""
    with np.errstate(all="ignore"):
        outcome = call_answer(exercise.model_answer, [case.arguments], driver(exercise))
    return [value for _, value in outcome.calls[0]]


def _wrong_call(exercise: Definition, case: Case, outcome: Outcome, k: int) -> _WrongCall | None:
    """The first call that went wrong on case `k`. The student knows nothing of the `drive`."""
    if not exercise.drive or exercise.judge or k >= len(outcome.calls):
        return None
    both = zip(outcome.calls[k], _model_calls(exercise, case), strict=False)
    for number, ((given, value), expected) in enumerate(both):
        if not _agree(exercise, value, expected):
            return _WrongCall(number, given, value, expected)
    return None


def _why_not_finite(case: Case, outcome: Outcome, k: int) -> str:
    """NumPy's own account, if there is one, and the causes that fit it."""
    is_finite = [np.isfinite(numbers(value)).all() for value in outcome.values[:k]]
    error, _, line = (outcome.accident if all(is_finite) else "").partition("\n")
    kind, _, function = error.partition(" encountered in ")
    if kind == "overflow":
        cause = "a number that is too large"
    elif kind == "divide by zero":
        cause = "a logarithm of zero" if "log" in function else "a division by zero"
    elif "sqrt" in function or "power" in function:
        cause = "a root of a negative number"
    elif "log" in function:
        cause = "a logarithm of a negative number"
    elif "divide" in function:
        cause = "0/0"
    elif "np.nan" in assignments(case.arguments):
        cause = "a NaN that it reads from the input"
    elif np.isinf(numbers(outcome.values[k] if k < len(outcome.values) else [])).any():
        cause = "a division by zero, a logarithm of zero or an overflow"
    else:
        cause = "a root or a logarithm of a negative number, or for 0/0"
    report = f' NumPy reports "{error}"{line and f" in {line}"}' if error else ""
    return f"Look for {cause}.{report}"


def _slip(
    exercise: Definition, cases: Sequence[Case], values: list[Any], failed: list[int]
) -> str | None:
    """The message of the known slip that explains the right values and most of the wrong ones."""
    if not failed:
        return None
    slips = wrong_answers(exercise)
    if exercise.start and fingerprint(start := starting_answer(exercise)) != GAP:
        slips[_AS_AT_THE_START] = start
    passed = [k for k in range(len(values)) if k not in failed and not cases[k].edge]
    failed = [k for k in failed if not cases[k].edge] or failed[:1]

    def explains(slip: Any, k: int) -> bool:
        try:
            return _agree(
                exercise, values[k], evaluate(exercise.as_called(slip), cases[k].arguments)
            )
        except (ArithmeticError, LookupError, TypeError, ValueError):  # a slip may well crash
            return False

    counts = {
        text: sum(explains(slip, k) for k in failed)
        for text, slip in slips.items()
        if all(explains(slip, k) for k in passed)
    }
    best = max(counts, key=counts.__getitem__, default=None)
    return best if best and counts[best] >= 0.7 * len(failed) else None


def _pairs(
    exercise: Definition, cases: Sequence[Case], outcome: Outcome, call: _WrongCall | None
) -> list[tuple[Any, Any]]:
    """The student's value and the right one on each ordinary case: those of `call`, if given."""
    ordinary = [case for case in cases if not case.edge]
    if not call:
        return list(zip(outcome.values, (case.expected for case in ordinary), strict=False))
    pairs = []
    for made, case in zip(outcome.calls, ordinary, strict=False):
        both = zip((value for _, value in made), _model_calls(exercise, case), strict=False)
        pairs += list(both)[call.number : call.number + 1]
    return pairs


def _pattern(exercise: Definition, pairs: list[tuple[Any, Any]]) -> str | None:
    """Slips that any exercise can have: a constant, a wrong factor or order, too few digits."""
    values = [value for value, _ in pairs]
    if not all(has_form_of(value, expected) for value, expected in pairs):
        return None
    if exercise.kind == "number":
        close = agree(*pairs[0], 0.01)
        return (
            "Close, but not to four significant digits. Round only at the end." if close else None
        )
    if len(values) > 2 and all(value == values[0] for value in values):
        return "Your function returns the same value whatever its input."
    if all(isinstance(value, list) and agree(value[::-1], right, 1e-7) for value, right in pairs):
        return "Your values are right, but in the reverse order."
    theirs, ours = (np.array(numbers(list(side))) for side in zip(*pairs, strict=True))
    if len(values) > 2 and theirs.shape == ours.shape and ours.any():
        factor = theirs[np.argmax(np.abs(ours))] / ours[np.argmax(np.abs(ours))]
        if factor and np.isfinite(factor) and np.allclose(theirs, factor * ours):
            return f"Every value of yours is {factor:.6g} times the right one."
    if all(agree(value, expected, 0.01) for value, expected in pairs):
        return "Close, but the check is exact. Do not round, sample or search numerically."
    return None


def _in_place(outcome: Outcome) -> str:
    return (
        f"Your function changes its input {' and '.join(outcome.changed)} in place, "
        "so the caller's data is lost. Work on a copy."
    )


def _praise(exercise: Definition, cases: Sequence[Case]) -> str:
    if exercise.kind == "number":
        return "That is the value."
    edges = ", edge cases included" if cases[-1].edge else ""
    return f"Your answer holds on all {len(cases)} inputs{edges}."


def _evidence(
    exercise: Definition, case: Case, outcome: Outcome, k: int, call: _WrongCall | None
) -> str:
    returned = k < len(outcome.values)
    if exercise.kind == "number":  # showing the right value would answer the exercise
        if not returned:
            return outcome.line
        return f"# The data\n{assignments(case.arguments)}\n\nyours: {as_text(outcome.values[k])}"
    lines = [] if returned or call or not outcome.line else [outcome.line, ""]
    if returned or outcome.printed:  # otherwise the cell failed, and no call was made
        lines.append(f"# The smallest input on which it fails\n{assignments(case.arguments)}")
    if call:
        lines += _about_call(exercise, case, call)
    elif returned and exercise.drive:
        lines.append("\n# What the check computes with your function")
    elif returned:
        lines.append("")
    if call or returned:
        value, expected = (
            (call.value, call.expected) if call else (outcome.values[k], case.expected)
        )
        lines.append(f"yours:    {as_text(value)}")
        lines += [] if exercise.judge else [f"expected: {as_text(expected)}"]
    if any(outcome.printed[k : k + 1]):
        lines.append(f"printed:  {outcome.printed[k]}")
    return "\n".join(lines).strip()


def _about_call(exercise: Definition, case: Case, call: _WrongCall) -> list[str]:
    """Which call it is, and those of its arguments that the case does not show."""
    names = inspect.signature(exercise.model_answer).parameters
    shown = assignments(case.arguments).splitlines()
    given = (f"{name} = {code}" for name, code in zip(names, call.given, strict=False) if code)
    others = [line for line in given if line not in shown]
    if not call.number and not others:
        return [""]
    return [f"\n# Call {call.number + 1} of your function is the first that is wrong", *others]
