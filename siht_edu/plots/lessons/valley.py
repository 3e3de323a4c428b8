"""Paths along a narrow valley."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from siht_edu.methods import Method
from siht_edu.plots.names import plain_label, shortened
from siht_edu.plots.plane import check_plane
from siht_edu.plots.style import method_styles, subplots
from siht_edu.problems import Problem
from siht_edu.runs import solve

DESCRIPTION = "The first steps of each method on the contours of f, with a star at the minimiser."


def plot_valley(
    problem: Problem, x0: ArrayLike, methods: Sequence[Method | None], steps: int = 40
) -> Figure:
    """For a valley along the first of two unknowns, from a start left of x*. A None is left out."""
    check_plane(problem)
    entered, best = [method for method in methods if method is not None], problem.minimizer()
    reach = 1.1 * np.abs(problem.point(x0, "x0") - best).max()
    figure, ax = subplots(height=3.9, description=DESCRIPTION)
    along, across = reach * np.linspace(-1, 0.35, 150), reach * np.linspace(-0.27, 0.27, 100)
    grid = np.stack(np.meshgrid(along, across), axis=-1)
    gap = problem.values(best + grid.reshape(-1, 2)).reshape(grid.shape[:2]) - problem.value(best)
    levels = gap.max() * np.linspace(0.08, 1, 11) ** 2
    ax.contour(along, across, gap, levels=levels, colors="0.8", linewidths=0.8)
    ax.plot(0, 0, "*", color="black", markersize=11, zorder=3)
    names = shortened([method.label or method.family for method in entered])
    for method, name, style in zip(entered, names, method_styles(entered), strict=True):
        run = solve(problem, method, x0=x0, steps=steps, records=steps + 1, keep_iterates=True)
        look = style | {"linewidth": 1.2, "linestyle": "-", "marker": "o", "markersize": 3}
        label = plain_label(name) + ": diverged" * (run.status == "diverged")
        ax.plot(*(run.iterates - best).T, label=label, **look)
    ax.set(xlim=along[[0, -1]], ylim=across[[0, -1]], aspect="equal")
    ax.set(xlabel="x₁ − x₁*", ylabel="x₂ − x₂*")
    ax.grid(False)
    ax.legend(loc="upper right")
    return figure
