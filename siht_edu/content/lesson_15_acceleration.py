# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, entries

lesson = Lesson()


@lesson.turn(
    title="Choose the probabilities and the step size",
    statement=r"""
    `constants` holds the $L_i$. This function gives uniform draws and their step size. Change both
    lines, so that it returns the $p_i$ of (2) and the step size $1/(2L_p)$.
    """,
    start={
        "1 / (2 * N) + constants / (2 * constants.sum())": "np.full(N, 1 / N)",
        "2 * np.max(constants / (N * p))": "3 * np.max(constants)",
    },
    hints=[
        r"$N\bar L$ is `constants.sum()`. Check that your $p_i$ add up to 1.",
        r"$L_p$ is the largest of the numbers $L_i/(Np_i)$.",
    ],
    derivation=r"""
    Since $Np_i\ge L_i/(2\bar L)$, the step size is at least $1/(4\bar L)$. The gain comes from this
    longer step. With the new probabilities and the old step size, the mean move would be the same
    as before.
    """,
    cases=lambda rng: [
        {"constants": np.r_[np.abs(entries(rng, N - 1)), decimal(rng, 10, 30)]} for N in (2, 3, 6)
    ],
    slips={
        "These are still uniform draws and their step size. Use the p_i of (2).": {
            "1 / (2 * N) + constants / (2 * constants.sum())": "np.ones(N) / N",
            "2 * np.max(constants / (N * p))": "3 * np.max(constants)",
        },
        "These p_i are proportional to L_i. Mix them half and half with the uniform ones.": {
            "1 / (2 * N) + constants / (2 * constants.sum())": "constants / constants.sum()"
        },
        "The p_i must add up to 1: divide by the sum of the L_i, not by their mean.": {
            "constants.sum()": "constants.mean()"
        },
        "The step size is still that of uniform draws. Use the largest L_i / (N p_i).": {
            "2 * np.max(constants / (N * p))": "3 * np.max(constants)"
        },
        "The step size asked for is 1 / (2 L_p). Change the 3 as well.": {
            "2 * np.max": "3 * np.max"
        },
        "With the mixture, L_p is above the mean of the L_i. Take the largest L_i / (N p_i).": {
            "np.max(constants / (N * p))": "constants.mean()"
        },
        "The weight of sample i is 1 / (N p_i): the factor N is missing.": {"(N * p)": "p"},
    },
)
def importance_plan(constants):
    """The pair (probabilities, step size)."""
    N = len(constants)
    p = 1 / (2 * N) + constants / (2 * constants.sum())
    step = 1 / (2 * np.max(constants / (N * p)))
    return p, step


def _dual_steps(rng):
    for n in 1, 2, 3:
        point = {"x": entries(rng, n), "alpha": decimal(rng, 0.5, 3), "row": entries(rng, n)}
        yield {**point, "target": decimal(rng, 50, 60), "l2": decimal(rng, 0.1, 0.9), "N": n + 2}


@lesson.turn(
    title="A step of SDCA",
    statement=r"""
    The drawn sample has the features `row`, the target `target` and the dual variable `alpha`.
    Replace each `...`, so that the function returns the new $x$ and the new $\alpha_i$ of (5), for
    least squares.
    """,
    start={
        "(slope - alpha) / (1 + 2 * (row @ row) / (l2 * N))": "...",
        "x - change * row / (l2 * N)": "...",
    },
    hints=[
        r"`change` is the $d$ of (5), and $\lVert V_i\rVert^2$ is `row @ row`.",
        r"By (3), raising $\alpha_i$ by $d$ moves $x$ by $-dV_i^\top/(\lambda_2N)$.",
    ],
    derivation=r"""
    After this step, $\alpha_i$ equals the slope at the *new* $x$. So the term of sample $i$ in the
    duality gap is zero, until other samples move $x$ again.
    """,
    cases=_dual_steps,
    slips={
        "x moves against the row: there is a minus sign in (3).": {"x - change": "x + change"},
        "x already holds the old alpha. Move it by the change alone.": {
            "x - change": "x - (alpha + change)"
        },
        "The loss has the curvature 2, so the denominator has a factor 2.": {
            "2 * (row @ row)": "(row @ row)"
        },
        "Put l2 * N in brackets: both factors divide the squared length of the row.": {
            "(row @ row) / (l2 * N)": "(row @ row) / l2 * N"
        },
        "The denominator has the squared norm of the row, which is row @ row.": {
            "(row @ row)": "np.linalg.norm(row)"
        },
        "Divide the move of x by l2 * N, as in (3).": {"change * row / (l2 * N)": "change * row"},
    },
)
def dual_step(x, alpha, row, target, l2, N):
    """The pair (new x, new alpha)."""
    slope = 2 * (row @ x - target)
    change = (slope - alpha) / (1 + 2 * (row @ row) / (l2 * N))
    new_x = x - change * row / (l2 * N)
    return new_x, alpha + change
