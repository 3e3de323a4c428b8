# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, entries

lesson = Lesson()


def _steps(rng):
    for n in 1, 2, 4:
        x = (np.abs(entries(rng, n)) + 4) * (-1) ** np.arange(n)
        sizes = {"step": decimal(rng, 0.1, 0.4), "l1": decimal(rng, 1.5, 3)}
        yield {"x": x, "gradient": entries(rng, n), **sizes}
    yield {"x": np.array([0, 0.1, decimal(rng, 3, 6)]), "gradient": np.array([1.0, 1, 2]), **sizes}


def _by_clipping(x, gradient, step, l1):
    z = x - step * gradient
    return z - np.clip(z, -step * l1, step * l1)


@lesson.turn(
    title="The proximal gradient step",
    statement=r"""
    `gradient` is $\nabla f(x)$. Replace the `...` so that the function returns the next iterate of
    ISTA. Use NumPy alone: `np.sign`, `np.abs` and `np.maximum` act on each entry.
    """,
    start={"np.sign(z) * np.maximum(np.abs(z) - step * l1, 0)": "..."},
    hints=[
        r"Lower each magnitude $\lvert z_j\rvert$ by $\gamma\lambda_1$, but not below zero.",
        "Then give each entry the sign that it had in `z`.",
    ],
    derivation=r"""
    The level is $\gamma\lambda_1$, since the step size multiplies the penalty as well as the
    gradient. With the level $\lambda_1$, the method would solve the lasso for the weight
    $\lambda_1/\gamma$.
    """,
    cases=_steps,
    truth=_by_clipping,
    slips={
        "The level of the threshold is step * l1, not l1.": {"step * l1": "l1"},
        "Negative entries must stay negative: multiply by np.sign(z).": {"np.sign(z) * ": ""},
        "Small entries must stop at zero, and yours pass through it.": {
            "np.maximum(np.abs(z) - step * l1, 0)": "(np.abs(z) - step * l1)"
        },
        "np.max gives one number for the whole vector. np.maximum acts on each entry.": {
            "np.maximum(": "np.max("
        },
        "This is hard thresholding. The entries that remain must shrink too.": {
            "np.sign(z) * np.maximum(np.abs(z) - step * l1, 0)": "z * (np.abs(z) > step * l1)"
        },
    },
)
def proximal_step(x, gradient, step, l1):
    """A gradient step on f, followed by the proximal operator of the penalty."""
    z = x - step * gradient
    return np.sign(z) * np.maximum(np.abs(z) - step * l1, 0)


def _five_steps(answer, x, h, step):
    """On f = sum(h x^2)/2, with a small l1 penalty."""
    from types import SimpleNamespace

    oracle = SimpleNamespace(step=step, memory={}, gradient=lambda x: h * x)
    oracle.prox = lambda x, step: x - np.clip(x, -0.1 * step, 0.1 * step)
    for oracle.k in range(5):
        x = np.array(answer(x.copy(), oracle), dtype=float, ndmin=1)
    return x


@lesson.turn(
    title="From ISTA to FISTA",
    statement=r"""
    This *step function* is ISTA. Its `oracle` gives it gradients, the proximal operator and a
    memory that lasts for one run. Change the line that sets `ahead`, so that it becomes FISTA with
    $\beta_k=(k-1)/(k+2)$. Here `ahead` is $u$, and `previous` is $x_{k-1}$. The check takes
    five steps on a small lasso with the curvatures `h`.
    """,
    start={"x + (k - 1) / (k + 2) * (x - previous)": "x"},
    hints=[
        "The last move was `x - previous`.",
        r"""Add $\beta_k$ times that move to `x`. At $k=0$ the move is zero, so $\beta_0$ has no
        effect.""",
    ],
    derivation=r"""
    The gradient is taken at `ahead`, and the step starts there too. The point `ahead` need not be
    sparse, but each iterate comes from the proximal operator and so can have exact zeros.
    """,
    cases=lambda rng: [
        {"x": entries(rng, n) + 9, "h": np.arange(1.0, n + 1), "step": decimal(rng, 0.05, 0.2)}
        for n in (1, 2, 3)
    ],
    drive=_five_steps,
    slips={
        "This is still ISTA: ahead equals x. Add a multiple of x - previous.": {
            "(x - previous)": "(x - x)"
        },
        "You move back towards the previous iterate. The last move is x - previous.": {
            "(x - previous)": "(previous - x)"
        },
        "Multiply the last move by the weight (k - 1) / (k + 2).": {"(k - 1) / (k + 2) * ": ""},
        "Look ahead from x, not from the previous iterate.": {"ahead = x +": "ahead = previous +"},
    },
)
def my_fista(x, oracle):
    """The next iterate."""
    k, step = oracle.k, oracle.step
    previous = oracle.memory.get("previous", x)
    oracle.memory["previous"] = x.copy()
    ahead = x + (k - 1) / (k + 2) * (x - previous)
    return oracle.prox(ahead - step * oracle.gradient(ahead), step)
