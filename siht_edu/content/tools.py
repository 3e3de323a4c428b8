"""What the sheets share: small readable data, and exact moments by enumeration."""
# mypy: allow-untyped-defs

from itertools import combinations

import numpy as np


def entries(rng, *shape):
    """Non-zero multiples of 1/2, which a student can follow by hand."""
    return rng.integers(1, 9, shape) * rng.choice([-0.5, 0.5], shape)


def all_batches(N, b):
    """Every batch of b distinct samples, one a row."""
    return np.array(list(combinations(range(N), b)))


def batch_means(G, b):
    return G[all_batches(len(G), b)].mean(axis=1)


def variance(outcomes, weights=None):
    """E|v - Ev|^2 of the random vector that takes these values."""
    deviations = outcomes - np.average(outcomes, axis=0, weights=weights)
    return np.average((deviations**2).reshape(len(outcomes), -1).sum(axis=1), weights=weights)


def zeta(N, b):
    return (N - b) / (b * max(N - 1, 1))


def gradients_and_batch_sizes(rng):
    for N, n in (3, 1), (3, 2), (4, 2), (5, 3), (7, 2):
        G = entries(rng, N, n)
        yield from ({"G": G, "b": b} for b in range(1, N))
    yield {"G": G, "b": N, "edge": "the batch is the whole data set"}
    yield {"G": np.tile(G[0], (3, 1)), "b": 2, "edge": "all sample gradients are equal"}
    yield {"G": G[:1], "b": 1, "edge": "there is only one sample"}


def whole(rng, low, high):
    """A Python integer from low to high, both included."""
    return int(rng.integers(low, high + 1))


def decimal(rng, low, high):
    """A number with two decimals."""
    return round(float(rng.uniform(low, high)), 2)


def probabilities(rng, N):
    """Unequal positive probabilities, in twentieths."""
    counts = np.arange(N) % 2 + 1
    return (counts + rng.multinomial(20 - counts.sum(), rng.dirichlet(np.ones(N)))) / 20


def gradients(rng):
    """Sample gradients with a mean well away from zero."""
    for N, n in (2, 1), (3, 2), (4, 3), (6, 2):
        yield {"G": entries(rng, N, n) + 5 * rng.choice([-1, 1], n)}


def gradients_and_tables(rng):
    for case in gradients_and_batch_sizes(rng):
        if "equal" not in case.get("edge", ""):
            yield {**case, "table": entries(rng, *case["G"].shape)}
    G = entries(rng, 3, 2)
    yield {"G": G, "table": G.copy(), "b": 1, "edge": "the table is up to date"}


def estimator_calls(rng):
    """Arguments for an estimator of the form in `formulas`."""
    for N, n, b in (2, 2, 1), (3, 2, 1), (3, 2, 2), (5, 3, 3):
        batch = rng.choice(N, b, replace=False)
        yield {"g": entries(rng, b, n) + 9, "table": entries(rng, N, n), "batch": batch}


def two_calls(answer, g, table, batch):
    """The same call twice. The second estimate shows what the first left in the table."""
    table = table.copy()
    return [np.array(answer(g.copy(), table, batch)) for _ in range(2)]


def least_squares(rng, N, n):
    return {"V": entries(rng, N, n) / 2, "y": entries(rng, N)}


def draw_batches(rng, N, b, count):
    return np.array([rng.choice(N, b, replace=False) for _ in range(count)])


def replays(rng, sizes=((3, 1, 1, 3), (3, 2, 2, 3), (4, 2, 1, 6), (5, 3, 3, 7))):
    """Small least-squares runs on fixed batches; each size is (N, n, b, steps)."""
    for N, n, b, steps in sizes:
        start = {"x0": entries(rng, n), "step": decimal(rng, 0.05, 0.15)}
        yield {**least_squares(rng, N, n), **start, "batches": draw_batches(rng, N, b, steps)}


def sparse_replays(rng):
    """The same from a sparse start, with a sparsity `s`."""
    for case in replays(rng, 2 * [(3, 3, 2, 2), (4, 3, 1, 4), (5, 4, 2, 4), (6, 6, 3, 5)]):
        s = len(case["x0"]) // 2
        yield {**case, "x0": hard_threshold(case["x0"], s) / 8, "s": s}


def without(case, *names):
    return {name: value for name, value in case.items() if name not in names}


def vector(value, n):
    """A student's value as a vector of length n; anything else raises ValueError."""
    return np.array(value, dtype=float).reshape(n)


def differs(value, target):
    return not np.allclose(value, target, rtol=1e-6, atol=1e-9)


# The functions below are handed to students in the first cell of a sheet.


def row_gradients(V, y, x):
    """The gradient of each f_i(x) = (V_i x - y_i)^2, one a row."""
    return 2 * (V @ x - y)[:, None] * V


def batch_gradient(V, y, x, batch):
    """The mean gradient of the f_i whose indices are in `batch`."""
    return 2 * V[batch].T @ (V[batch] @ x - y[batch]) / len(batch)


def hard_threshold(x, s):
    """H_s(x): keep the s entries of largest magnitude. Ties go to the lower index."""
    kept = np.argsort(-np.abs(x), kind="mergesort")[:s]  # this sort keeps the order of ties
    result = np.zeros(len(x))
    result[kept] = x[kept]
    return result


# Exercises about a method may lean on these parts of the package, which are not the method.
BUILDING_BLOCKS = ("hard_threshold", "problems")
