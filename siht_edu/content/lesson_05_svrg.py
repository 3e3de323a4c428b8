# mypy: allow-untyped-defs
from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, estimator_calls, two_calls

lesson = Lesson()


@lesson.turn(
    title="SVRG's estimate",
    statement=r"""
    The rows of `g` are the $\nabla f_i(x)$ for the indices in `batch`. Row $i$ of `table` is
    $\nabla f_i(w)$, for every sample. Replace the two `...` to return SVRG's estimate, averaged
    over the batch. The check calls your function twice with one table.
    """,
    start={"(g - table[batch]).mean(axis=0)": "...", "= table.mean(axis=0)": "= ..."},
    hints=[
        "`table[batch]` holds the same samples as `g`, at the snapshot.",
        r"$\nabla f(w)$ is the mean of all rows: use `.mean(axis=0)`.",
    ],
    derivation=r"""
    This is `se.formulas.svrg`. It is SAGA's estimate without the line that stores `g`, so all rows
    stay at one point $w$.
    """,
    cases=estimator_calls,
    drive=two_calls,
    is_compiled=True,
    slips={
        "You store g in the table, which makes this SAGA. Only a new snapshot changes it.": {
            "    return": "    table[batch] = g\n    return"
        },
        "The table cancels, leaving SGD. Subtract the batch's rows, and add the mean of all.": {
            "= table.mean": "= table[batch].mean"
        },
        "The change has the wrong sign: it is at x minus at the snapshot.": {
            "g - table[batch]": "table[batch] - g"
        },
        "This has a row for each sample of the batch. Take the mean of the changes.": {
            ").mean(axis=0)": ")"
        },
        "Take the mean of the batch's changes, not their sum.": {").mean(": ").sum("},
    },
)
def my_svrg(g, table, batch):
    """The estimate of the gradient at x."""
    change = (g - table[batch]).mean(axis=0)
    at_snapshot = table.mean(axis=0)
    return at_snapshot + change


def _targets(rng):
    for L_max in 1.5, 2.0, 4.0, 5.0:
        constants = {"L_max": L_max, "mu": decimal(rng, 0.1, 0.9), "q": decimal(rng, 0.5, 0.9)}
        yield {"step": decimal(rng, 0.01, 0.02), **constants}


def _bisect(step, L_max, mu, q):
    low, high, noise = 0.0, 1e6, 2 * step * L_max
    for _ in range(80):
        m = (low + high) / 2
        low, high = (m, high) if (1 / (mu * step * m) + noise) / (1 - noise) > q else (low, m)
    return high


@lesson.turn(
    title="Tune SVRG by the theorem",
    statement=r"""
    Solve the theorem's formula for $m$. Return the inner length, not rounded, that gives the factor
    `q`. Assume that the step size is small enough for one to exist.
    """,
    start={"1 / (mu * step * (q * (1 - noise) - noise))": "..."},
    hints=[
        r"Multiply both sides by $1-2\gamma L_{\max}$.",
        r"Then $1/(\mu\gamma m)$ equals `q * (1 - noise) - noise`.",
    ],
    derivation=r"""
    The denominator is a parabola in $\gamma$. For $q=1/2$ it is largest at $\gamma=1/(12L_{\max})$,
    where $m=48L_{\max}/\mu$.
    """,
    cases=_targets,
    truth=_bisect,
    slips={
        "The factor has a second term, the floor, which uses up part of q.": {" - noise))": "))"},
        "Both terms are divided by 1 - noise, so q must be multiplied by it.": {
            "q * (1 - noise)": "q"
        },
        "This is 1/m.": {"1 / (mu": "(mu"},
    },
)
def inner_length(step, L_max, mu, q):
    """The m at which the theorem's factor equals q."""
    noise = 2 * step * L_max
    return 1 / (mu * step * (q * (1 - noise) - noise))
