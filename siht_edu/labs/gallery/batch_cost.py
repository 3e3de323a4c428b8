"""What a batch buys in steps, and what it costs in gradients."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from siht_edu import theory
from siht_edu.labs.controls import Slider
from siht_edu.labs.entrants import Entrants, Methods, Track, tracks
from siht_edu.labs.lab import Lab
from siht_edu.methods import SGD
from siht_edu.plots.style import THEORY, method_style
from siht_edu.plots.view import View
from siht_edu.problems import LeastSquares
from siht_edu.validation import Array, Indices

RUNS = 10
EPOCHS = 40


class Descent(NamedTuple):
    steps: Indices
    epochs: Array
    gaps: Array  # f − f*, a row for each run
    exact: Array  # E f − f*
    others: list[Track]  # with f − f* for f


def batch_cost(
    problem: LeastSquares,
    step: float,
    batch_size: int,
    methods: Methods = (),
    x0: ArrayLike | None = None,
) -> Lab:
    """Mini-batch SGD and `methods` against single-sample SGD at `step`. The result is a Descent."""
    limit = cache(partial(theory.stability_limit, problem))
    if step >= limit(1):
        raise ValueError(f"step must be below the stability limit, {limit(1):.3g}")
    best, entrants = problem.value(problem.minimizer()), Entrants(methods, step, batch_size)

    def compute(batch_size: int, step: float, seed: int) -> Descent:
        last, seeds = EPOCHS * problem.N // batch_size, range(seed * RUNS, (seed + 1) * RUNS)
        run_all = partial(tracks, problem, seeds=seeds, x0=x0, records=last + 1)
        (sgd,) = run_all([SGD(step, batch_size)], steps=last)
        others = run_all(entrants.at(problem, step, batch_size), epochs=EPOCHS)
        steps = np.unique(np.geomspace(1, last, 90).round().astype(np.int64))
        exact = theory.expected_gap(problem, step, steps, batch_size, x0=x0)
        gaps = sgd.objective[:, steps] - best
        shown = [
            Track(runs, epochs[steps], taken[steps], objective[:, steps] - best)
            for runs, epochs, taken, objective in others
        ]
        return Descent(steps, steps * batch_size / problem.N, gaps, exact, shown)

    longest = float(f"{2 * limit(problem.N):.1g}")
    return Lab(
        compute,
        partial(CostView, compute(1, step, seed=1), f"one sample, step {step:g}", entrants),
        batch_size=Slider("batch size b", 1, problem.N, batch_size, log=True),
        step=Slider(
            "step γ", step / 5, longest, step, log=True, limit=lambda at: limit(at["batch_size"])
        ),
    ).paced(heavy=entrants.are_slow(RUNS * EPOCHS * problem.N))


class CostView(View):
    """`single` stays as it is; `draw` shows a batch beside it."""

    description = (
        "The error of mini-batch SGD beside that of single-sample SGD, each with its exact mean: "
        "first against steps, then against cost in epochs."
    )

    def __init__(self, single: Descent, label: str, entrants: Entrants) -> None:
        super().__init__(1, 2, sharey=True)
        self.curves = []
        wide = {"linestyle": "-", "linewidth": 3.2}  # shows from under the dashes
        for ax, x in zip(self.axes, (single.steps, single.epochs), strict=True):
            ax.set(xscale="log", yscale="log", xlim=(x[0], x[-1]))
            ax.set_ylim(single.exact.min() / 100, single.exact.max() * 10)
            ax.minorticks_off()
            ax.plot(x, single.gaps.mean(axis=0), label=label, **method_style("SGD") | wide)
            ax.plot(x, single.exact, **THEORY)
            style = method_style("mini-batch SGD") | wide
            band = self.band(ax, label="batch size b, step γ", **style)
            self.curves.append((band, self.line(ax, label="exact mean", **THEORY)))
        self.axes[0].set(xlabel="steps", ylabel="f − f*")
        self.axes[1].set(xlabel="cost in epochs")
        self.axes[0].set_title("Step for step", fontsize=12, pad=9)
        self.axes[1].set_title("At equal cost", fontsize=12, pad=9)
        self.others = [[self.curve(ax, **s) for ax in self.axes] for s in entrants.styles(self)]
        self.legend()

    def draw(self, result: Descent) -> None:
        mean, exact = np.minimum([result.gaps.mean(axis=0), result.exact], 1e30)
        for (band, line), x in zip(self.curves, (result.steps, result.epochs), strict=True):
            band.set_data(x, result.gaps)
            band.median.set_ydata(mean)  # the exact curve is a mean, not a median
            line.set_data(x, exact)
        for lines, track in zip(self.others, result.others, strict=True):
            for line, x in zip(lines, (track.steps, track.epochs), strict=True):
                line.set_data(x[x > 0], np.minimum(track.objective.mean(axis=0), 1e30)[x > 0])
