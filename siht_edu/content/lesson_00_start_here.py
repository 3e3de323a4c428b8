# mypy: allow-untyped-defs
from math import comb

import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content import tools
from siht_edu.content.tools import decimal

lesson = Lesson()


def _batches(rng):
    for b in 2, 3, 5, 8:
        yield {"step": decimal(rng, 0.05, 0.45), "b": b}
    yield {"step": decimal(rng, 0.55, 0.8), "b": 16}
    yield {"step": 0.5, "b": 4, "edge": "q is zero"}
    yield {"step": decimal(rng, 0.05, 0.45), "b": 1, "edge": "there is only one draw"}


def _stationary_gap(step, b):
    """Solve for the fixed point of E x², with a sum over how many of the b centres are +1."""
    square = sum(comb(b, ones) * (2 * ones / b - 1) ** 2 for ones in range(b + 1)) / 2**b
    return (2 * step) ** 2 * square / (1 - (1 - 2 * step) ** 2)


@lesson.turn(
    title="The floor of a batch",
    statement=r"""
    Each step now averages $b$ independent draws of the two parabolas. This divides the variance,
    and so the noise term $4\gamma^2$, by $b$. Replace the `...` by the new floor. Then run
    your cell and the next.
    """,
    start={"4 * step**2 / b / (1 - (1 - 2 * step) ** 2)": "..."},
    hints=[r"At the floor $\Delta$, a step changes nothing: $\Delta=q\Delta+\text{noise}$."],
    derivation=r"Divide the noise term by $1-q$. This simplifies to $\gamma/(b(1-\gamma))$.",
    cases=_batches,
    truth=_stationary_gap,
    slips={
        "This is the floor of one draw. Divide the noise term by b.": {" / b": ""},
        "Averaging divides the variance by b, not by its square.": {" / b": " / b**2"},
        "The square root of b divides the standard deviation. The variance is divided by b.": {
            " / b": " / b**0.5"
        },
        "This is the noise of one step. It adds up over the steps: divide by 1 - q.": {
            " / (1 - (1 - 2 * step) ** 2)": ""
        },
    },
)
def floor_of_a_batch(step, b):
    """The limit of the mean gap, with b independent draws in each step."""
    return 4 * step**2 / b / (1 - (1 - 2 * step) ** 2)


def _first_steps(rng):
    for case in tools.replays(rng, ((3, 1, 1, 4), (4, 2, 2, 4), (6, 3, 2, 4))):
        yield {"x": case.pop("x0"), **case}


def _take_a_step(answer, V, y, x, step, batches):
    """Call a step function once, on least squares, with an oracle that draws the given batches."""
    from types import SimpleNamespace

    batches.flags.writeable = False  # as those of the real oracle are
    draws = iter(batches)

    def gradient(x, batch=None):
        rows = np.arange(len(y)) if batch is None else np.atleast_1d(batch)
        return 2 * V[rows].T @ (V[rows] @ x - y[rows]) / len(rows)

    oracle = SimpleNamespace(step=step, k=0, N=len(y), gradient=gradient)
    oracle.sample = lambda: next(draws)
    return answer(x.copy(), oracle)


@lesson.turn(
    title="Enter the race",
    statement=r"""
    Write a step of mini-batch SGD. `oracle.sample()` draws a batch, `oracle.gradient(x, batch)` is
    the mean gradient over it, and the number `oracle.step` is the step size. Return the next
    iterate.
    """,
    hints=[r"Write three lines: draw one batch, compute $g$, and return $x-\gamma g$."],
    derivation="Without its `batch`, `oracle.gradient` gives the full gradient, and this is GD.",
    cases=_first_steps,
    drive=_take_a_step,
    slips={
        "This step goes uphill. Move against the gradient.": {"x - oracle": "x + oracle"},
        "The step size is missing: multiply g by oracle.step.": {"oracle.step * g": "g"},
        "This is GD: g is the full gradient. Pass the batch to oracle.gradient.": {
            "(x, batch)": "(x)"
        },
    },
)
def my_first_step(x, oracle):
    """The next iterate."""
    batch = oracle.sample()
    g = oracle.gradient(x, batch)
    return x - oracle.step * g
