# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, entries

lesson = Lesson()


def _splits(rng):
    for N, n, held in (4, 1, 1), (6, 2, 2), (9, 3, 3):
        V = entries(rng, N, n) / 4
        rows = rng.permutation(N)
        V[rows[-n:]] += 4 * np.eye(n)  # the training rows have full rank
        yield {"V": V, "y": entries(rng, N), "seen": rows[held:], "held": rows[:held]}


def _by_normal_equations(V, y, seen, held):
    x = np.linalg.solve(V[seen].T @ V[seen], V[seen].T @ y[seen])
    return np.sum((V @ x - y)[held] ** 2) / len(held)


@lesson.turn(
    title="Find the leak",
    statement=r"""
    `seen` lists the training rows, and `held` the held-out rows. This function runs, but its error
    is too low. Correct it.
    """,
    start={"lstsq(V[seen], y[seen])": "lstsq(V, y)"},
    hints=["Which rows does the fit read?"],
    derivation="The held-out rows must play no part in the fit.",
    cases=_splits,
    truth=_by_normal_equations,
    slips={
        "The fit still reads the held-out rows. Fit only the rows in seen.": {
            "V[seen], y[seen]": "V[:], y[:]"
        },
        "This is the training error. Measure on the held-out rows.": {
            "V[held] @ x - y[held]": "V[seen] @ x - y[seen]"
        },
        "You fit the held-out rows. Fit the rows in seen.": {
            "V[seen], y[seen]": "V[held], y[held]"
        },
        "You measure on all the rows. Use only those in held.": {
            "V[held] @ x - y[held]": "V @ x - y"
        },
    },
)
def held_out_error(V, y, seen, held):
    """The mean squared error of least squares on rows that it has not seen."""
    x = np.linalg.lstsq(V[seen], y[seen])[0]
    return np.mean((V[held] @ x - y[held]) ** 2)


def _directions(rng):
    for n in 1, 2, 3:
        yield {"x": np.abs(entries(rng, n)), "d": entries(rng, n), "t": decimal(rng, 0.1, 0.4)}


def _on_a_cubic(answer, x, d, t):
    return answer(lambda point: np.sum(point**3), x, d, t)


@lesson.turn(
    title="Test a gradient",
    statement=r"""
    Return the slope of the function `f` along `d` at `x`, estimated from its values at $x+td$ and
    $x-td$. It should be close to $\langle\nabla f(x),d\rangle$.
    """,
    start={"(f(x + t * d) - f(x - t * d)) / (2 * t)": "..."},
    hints=["Divide the change in $f$ by the change in $t$."],
    derivation=r"""
    The terms in $t^2$ cancel in the difference, so the slope has an error of order $t^2$.
    """,
    cases=_directions,
    drive=_on_a_cubic,
    slips={
        "From -t to t is a distance of 2t.": {"(2 * t)": "t"},
        "Python reads / 2 * t as (... / 2) * t. Put 2 * t in brackets.": {"(2 * t)": "2 * t"},
        "A difference on one side is less accurate. Use both sides of x.": {
            "f(x - t * d)) / (2 * t)": "f(x)) / t"
        },
    },
)
def central_difference(f, x, d, t):
    """An estimate of the slope of f at x, along d."""
    return (f(x + t * d) - f(x - t * d)) / (2 * t)
