# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, entries

lesson = Lesson()


def _models(rng):
    for n in 2, 2, 3, 4:
        x = entries(rng, n)
        step = decimal(rng, 0.1, 0.9)
        yield {"u": x + entries(rng, n), "x": x, "gradient": entries(rng, n), "step": step}
    yield {"u": x.copy(), "x": x, "gradient": entries(rng, n), "step": step, "edge": "u is x"}


@lesson.turn(
    title="Write the model",
    statement=r"""
    Replace each `...` so that the function returns the number $M(u)$. Before you run the check,
    guess the shape of the contours of $M$ in the plane.
    """,
    start={"gradient @ (u - x)": "...", "np.sum((u - x) ** 2) / (2 * step)": "..."},
    hints=[r"The inner product of two vectors is `a @ b`, and a squared norm is `np.sum(a**2)`."],
    derivation=r"""
    The first term is the change that the gradient predicts. The second grows with the distance
    from $x$, and grows faster when $\gamma$ is small.
    """,
    cases=_models,
    truth=lambda u, x, gradient, step: (
        np.sum((u - x + step * gradient) ** 2) / (2 * step) - step / 2 * np.sum(gradient**2)
    ),
    slips={
        "Divide by the whole of 2 * step: it needs brackets.": {"/ (2 * step)": "/ 2 * step"},
        "The squared distance is divided by 2 * step, not by step.": {"(2 * step)": "step"},
        "The distance must be squared.": {"np.sum((u - x) ** 2)": "np.linalg.norm(u - x)"},
        "The gradient is paired with the move u - x, not with u.": {
            "gradient @ (u - x)": "gradient @ u"
        },
    },
)
def model_change(u, x, gradient, step):
    """M(u): the change from f(x) that the model predicts at u."""
    linear = gradient @ (u - x)
    quadratic = np.sum((u - x) ** 2) / (2 * step)
    return linear + quadratic


def _fits(rng):
    for n, s in (2, 1), (4, 2), (5, 2), (7, 3):
        sizes = rng.choice(np.arange(1, 20) / 2, n, replace=False) * (-1) ** np.arange(n)
        on = rng.permutation(n) < s
        yield {"x": sizes * on, "gradient": sizes * ~on}
    yield {"x": np.array([-3.0, 0, 1, 0]), "gradient": np.array([0, -4.0, 0, 2])}


@lesson.turn(
    title="Count the fixed points",
    statement=r"""
    `x` is the best fit on its support, so `gradient` is zero there. Return the largest $\gamma$
    for which `x` is a fixed point. Your formula then predicts the counts for every step size.
    """,
    start={"np.abs(x[x != 0]).min()": "...", "np.abs(gradient[x == 0]).max()": "..."},
    hints=["`x[x != 0]` holds the entries on the support. Compare magnitudes, with `np.abs`."],
    derivation=r"""
    Solve the second condition for $\gamma$. At $(0,1)$ in section 3, the smallest entry is $1$ and
    the largest slope is $2$, which gives $\gamma\le1/2$.
    """,
    cases=_fits,
    slips={
        "Take the smallest entry on the support only: the others are 0.": {"x[x != 0]": "x"},
        "The first entry to leave the support is the smallest one.": {".min()": ".max()"},
        "Compare the magnitudes of the entries of x.": {"np.abs(x[x != 0])": "x[x != 0]"},
        "A large negative slope counts too: take magnitudes.": {
            "np.abs(gradient[x == 0])": "gradient[x == 0]"
        },
    },
)
def longest_fixed_step(x, gradient):
    """The largest step size at which IHT can stay at x."""
    smallest_entry = np.abs(x[x != 0]).min()
    largest_slope = np.abs(gradient[x == 0]).max()
    return smallest_entry / largest_slope
