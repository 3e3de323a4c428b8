"""SVRG on least squares, with sliders for the step and the inner length."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from siht_edu import theory
from siht_edu.labs.controls import Choice, Slider
from siht_edu.labs.entrants import Entrants, Methods, starting_point, tracks
from siht_edu.labs.lab import Lab
from siht_edu.methods import SVRG, LooplessSVRG
from siht_edu.plots.style import THEORY, method_style
from siht_edu.plots.view import View
from siht_edu.problems import LeastSquares
from siht_edu.runs import Run, solve
from siht_edu.validation import Array

EPOCHS, RECORDS, STEP = 25, 151, 0.1
SNAPSHOTS = ("random", "last", "loopless")
DECADES = 14


class Teeth(NamedTuple):
    """One run of SVRG. Its curves are inf once it has diverged."""

    epochs: Array
    variance: Array  # 0 while a snapshot is being computed
    variance_bound: Array
    gap: Array  # f - f*
    guarantee: tuple[Array, Array]  # epochs, and a bound on the mean gap there; may be empty
    sgd_floor: float  # at the same step
    others: Array  # for each further method, its own epochs and its f - f*


def sawtooth(problem: LeastSquares, methods: Methods = (), x0: ArrayLike | None = None) -> Lab:
    """`step` is in units of 1/L_max. Loopless SVRG renews with probability 1/`inner_steps`.

    Each of `methods` adds its error.
    """
    N, L_max, best = problem.N, problem.max_smoothness, problem.minimizer()
    epochs, least = np.linspace(0, EPOCHS, RECORDS), problem.value(best)
    start, entrants = starting_point(problem, x0), Entrants(methods, STEP / L_max)

    def compute(step: float, inner_steps: int, snapshot: str, seed: int) -> Teeth:
        step /= L_max
        method = (
            LooplessSVRG(step, probability=1 / inner_steps)
            if snapshot == "loopless"
            else SVRG(step, inner_steps=inner_steps, snapshot=snapshot)
        )
        watch = {"w": theory.current_snapshot}
        run = solve(problem, method, EPOCHS, seed, start, RECORDS, keep_iterates=True, watch=watch)
        W, gap = run.watched["w"], np.maximum(run.objective - least, 0)
        stepping = np.diff(run.record_steps, prepend=0) > 0
        curves = np.full((3, RECORDS), np.inf)
        curves[:, : len(gap)] = (
            stepping * theory.svrg_variances(problem, run.iterates, W),
            4 * L_max * (gap + np.maximum(problem.values(W) - least, 0)),
            gap,
        )
        guarantee = _guarantee(run, gap[0], inner_steps, snapshot)
        floor = theory.stationary_gap(problem, step)
        field = entrants.at(problem, step)
        found = tracks(problem, field, epochs=EPOCHS, seeds=[seed], x0=start, records=RECORDS)
        others = np.array([(track.epochs, track.objective[0] - least) for track in found])
        return Teeth(epochs, curves[0], curves[1], curves[2], guarantee, floor, others)

    first_gap = problem.value(start) - least
    sgd_variance = theory.spread(problem.sample_gradients(best))
    return Lab(
        compute,
        partial(SawtoothView, EPOCHS, sgd_variance, first_gap, entrants),
        step=Slider("step γ × L_max", 0.01, 10.0, STEP, log=True,
                    limit=theory.stability_limit(problem) * L_max,
                    limit_label="SGD's stability limit"),
        inner_steps=Slider("inner length m", max(N // 10, 2), 12 * N, 2 * N, log=True),
        snapshot=Choice("snapshot", SNAPSHOTS),
    ).paced(heavy=entrants.are_slow(EPOCHS * N))  # fmt: skip


def _guarantee(run: Run, first_gap: float, m: int, snapshot: str) -> tuple[Array, Array]:
    """Costs, and what a theorem promises for the mean of f - f* there. Empty if none applies."""
    problem, nothing = run.problem, (np.empty(0), np.empty(0))
    if snapshot == "loopless":
        marks, start = slice(None, None, RECORDS // 5), run.iterates[0]
        k = run.record_steps[marks]
        bound = theory.saga_bound(problem, run.step, k, start, probability=1 / m)
        pair = run.epochs[marks], theory.smoothness(problem) / 2 * bound
        return pair if np.isfinite(bound[0]) else nothing
    factor, cost = theory.svrg_contraction(problem, run.step, m), 1 + 2 * m / problem.N
    loops = np.arange(EPOCHS // cost + 2)
    promised = snapshot == "random" and factor < 1
    return (cost * loops, first_gap * factor**loops) if promised else nothing


class SawtoothView(View):
    description = (
        "The variance of SVRG's estimate along a run, which drops at each snapshot, beside its "
        "error, with SGD's levels and the proved bounds."
    )

    def __init__(
        self, epochs: float, sgd_variance: float, first_gap: float, entrants: Entrants
    ) -> None:
        super().__init__(1, 2)
        left, right = self.axes
        panels = [(left, "variance of the estimate", sgd_variance), (right, "f − f*", first_gap)]
        for ax, label, scale in panels:
            ax.set(xlabel="cost in epochs", ylabel=label, xlim=(0, epochs), yscale="log")
            ax.set_ylim(1e4 * scale / 10**DECADES, 1e4 * scale)
            ax.minorticks_off()
        svrg, sgd = method_style("SVRG"), method_style("SGD")
        self.variance = self.line(left, label="SVRG", **svrg)
        left.axhline(sgd_variance, label="SGD: variance at x*, and floor", **sgd)
        self.variance_bound = self.line(left, label="proved bounds", **THEORY)
        self.floor = self.moving(right.axhline(first_gap, **sgd))
        self.gap = self.band(right, label="SVRG", **svrg)
        self.guarantee = self.line(right, marker="o", markersize=4, **THEORY)
        self.note = self.text(right, 0.99, 0.95, ha="right")
        self.others = entrants.bands(self, right)
        self.legend()

    def draw(self, result: Teeth) -> None:
        below = self.axes[0].get_ylim()[0] / 2
        self.variance.set_data(result.epochs, np.maximum(result.variance, below))
        self.variance_bound.set_data(result.epochs, result.variance_bound)
        self.gap.set_data(result.epochs, result.gap)
        for band, curve in zip(self.others, result.others, strict=True):
            band.set_data(*curve)
        self.floor.set_ydata(2 * [result.sgd_floor])
        self.guarantee.set_data(*result.guarantee)
        self.note.set_text("" if len(result.guarantee[0]) else "no guarantee at these settings")
