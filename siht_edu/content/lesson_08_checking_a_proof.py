# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import decimal, entries, hard_threshold, whole

lesson = Lesson()


def _estimates(rng):
    for count, n in 2 * [(2, 2), (3, 2), (4, 2), (6, 3)]:
        x = hard_threshold(entries(rng, n), 1) / 8
        estimates = entries(rng, count, n) + rng.uniform(0, 0.2, (count, n)).round(2)
        yield {"x": x, "estimates": estimates, "step": decimal(rng, 0.3, 0.9)}


def _kept_error(x, estimates, step):
    kept = [hard_threshold(x - step * g, 1) != 0 for g in estimates]
    return np.mean(np.where(kept, estimates - estimates.mean(axis=0), 0), axis=0)


@lesson.turn(
    title="Measure the selection bias",
    statement=r"""
    The rows of `estimates` are the equally likely values of $g$, and $s=1$. This function returns
    $\mathbb E\delta$, which is zero. Change it so that it returns $\mathbb E\delta_{S^+}$. Your
    function then draws that bias for the four samples.
    """,
    start={
        "        j = np.argmax(np.abs(x - step * g))\n": "",
        "total[j] += delta[j]": "total += delta",
    },
    hints=[
        r"For each `g`, find the index `j` that $H_1$ keeps of `x - step * g`.",
        "Add only `delta[j]`, to `total[j]`.",
    ],
    derivation=r"""
    The index is chosen inside the loop, from the same $g$ whose error is added. With one index
    chosen before the loop, the mean would be zero again.
    """,
    cases=_estimates,
    truth=_kept_error,
    avoid_ties=True,
    slips={
        "The mean is still zero. Add only the entry that is kept, and find it anew for each g.": {
            "step * g)": "step * gradient)"
        },
        "Thresholding keeps the largest magnitude, not the largest value.": {"np.abs(": "("},
        "Thresholding looks at x - step * g, not at g.": {"x - step * g": "g"},
        "Thresholding looks at x - step * g, not at the error.": {"x - step * g": "delta"},
    },
)
def mean_kept_error(x, estimates, step):
    """The mean of the error, with the entries that H_1 does not keep set to zero."""
    gradient, total = estimates.mean(axis=0), np.zeros(len(x))
    for g in estimates:
        delta = g - gradient
        j = np.argmax(np.abs(x - step * g))
        total[j] += delta[j]
    return total / len(estimates)


def _weights(rng):
    for N in 5, 9, 20, 100:
        yield {"N": N, "b": whole(rng, 2, (N - 1) // 2), "rho": decimal(rng, 1.1, 1.9)}
    yield {"N": 100, "b": whole(rng, 2, 9), "rho": decimal(rng, 4, 9)}
    yield {"N": 10, "b": 1, "rho": decimal(rng, 4, 9), "edge": "the batch has one sample"}


def _standardised(N, b, rho):
    heavy = np.arange(N) < b
    return 1 + np.sqrt(rho - 1) * (1 - heavy.mean()) / heavy.std()


@lesson.turn(
    title="Build the worst batch",
    statement=r"""
    For the mean to be $1$, give the other $N-b$ samples the weight $1-\theta b/(N-b)$. Find the
    $\theta>0$ that makes the mean square $\rho$. The figure then shows which batch sizes are safe.
    """,
    start={"np.sqrt((rho - 1) * (N - b) / b)": "..."},
    hints=[r"The weights must have the variance $\rho-1$. Write that variance with $\theta$."],
    derivation=r"""
    The variance is $\frac bN\theta^2+\frac{N-b}N\big(\frac{\theta b}{N-b}\big)^2=\frac
    b{N-b}\theta^2$. So $\theta^2=(\rho-1)(N-b)/b$.
    """,
    cases=_weights,
    truth=_standardised,
    slips={
        "The mean square is rho, so the variance is rho - 1.": {"(rho - 1)": "rho"},
        "That is the square of theta: take its root.": {"np.sqrt(": "("},
        "The other N - b weights add to the variance too.": {"(N - b)": "N"},
    },
)
def heavy_weight(N, b, rho):
    """The weight 1 + theta of the b heavy samples."""
    theta = np.sqrt((rho - 1) * (N - b) / b)
    return 1 + theta
