"""Momentum with exact gradients: a path, and the rate at every step size and β."""

from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.colors import BoundaryNorm
from numpy.typing import ArrayLike

from siht_edu import theory
from siht_edu.labs.controls import Choice, Settings, Slider
from siht_edu.labs.entrants import Entrants, Methods, Track, starting_point, tracks
from siht_edu.labs.lab import Lab
from siht_edu.methods import GD, Momentum
from siht_edu.plots.plane import check_plane, draw_contours
from siht_edu.plots.style import THEORY, method_style
from siht_edu.plots.view import View
from siht_edu.problems import LeastSquares
from siht_edu.validation import Array

STEPS = 150
METHODS = ("heavy ball", "Nesterov")
_LEVELS = [0, 0.85, 0.88, 0.91, 0.94, 0.96, 0.98, 0.99, 1]


class Descent(NamedTuple):
    step: float
    beta: float
    method: str
    rate: float
    errors: list[Array]  # x_k − x* for the method, for GD at its best step, and for each other


def momentum_plane(problem: LeastSquares, x0: ArrayLike, methods: Methods = ()) -> Lab:
    """For least squares in two unknowns. `lab.result` is a Descent.

    Each of `methods` adds its path. It takes the lab's β if it has one, and all N samples a step.
    """
    check_plane(problem)
    if not isinstance(problem, LeastSquares) or theory.strong_convexity(problem) <= 0:
        raise ValueError("problem must be LeastSquares, with a single minimiser")
    start, best = starting_point(problem, x0), problem.minimizer()
    mu, L = h = theory.strong_convexity(problem), theory.smoothness(problem)
    low, high, first = (float(f"{factor / L:.2g}") for factor in (0.1, 4.2, 1.8))
    entrants = Entrants(methods, first)
    run_all = partial(tracks, problem, seeds=1, x0=start, steps=STEPS, records=STEPS + 1)

    def errors(track: Track) -> Array:
        return track.runs[0].iterates - best

    def compute(step: float, beta: float, method: str) -> Descent:
        nesterov = method == "Nesterov"
        field = [Momentum(step, problem.N, beta, nesterov), GD(2 / (L + mu))]
        for other in entrants.at(problem, step, problem.N):
            field.append(other.replace(beta=beta) if "beta" in other.settings else other)
        rate = float(theory.momentum_rate(h, step, beta, nesterov))
        found = run_all(field, keep_iterates=True)
        return Descent(step, beta, method, rate, [errors(track) for track in found])

    def limit(settings: Settings) -> float:
        beta = settings["beta"]
        return 2 * (1 + beta) / L / (1 + 2 * beta if settings["method"] == "Nesterov" else 1)

    return Lab(
        compute,
        partial(PlaneView, problem, start, h, high, entrants),
        step=Slider("step γ", low, high, first, limit=limit),
        beta=Slider("momentum β", 0.0, 0.99, 0.5),
        method=Choice("method", METHODS),
    )


class PlaneView(View):
    description = (
        "A path of momentum on the contours of f; the plane of step sizes and β, coloured by the "
        "exact rate q; and the distance to the minimiser, beside that of GD at its best step."
    )

    def __init__(
        self, problem: LeastSquares, x0: Array, h: ArrayLike, high: float, entrants: Entrants
    ) -> None:
        super().__init__(1, 3, height=3.7, width_ratios=[1.1, 1.15, 0.9])
        plane, rates, errors = self.axes
        start = x0 - problem.minimizer()
        self.moving(draw_contours(plane, problem, 1.15 * np.abs(start).max())).set_zorder(3)
        plane.set_aspect("auto")

        steps, betas = np.meshgrid(np.linspace(0, high, 240), np.linspace(0, 1, 240))
        self._maps = {
            name: np.ma.masked_greater(theory.momentum_rate(h, steps, betas, name == "Nesterov"), 1)
            for name in METHODS
        }
        self._shown = "heavy ball"
        self.map = rates.imshow(
            self._maps[self._shown], "viridis_r", BoundaryNorm(_LEVELS, 256), aspect="auto",
            origin="lower", extent=(0, high, 0, 1), interpolation="nearest",
        )  # fmt: skip
        self.figure.colorbar(self.map, ax=rates, pad=0.02).ax.set_title("q", fontsize=12)
        rates.set(xlabel="step γ", ylabel="β")
        rates.grid(False)
        rates.text(0.97, 0.04, "diverges", ha="right", transform=rates.transAxes)
        self.point = self.line(rates, marker="o", markersize=9, color="white", mec="black", mew=2)

        self._distance = float(np.linalg.norm(start))
        errors.set(xlabel="step k", ylabel="‖x − x*‖", yscale="log", xlim=(0, STEPS))
        errors.set(ylim=(1e-8 * self._distance, 100 * self._distance))
        errors.minorticks_off()
        own = method_style("Momentum") | {"label": "momentum"}
        self.curves = [
            self.curve(errors, **style)
            for style in (own, method_style("GD") | {"label": "GD at its best step"})
        ]
        others = entrants.styles(self)
        self.curves += [self.curve(errors, **style) for style in others]
        thin = {"linewidth": 1.0, "label": ""}
        self.paths = [self.line(plane, **style | thin) for style in (own, *others)]
        self.power = self.line(errors, label="qᵏ × first distance", **THEORY)
        self.note = self.text(errors, 0.3)
        self.legend()

    def draw(self, result: Descent) -> None:
        if result.method != self._shown:
            self._shown = result.method
            self.map.set_data(self._maps[result.method])
        self.point.set_data([result.step], [result.beta])
        for line, errors in zip(self.paths, [result.errors[0], *result.errors[2:]], strict=True):
            line.set_data(*errors.clip(-1e4 * self._distance, 1e4 * self._distance).T)
        for line, errors in zip(self.curves, result.errors, strict=True):
            line.set_data(np.arange(len(errors)), np.hypot(*errors.T).clip(1e-30, 1e30))
        k = np.arange(STEPS + 1)
        self.power.set_data(k, (self._distance * result.rate**k).clip(1e-30, 1e30))
        self.note.set_text(f"q = {result.rate:.3f}")
