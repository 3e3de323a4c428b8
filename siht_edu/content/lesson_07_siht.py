# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, entries, hard_threshold, whole

lesson = Lesson()


def _floors(rng):
    for s in 2, 3, 5, 8:
        step, zeta = decimal(rng, 0.05, 0.4), decimal(rng, 0.05, 0.8)
        yield {"step": step, "zeta": zeta, "s": s, "noise": decimal(rng, 0.2, 0.8)}


def _iterated(step, zeta, s, noise):
    error = 0.0
    for _ in range(200):
        error = (1 - 2 * step) ** 2 * error + 4 * step**2 * zeta * s * noise**2
    return error


@lesson.turn(
    title="Find the floor",
    statement=r"""
    At the noise floor, $\mathbb E\|e\|^2$ is the same before and after a step. Solve for that
    value, treating $\approx$ as $=$. In code, $\nu$ is `noise`.
    Your formula is drawn beside long runs of SIHT.
    """,
    start={"step * zeta * s * noise**2 / (1 - step)": "..."},
    hints=[r"Solve $\Delta=(1-2\gamma)^2\Delta+4\gamma^2\zeta s\nu^2$ for $\Delta$."],
    derivation=r"""
    Since $1-(1-2\gamma)^2=4\gamma(1-\gamma)$, the floor is $\gamma\zeta s\nu^2/(1-\gamma)$.
    """,
    cases=_floors,
    truth=_iterated,
    slips={
        "That is the noise of one step. Part of the noise of earlier steps remains.": {
            "/ (1 - step)": "* 4 * step"
        },
        "The factor 1 - 2 * step acts on e, so it enters squared.": {"/ (1 - step)": "* 2"},
        "The noise enters through its variance, noise**2.": {"noise**2": "noise"},
        "The floor is positive: check the sign of the denominator.": {"(1 - step)": "(step - 1)"},
    },
)
def estimated_floor(step, zeta, s, noise):
    """The value of E|e|^2 that a step leaves unchanged."""
    return step * zeta * s * noise**2 / (1 - step)


def _points(rng):
    for n, s in (2, 1), (3, 1), (4, 2), (6, 2):
        x = hard_threshold(entries(rng, n), s)
        yield {"x": x, "gradient": entries(rng, n), "step": decimal(rng, 0.2, 0.8), "s": s}
    yield {"x": np.zeros(3), "gradient": entries(rng, 3), "step": 0.5, "s": 1, "edge": "x is zero"}


def _tangent(x, gradient, step, s):
    z = x - step * gradient
    return (np.sum((z - x) ** 2) - np.sum((z - hard_threshold(z, s)) ** 2)) / step**2


@lesson.turn(
    title="Compute the measure",
    statement=r"""
    `removed` holds the magnitudes of the entries that $H_s$ sets to zero. Fill the three gaps,
    so that the function returns $P(x)^2$.
    """,
    start={"x - step * gradient": "...", "gradient @ gradient": "...", "step**2": "..."},
    hints=[r"$\|z-H_s(z)\|^2$ is the sum of the squares of the removed entries."],
    derivation=r"""
    For $s=n$ nothing is removed, and $P^2$ is the squared gradient.
    """,
    cases=_points,
    truth=_tangent,
    slips={
        "Divide the squared distance by the square of the step.": {"step**2": "step"},
        "The gradient step goes against the gradient.": {"x - step": "x + step"},
        "The first term is the squared norm of the gradient.": {
            "gradient @ gradient": "np.linalg.norm(gradient)"
        },
    },
)
def squared_measure(x, gradient, step, s):
    """P(x)^2."""
    z = x - step * gradient
    removed = np.sort(np.abs(z))[:-s]
    return gradient @ gradient - removed @ removed / step**2


def _schedules(rng):
    first, period = whole(rng, 3, 9), whole(rng, 3, 9)
    for k in 0, period - 1, period, 3 * period + 1, 9 * period:
        yield {"k": k, "first": first, "period": period, "N": whole(rng, 100, 200)}


@lesson.turn(
    title="A batch that doubles",
    statement=r"""
    Return the batch size for step $k=0,1,\dots$ It starts at `first`, doubles after every `period`
    steps, and never exceeds $N$. Your schedule enters the race.
    """,
    start={"min(N, first * 2 ** (k // period))": "..."},
    hints=["`k // period` counts the doublings so far."],
    derivation=r"""
    Each doubling at least halves $\zeta$. A short period reaches $N$ early, and then steps are
    costly. A long period spends many steps at each floor.
    """,
    cases=_schedules,
    truth=lambda k, first, period, N: np.repeat(first << np.arange(10), period).clip(max=N)[k],
    slips={
        "A batch cannot have more than N distinct samples.": {"min(N, ": "min(np.inf, "},
        "The size stays the same within a period: use //.": {"k // period": "k / period"},
        "The size doubles each time, so it needs a power of 2.": {
            "2 ** (k // period)": "(1 + k // period)"
        },
    },
)
def doubling_batch(k, first, period, N):
    """The batch size at step k."""
    return min(N, first * 2 ** (k // period))
