# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, entries

lesson = Lesson()


def _gradients(rng):
    for n, level in (1, 0.25), (2, 0.3), (2, 9.0), (3, 0.4), (4, 20.0):
        start = {"x": entries(rng, n), "step": decimal(rng, 0.1, 0.9), "k": n}
        yield {**start, "g": entries(rng, n), "level": level}
    yield {**start, "g": np.zeros(4), "level": 1.0, "edge": "the gradient is zero"}


def _by_cases(x, g, step, k, level=1.0):
    length = np.linalg.norm(g)
    return x - step * (g if length <= level else level * g / length)


@lesson.turn(
    title="Clipping by norm",
    statement=r"""
    This is the plain rule. Change it, so that a $g$ longer than `level` is first
    shortened to that length, with its direction unchanged. A shorter $g$ stays as it is.
    """,
    start={
        "    length = np.sqrt(np.sum(g**2))\n": "",
        " * level / max(length, level)": "",
    },
    hints=[
        "The length of $g$ is `np.sqrt(np.sum(g**2))`.",
        r"Multiply $g$ by a number that is at most 1. Take care not to divide by zero.",
    ],
    derivation=r"""
    The factor is 1 for a short $g$, and `level / length` for a long one. The length needs all the
    entries of $g$, so this rule is compiled for whole vectors.
    """,
    cases=_gradients,
    truth=_by_cases,
    is_compiled=True,
    slips={
        "This is still the plain rule: a long g is not shortened.": {
            "g * level / max(length, level)": "g"
        },
        "You also lengthen a short g. Leave it as it is.": {"max(length, level)": "length"},
        "You clip each entry, which changes the direction. Scale the whole vector.": {
            "g * level / max(length, level)": "np.clip(g, -level, level)"
        },
        "You use the squared length. Take its root.": {"np.sqrt(np.sum(g**2))": "np.sum(g**2)"},
    },
)
def clipped_rule(x, g, step, k, level=1.0):
    """The next x."""
    length = np.sqrt(np.sum(g**2))
    return x - step * g * level / max(length, level)


def _absences(rng):
    for missed in 1, 2, 3, 7, 20:
        step = {"q": decimal(rng, 0.6, 0.95), "d": decimal(rng, 0.1, 0.9)}
        yield {"entry": decimal(rng, 1, 3), **step, "missed": missed}
    yield {"entry": -decimal(rng, 1, 3), "q": 0.98, "d": -decimal(rng, 0.1, 0.9), "missed": 30}
    yield {"entry": decimal(rng, 1, 3), **step, "missed": 0, "edge": "no step was missed"}


def _one_by_one(entry, q, d, missed):
    for _ in range(missed):
        entry = q * entry - d
    return entry


@lesson.turn(
    title="Many steps at once",
    statement=r"""
    An entry has missed some steps of the form `entry = q * entry - d`, with $0<q<1$. Replace the
    `...` by a formula, with no loop, so that the function takes them all.
    """,
    start={"d * (1 - q**missed) / (1 - q)": "..."},
    hints=[r"Two steps subtract $d(1+q)$, and three subtract $d(1+q+q^2)$."],
    derivation=r"""
    Each $d$ is shrunk by all the later steps, so they form a geometric series.
    """,
    cases=_absences,
    truth=_one_by_one,
    slips={
        "Each d is also multiplied by q in every later step.": {
            "(1 - q**missed) / (1 - q)": "missed"
        },
        "Your series has one term too many. One step subtracts just d.": {
            "(1 - q**missed)": "(1 - q ** (missed + 1))"
        },
        "The last d is not multiplied by q.": {"d * (1": "q * d * (1"},
    },
)
def catch_up(entry, q, d, missed):
    """The entry after the steps that it missed."""
    return q**missed * entry - d * (1 - q**missed) / (1 - q)
