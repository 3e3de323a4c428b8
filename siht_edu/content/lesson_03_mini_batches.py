# mypy: allow-untyped-defs
import numpy as np

from siht_edu.checks import Lesson
from siht_edu.content.tools import batch_means, decimal, entries

lesson = Lesson()


def _batches(rng):
    for N, n, b in (3, 1, 2), (3, 2, 1), (4, 2, 2), (5, 2, 3):
        yield {"G": entries(rng, N, n) + np.arange(N)[:, None] / 8, "b": b}
    yield {"G": entries(rng, 3, 2), "b": 3, "edge": "the batch is the whole data set"}


def _in_any_order(answer, G, b):
    means = np.array(answer(G, b))
    if means.ndim != 2 or means.dtype == object:
        return means
    return means[np.lexsort(means.round(9).T[::-1])]


@lesson.turn(
    title="List every batch",
    statement=r"""
    The rows of `G` are the $g_i$. Replace the two `...` to return the mean $g_B$ of every batch of
    $b$ different samples: one row per batch, in any order. NumPy needs `list(batch)` as an index,
    because `combinations` gives tuples.
    """,
    start={"range(len(G))": "...", "G[list(batch)].mean(axis=0)": "..."},
    hints=[
        "`combinations(range(4), 2)` gives every pair of different indices below 4.",
        "`G[list(batch)]` picks the rows of a batch. Average them with `axis=0`.",
    ],
    derivation=r"""
    All $\binom Nb$ rows are equally likely. So their variance is the exact variance of $g_B$.
    """,
    cases=_batches,
    drive=_in_any_order,
    truth=lambda G, b: _in_any_order(batch_means, G, b),
    slips={
        "This is the sum of the batch. Divide by b.": {".mean(": ".sum("},
        "Average over the samples, with axis=0, and not over the coordinates.": {
            "axis=0": "axis=1"
        },
        "Without axis=0, the mean is one number. Each batch needs a vector.": {"axis=0": ""},
        "Your batches can hold a sample twice. Here they are sets of different samples.": {
            "import combinations": "import product",
            "combinations(range(len(G)), b)": "product(range(len(G)), repeat=b)",
        },
    },
)
def all_batch_means(G, b):
    """An array with one row for each batch: the mean of its rows of G."""
    from itertools import combinations

    batches = combinations(range(len(G)), b)
    return np.array([G[list(batch)].mean(axis=0) for batch in batches])


def _orders(rng):
    for N, n in (3, 1), (3, 2), (5, 2):
        order = np.r_[N - 1, rng.integers(N - 1, size=N)]
        G = np.abs(entries(rng, N, n)) * rng.choice([-1, 1], n) + np.arange(N)[:, None] / 8
        G[-1] = -G[:-1].sum(axis=0)  # at x*, the gradients add up to zero
        yield {"G": G, "order": order, "step": decimal(rng, 0.1, 0.9)}


@lesson.turn(
    title="Predict SGD's path",
    statement=r"""
    Start at $x^*$, with $b=1$. If the step size is tiny, the sample gradients hardly change from
    their values at $x^*$, the rows of `G`. Treat them as fixed, and return $x_k-x^*$ after each
    step, one row per step. `order` holds the indices drawn.
    """,
    start={"-step * np.cumsum(G[order], axis=0)": "..."},
    hints=[
        "`G[order]` holds the gradients in the order of their use.",
        "`np.cumsum(..., axis=0)` gives the running sums of the rows.",
    ],
    derivation=r"""
    Each step adds $-\gamma g_i$. The rows of `G` add up to $N\nabla f(x^*)=0$, so a path that uses
    each once returns to its start.
    """,
    cases=_orders,
    truth=lambda G, order, step: -step * np.tri(len(order)) @ G[order],
    slips={
        "SGD moves against the gradient.": {"-step": "step"},
        "These are the single moves. The position is their running sum.": {
            "np.cumsum(G[order], axis=0)": "G[order]"
        },
        "Without axis=0, np.cumsum flattens the array. Add up the rows.": {", axis=0": ""},
        "Each move is the step size times the gradient.": {"-step * ": "-"},
        "This is only the last position. np.cumsum keeps every one.": {"cumsum": "sum"},
    },
)
def frozen_path(G, order, step):
    """The rows x_1 - x*, x_2 - x*, ..., if the gradients never change."""
    return -step * np.cumsum(G[order], axis=0)
