# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, entries, estimator_calls, two_calls

lesson = Lesson()

_ESTIMATE = "    estimate = (g - table[batch]).mean(axis=0) + table.mean(axis=0)\n"
_STORE = "    table[batch] = g\n"


@lesson.turn(
    title="Turn SAG into SAGA",
    statement=r"""
    Change this SAG code so that it returns SAGA's estimate, and still stores the new
    gradients. For a batch, use the mean of the corrections $g_i-a_i$. The check calls your function
    twice with one table, and compares the two estimates.
    """,
    start={
        _ESTIMATE + _STORE: "    table[batch] = g  # SAG stores first. Should SAGA?\n",
        "return estimate": "return ...",
    },
    hints=[
        "`g - table[batch]` has one correction in each row, until you store `g`.",
        "Add their mean to the mean of the old table. Store afterwards.",
    ],
    derivation=r"""
    Both terms must come from the old table. If you store first, every correction is zero, and the
    method is SAG again. This function is `se.formulas.saga`.
    """,
    cases=estimator_calls,
    drive=two_calls,
    is_compiled=True,
    slips={
        "This is still SAG. Use the old table: once g is stored, every correction is zero.": {
            _ESTIMATE + _STORE: _STORE + _ESTIMATE
        },
        "The first estimate is right, but g is never stored in the table.": {_STORE: ""},
        "Add the mean of the whole table. Without it the estimate is biased.": {
            " + table.mean(axis=0)": ""
        },
        "Add the mean of the whole table, not of the batch's rows. Those cancel, leaving SGD.": {
            "+ table.mean": "+ table[batch].mean"
        },
        "This has a row for each sample of the batch. Take the mean of the corrections.": {
            ").mean(axis=0)": ")"
        },
        "Take the mean of the batch's corrections, not their sum.": {").mean(": ").sum("},
        "Your table's mean already holds the new rows, which biases it. Use the old mean.": {
            _ESTIMATE + _STORE: "    change = (g - table[batch]).mean(axis=0)\n"
            + _STORE
            + "    estimate = change + table.mean(axis=0)\n"
        },
    },
)
def my_saga(g, table, batch):
    """The estimate of the gradient. Row l of g belongs to the sample batch[l]."""
    estimate = (g - table[batch]).mean(axis=0) + table.mean(axis=0)
    table[batch] = g
    return estimate


def _means(rng):
    for N in 2, 3, 5, 10:
        z, u = entries(rng, 2).tolist()
        yield {"z": z, "u": u + 0.25, "step": decimal(rng, 0.05, 0.4), "h": 3.0, "N": N}


def _mean_over_draws(z, u, step, h, N):
    offsets = np.arange(N) - (N - 1) / 2
    g, table = h * z + offsets, u - 2 * offsets
    means = np.where(np.eye(N), g, table).mean(axis=1)
    return np.mean(z - step * means), means.mean()


@lesson.turn(
    title="Predict the swing exactly",
    statement=r"""
    Given $z_k=\mathbb Ex_k$ and $u_k=\mathbb E\bar a_k$, return $z_{k+1}$ and $u_{k+1}$. Use the
    two equations above, with $\nabla f(x)=hx$.
    """,
    start={"(1 - 1 / N) * u + h * z / N": "...", "z - step * new_u": "..."},
    hints=[
        r"The mean of $\nabla f(x_k)$ is $hz_k$.",
        "SAG stores first and moves afterwards. Which mean does the move use?",
    ],
    derivation=r"""
    Both equations are linear, so we may replace $x$ and $\bar a$ by their means. The move uses the
    new $u$.
    """,
    cases=_means,
    truth=_mean_over_draws,
    slips={
        "SAG moves along the table's mean after the refresh: use new_u.": {"* new_u": "* u"},
        "The gradient at z is h * z: the curvature is missing.": {"h * z": "z"},
        "The old row leaves as the new one enters, so u shrinks by 1 - 1/N.": {
            "(1 - 1 / N) * u": "u"
        },
        "The new gradient is one row of N, so it has the weight 1/N.": {"z / N": "z"},
    },
)
def sag_mean_step(z, u, step, h, N):
    """The means of x and of the table, one step later."""
    new_u = (1 - 1 / N) * u + h * z / N
    new_z = z - step * new_u
    return new_z, new_u
