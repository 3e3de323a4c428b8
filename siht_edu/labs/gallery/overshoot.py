"""The first epochs of SAG and SAGA on N parabolas."""

from functools import partial
from typing import NamedTuple

import numpy as np

from siht_edu import theory
from siht_edu.labs.controls import Slider
from siht_edu.labs.entrants import Entrants, Methods, tracks
from siht_edu.labs.lab import Lab
from siht_edu.methods import SAG, SAGA
from siht_edu.plots.lessons.table_starts import TABLE_STYLES
from siht_edu.plots.style import THEORY
from siht_edu.plots.view import View
from siht_edu.problems import LeastSquares
from siht_edu.runs import solve
from siht_edu.validation import Array, real_number

TABLES = ("gradients", "zeros")
EPOCHS, STEP = 5, 0.03
_MARKERS = (("o", 15), ("s", 9), ("D", 4))  # nested, since they can coincide


class Swings(NamedTuple):
    """Paths from x0 to the minimiser 0, for SAG with either table and for SAGA."""

    stiffness: float  # K = γhN
    epochs: Array
    paths: Array
    means: Array  # the exact E x of the first two
    others: Array  # the path of each further method


def overshoot(methods: Methods = (), x0: float = 1.0) -> Lab:
    """f_i = (x - c_i)², with the c_i spread evenly over [-1, 1], from `x0`. `methods` join in."""
    x0 = real_number("x0", np.asarray(x0).item() if np.size(x0) == 1 else x0, -np.inf)
    if x0 == 0:
        raise ValueError("x0 must differ from the minimiser 0, as its distance sets the scale")
    entrants = Entrants(methods, STEP)

    def compute(step: float, N: int, seed: int) -> Swings:
        problem = LeastSquares(np.ones((N, 1)), np.linspace(-1, 1, N))
        steps = EPOCHS * N
        records = min(steps, 250) + 1
        runs = [
            solve(problem, method, seed=seed, x0=[x0], steps=steps, records=records,
                  keep_iterates=True)
            for method in [*(SAG(step, table=table) for table in TABLES), SAGA(step)]
        ]  # fmt: skip
        k = runs[0].record_steps
        means = [theory.sag_mean_iterates(problem, step, k, [x0], table)[:, 0] for table in TABLES]
        paths = [run.iterates[:, 0] for run in runs]
        field = entrants.at(problem, step)
        found = tracks(
            problem, field, seeds=[seed], x0=[x0], steps=steps, records=records, keep_iterates=True
        )
        others = np.reshape([t.along(lambda run: run.iterates[:, 0]) for t in found], (-1, len(k)))
        return Swings(2 * step * N, k / N, np.array(paths), np.array(means), others)

    return Lab(
        compute,
        partial(OvershootView, x0, entrants),
        step=Slider("step γ", 0.002, 0.1, STEP, log=True, limit=1 / 32,
                    limit_label="1/(16 L_max) ="),
        N=Slider("samples N", 2, 3000, 1000, log=True),
    ).paced(heavy=entrants.are_slow(EPOCHS * 1000))  # fmt: skip


class OvershootView(View):
    description = (
        "The paths of SAG, with a full and with a zero table, and of SAGA towards the minimiser 0, "
        "beside the worst error of each against the stiffness K."
    )

    def __init__(self, x0: float, entrants: Entrants) -> None:
        super().__init__(1, 2, width_ratios=[3, 2])
        left, right = self.axes
        left.set(xlabel="steps / N", ylabel="x", xlim=(0, EPOCHS), ylim=(-8 * abs(x0), 8 * abs(x0)))
        left.axhspan(-1, 1, color="0.5", alpha=0.13, linewidth=0)
        right.set(xlabel="stiffness K = γhN", ylabel="worst error / first error")
        right.set(xscale="log", yscale="log", xlim=(5e-3, 1e3), ylim=(0.5, 1e3))
        right.minorticks_off()
        self.paths = [self.curve(left, label=name, **style) for name, style in TABLE_STYLES.items()]
        thin = {**THEORY, "linewidth": 1.0}
        self.means = [self.line(left, label="exact mean", **thin) for _ in range(2)]
        stiffness = np.geomspace(5e-3, 1e3)
        right.plot(stiffness, 1 + stiffness, ":", color="black", label="1 + K")
        self.peaks = [
            self.line(right, color=style["color"], marker=marker, markersize=size, linestyle="")
            for style, (marker, size) in zip(TABLE_STYLES.values(), _MARKERS, strict=True)
        ]
        self.note = self.text(right, 0.05)
        self.others = [self.curve(left, **style) for style in entrants.styles(self)]
        self.legend(columns=5)

    def draw(self, result: Swings) -> None:
        paths = [*result.paths, *result.means, *result.others]
        for line, path in zip(self.paths + self.means + self.others, paths, strict=True):
            line.set_data(result.epochs, path)
        for marker, path in zip(self.peaks, result.paths, strict=True):
            marker.set_data([result.stiffness], [np.max(path**2) / path[0] ** 2])
        self.note.set_text(f"K = {result.stiffness:.3g}")
