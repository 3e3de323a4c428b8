"""SGD in the plane, with a slider for the step and a choice of schedule."""

import math
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from siht_edu import theory
from siht_edu.labs.controls import Choice, Slider
from siht_edu.labs.entrants import Entrants, Methods, Track, starting_point, tracks
from siht_edu.labs.lab import Lab
from siht_edu.methods import SGD, Constant, InverseSqrt, InverseTime
from siht_edu.plots.plane import check_plane, draw_contours
from siht_edu.plots.style import COLORS, THEORY, method_style
from siht_edu.plots.view import View
from siht_edu.problems import LeastSquares, Problem
from siht_edu.theory.single_draws import rescale_noise
from siht_edu.theory.trajectories import Outputs, expectations, outputs
from siht_edu.validation import Array

RUNS = 20
SCHEDULES = {"constant": Constant, "γ / √(k + 1)": InverseSqrt, "γ / (k + 1)": InverseTime}
STEPS = 1000
_SHOWN = np.unique(np.geomspace(1, STEPS, 110).round().astype(int))
_FAR = 1e30  # off any axes, yet safe to draw


class Paths(NamedTuple):
    """Each curve has an entry for k = 0, ..., STEPS."""

    path: Array  # x_k − x* in the first run
    gaps: Outputs
    exact: Array  # E f(x_k) − f*
    floor: float  # NaN unless the step is constant
    bound: Array  # on the best and the average iterate
    others: list[Track]
    least: float  # f*


def sgd_paths(problem: LeastSquares, x0: ArrayLike, methods: Methods = ()) -> Lab:
    """For least squares in two unknowns. `lab.result` is a Paths.

    The setting `noise` multiplies the residuals at x*. The bound takes for G² the largest exact
    E|g_k|² of the run. Each of `methods` adds its path and the mean error of its last iterate.
    """
    check_plane(problem)
    start, best = starting_point(problem, x0), problem.minimizer()
    limit = theory.stability_limit(problem)
    low, high, first = (float(f"{limit * factor:.1g}") for factor in (1 / 300, 8, 1 / 6))
    entrants = Entrants(methods, first)
    run_all = partial(tracks, x0=start, steps=STEPS, records=STEPS + 1, keep_iterates=True)

    @cache
    def shape(schedule: str) -> Array:
        return np.array(list(map(SCHEDULES[schedule](1.0), range(STEPS + 1))))

    def compute(step: float, noise: float, schedule: str, seed: int) -> Paths:
        noisy, sizes = rescale_noise(problem, noise), step * shape(schedule)
        seeds, steps = range(seed * RUNS, (seed + 1) * RUNS), SCHEDULES[schedule](step)
        field = [SGD(steps), *entrants.at(noisy, step, schedule=steps)]
        sgd, *others = run_all(noisy, field, seeds=seeds)
        paths = np.full((RUNS, STEPS + 1, 2), np.nan)
        for path, run in zip(paths, sgd.runs, strict=True):
            path[: len(run.iterates)] = run.iterates

        exact = expectations(noisy, sizes, start)
        floor = theory.stationary_gap(noisy, step) if schedule == "constant" else math.nan
        bound = np.full(STEPS + 1, np.inf)
        if math.isfinite(G2 := exact.second_moment.max()):
            bound = theory.best_iterate_bound(math.dist(start, best), G2, sizes)
        gaps = outputs(problem, paths, sizes)
        return Paths(paths[0] - best, gaps, exact.gap, floor, bound, others, noisy.value(best))

    return Lab(
        compute,
        partial(PathsView, problem, start, entrants),
        step=Slider(
            "step γ", low, high, first, log=True, limit=limit, limit_label="fixed-step limit"
        ),
        noise=Slider("noise in the targets", 0.0, 2.0, 1.0),
        schedule=Choice("schedule", list(SCHEDULES)),
    ).paced(heavy=entrants.are_slow(RUNS * STEPS))


class PathsView(View):
    description = (
        "One path of SGD on the contours of f, beside the mean error of its last, average and best "
        "iterates, with the exact mean and the bound."
    )

    def __init__(self, problem: Problem, x0: Array, entrants: Entrants) -> None:
        super().__init__(1, 2, height=4.3, width_ratios=[1, 1.45])
        plane, errors = self.axes
        start, gap = x0 - problem.minimizer(), problem.value(x0)
        gap -= problem.value(problem.minimizer())
        star = draw_contours(plane, problem, 1.2 * np.abs(start).max())
        plane.plot(*start, "o", color="black")
        plane.set_title("One run", fontsize=12, pad=9)
        self.path = self.line(plane, **method_style("SGD") | {"linewidth": 1.0})
        self.moving(star).set_zorder(3)

        errors.set(xlabel="step k", ylabel="f − f*", xscale="log", yscale="log")
        errors.set(xlim=(1, STEPS), ylim=(gap * 1e-5, gap * 40))
        errors.set_title("Mean over runs", fontsize=12, pad=9)
        errors.minorticks_off()
        self.last = self.band(errors, label="last iterate", **method_style("SGD"))
        self.exact = self.line(errors, label="last iterate, exact", **THEORY)
        self.average = self.line(errors, label="average iterate", color=COLORS["blue"], lw=2)
        self.floor = self.line(errors, label="exact floor", color="black", linestyle=":", lw=1.4)
        self.best = self.line(errors, label="best iterate", color=COLORS["green"], ls="-.", lw=2)
        self.bound = self.line(errors, label="bound on best and average", color=COLORS["wine"])
        self.bound.set_linestyle((0, (7, 2)))
        self._best = problem.minimizer()
        self.others = [
            (
                self.line(plane, **style | {"linewidth": 0.8, "label": ""}),
                self.curve(errors, **style),
            )
            for style in entrants.styles(self)
        ]
        self.legend(3)

    def draw(self, result: Paths) -> None:
        self.path.set_data(*result.path.T)
        last, best, average = (gaps[:, _SHOWN] for gaps in result.gaps)
        self.last.set_data(_SHOWN, last)
        for line, values in [
            (self.last.median, last.mean(axis=0)),  # the exact curve is a mean, not a median
            (self.best, best.mean(axis=0)),
            (self.average, average.mean(axis=0)),
            (self.exact, result.exact[_SHOWN]),
            (self.bound, result.bound[_SHOWN]),
        ]:
            line.set_data(_SHOWN, np.minimum(values, _FAR))
        for (path, error), track in zip(self.others, result.others, strict=True):
            path.set_data(*(track.runs[0].iterates - self._best).T)
            gaps = track.objective[:, _SHOWN].mean(axis=0) - result.least
            error.set_data(_SHOWN, np.minimum(gaps, _FAR))
        self.floor.set_data([1, STEPS], 2 * [result.floor])
