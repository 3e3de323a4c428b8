"""The lasso's regularisation path, beside the best subset of the same size."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from siht_edu.labs.controls import Slider
from siht_edu.labs.lab import Lab
from siht_edu.plots.names import shortened
from siht_edu.plots.style import COLORS
from siht_edu.plots.view import View
from siht_edu.problems import LeastSquares, best_subset
from siht_edu.validation import Array

MOST_FEATURES = 16


class Fits(NamedTuple):
    l1: float
    lasso: Array
    best: Array  # with as many features as the lasso has
    losses: tuple[float, float, float]  # f of the lasso, of a refit on its support, and of the best


def lasso_path(V: ArrayLike, y: ArrayLike, names: Sequence[str] | None = None) -> Lab:
    """The minimiser for each `l1`. There is no intercept, so centre V and y first."""
    squares = LeastSquares(V, y)
    n, zero = squares.n, np.zeros(squares.n)
    labels = [f"x{j}" for j in range(n)] if names is None else list(names)
    if n > MOST_FEATURES:
        raise ValueError(
            f"the lab tries every subset, so V may have {MOST_FEATURES} columns, not {n}"
        )
    if len(labels) != n:
        raise ValueError(f"names must have one entry for each of the {n} columns")
    if not (largest := float(np.abs(squares.gradient(zero)).max())):
        raise ValueError("y is orthogonal to every column of V, so the whole path is 0")

    def lasso(l1: float) -> Array:
        return LeastSquares(squares.V, squares.y, l1=l1).minimizer()

    @cache
    def best(size: int) -> Array:
        return best_subset(squares, size) if size else zero

    def compute(l1: float) -> Fits:
        x = lasso(l1)
        kept = np.flatnonzero(x)
        loss = refit = squares.value(x)
        if len(kept):
            small = LeastSquares(squares.V[:, kept], squares.y)
            refit = small.value(small.minimizer())
        return Fits(l1, x, best(len(kept)), (loss, refit, squares.value(best(len(kept)))))

    low, high, start = (float(f"{largest * share:.1g}") for share in (5e-4, 2, 0.2))
    weights = np.geomspace(low, high, 120)
    path = np.array([lasso(l1) for l1 in weights])
    reach = 1.1 * max(np.abs(path).max(), *(np.abs(best(s)).max() for s in range(n + 1)))
    slider = Slider(
        "weight λ₁", low, high, start, log=True, limit=largest, limit_label="x* = 0 from"
    )
    return Lab(compute, partial(PathView, weights, path, labels, reach), l1=slider)


class PathView(View):
    description = (
        "The lasso's coefficients against the weight of the penalty, beside its coefficients at "
        "the current weight and those of the best subset with as many features."
    )

    def __init__(self, weights: Array, path: Array, names: list[str], reach: float) -> None:
        names = shortened(names, 14)
        longest = max(map(len, names))
        upright = longest * len(names) > 40  # side by side, the names would overlap
        super().__init__(1, 2, height=4.2 + upright * 0.09 * longest, sharey=True)
        left, right = self.axes
        left.set(xscale="log", xlabel="weight λ₁", ylabel="coefficient", ylim=(-reach, reach))
        left.set_xlim(weights[0] / max(2.5, 1.35**longest), weights[-1])  # room for the names
        left.plot(weights, path, color=COLORS["blue"], linewidth=1.3)
        height = -np.inf
        for j in np.argsort(path[0]):  # from the bottom, so that no two names overlap
            height = max(path[0, j], height + reach / 13)
            left.text(weights[0] / 1.1, height, names[j], ha="right", va="center", parse_math=False)
        self.marker = self.moving(left.axvline(weights[0], color="0.4", linewidth=5, alpha=0.3))
        right.set_xticks(range(len(names)), names, parse_math=False, rotation=90 * upright)
        right.set(xlabel="feature", xlim=(-0.6, len(names) - 0.4))
        right.axhline(0, color="0.5", linewidth=0.8)
        bars = {"linewidth": 8, "solid_capstyle": "butt"}
        self.lasso = self.line(right, label="lasso", color=COLORS["blue"], **bars)
        self.best = self.line(right, label="best subset", color=COLORS["orange"], **bars)
        self.note = self.text(right, 0.02, 0.02, va="bottom", fontsize=10)
        self.legend()

    def draw(self, result: Fits) -> None:
        self.marker.set_xdata(2 * [result.l1])
        for line, x, shift in (self.lasso, result.lasso, -0.17), (self.best, result.best, 0.17):
            line.set_data(np.arange(len(x)).repeat(3) + shift, np.outer(x, [0, 1, np.nan]).ravel())
        text = "features: {}\nf of lasso: {:.4f}\nrefitted: {:.4f}\nbest subset: {:.4f}"
        self.note.set_text(text.format(np.count_nonzero(result.lasso), *result.losses))
