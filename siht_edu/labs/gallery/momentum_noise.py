"""The heavy ball with sampled gradients: its noise floor and its stability limit."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from siht_edu import formulas
from siht_edu.labs.controls import Slider
from siht_edu.labs.lab import Lab
from siht_edu.plots.style import COLORS, THEORY, method_style
from siht_edu.plots.view import View
from siht_edu.theory import NoisyHeavyBall
from siht_edu.validation import Array, real_number

RUNS, STEPS = 300, 500
_FAR = 1e30  # off any axes, yet safe to draw


class Floors(NamedTuple):
    """Rows are for the heavy ball, SGD with the step γ, and SGD with the step γ/(1 − β)."""

    step: float
    ball: NoisyHeavyBall
    measured: Array  # the mean over runs of (x_k − x*)²
    exact: Array


def momentum_noise(h: ArrayLike, c: ArrayLike, x0: float) -> Lab:
    """One sample a step on the parabolas f_i = h_i (x - c_i)²/2. `lab.result` is a Floors."""
    plain, x0 = NoisyHeavyBall(h, c, 0.0), real_number("x0", x0, -np.inf)
    low, high, first = (float(f"{factor / plain.h.mean():.1g}") for factor in (0.001, 4, 0.01))
    if np.ptp(plain.c[plain.h > 0]) == 0:
        raise ValueError("the centres c must differ, or there is no noise floor to show")

    def compute(step: float, beta: float, seed: int) -> Floors:
        ball, steps = NoisyHeavyBall(h, c, beta), [step, step, step / (1 - beta)]
        draws = np.random.default_rng(seed).integers(len(ball.h), size=(STEPS, RUNS))
        sizes, betas = np.c_[steps], np.c_[[beta, 0, 0]]
        x, velocity = np.full((3, RUNS), x0), np.zeros((3, RUNS))  # every run at once
        path = [x]
        with np.errstate(over="ignore", invalid="ignore"):
            for k, (curvature, centre) in enumerate(zip(ball.h[draws], ball.c[draws], strict=True)):
                g = curvature * (x - centre)
                x, velocity = formulas.heavy_ball(x, g, sizes, k, velocity, betas)
                path.append(x)
            measured = np.fmin(np.mean((np.array(path) - ball.minimizer) ** 2, axis=2), np.inf)
        pairs = zip([ball, plain, plain], steps, strict=True)
        exact = [each.mean_squared_errors(size, x0, STEPS) for each, size in pairs]
        return Floors(step, ball, measured.T, np.array(exact))

    return Lab(
        compute,
        partial(FloorsView, plain, x0, low, high),
        step=Slider("step γ", low, high, first, log=True,
                    limit=lambda settings: NoisyHeavyBall(h, c, settings["beta"]).stability_limit),
        beta=Slider("momentum β", 0.0, 0.99, 0.9),
    )  # fmt: skip


class FloorsView(View):
    description = (
        "The mean squared error of the heavy ball and of SGD at two step sizes, with the exact "
        "means, beside the exact noise floors of both methods against the step size."
    )

    def __init__(self, plain: NoisyHeavyBall, x0: float, low: float, high: float) -> None:
        super().__init__(1, 2, width_ratios=[3, 2], sharey=True)
        left, right = self.axes
        scale = max((x0 - plain.minimizer) ** 2, plain.floor(plain.stability_limit / 2))
        left.set(xlabel="step k", ylabel="mean of (x − x*)²", yscale="log", xlim=(0, STEPS))
        left.set(ylim=(plain.floor(low) / 2, 40 * scale))
        right.set(xlabel="step γ", xscale="log", xlim=(low, high))
        right.set_title("Exact floor", fontsize=12)
        left.minorticks_off()
        right.minorticks_off()
        ball, sgd = method_style("Momentum"), method_style("SGD")
        self.measured = [
            self.curve(left, label="heavy ball", **ball | {"linewidth": 3.5}),
            self.curve(left, label="SGD, step γ", **sgd),
            self.curve(left, label="SGD, step γ/(1 − β)", **sgd | {"color": COLORS["pink"]}),
        ]
        self.exact = [self.line(left, label="exact", **THEORY | {"linewidth": 1}) for _ in range(3)]
        right.plot(*self._floors(plain), **sgd)
        self.floors = self.line(right, **ball)
        self.point = self.line(right, marker="o", markersize=8, color=ball["color"])
        self.note = self.text(right)
        self.legend()

    def _floors(self, ball: NoisyHeavyBall) -> tuple[Array, Array]:
        steps = ball.stability_limit / (1 + np.geomspace(1e4, 1e-6, 80))  # dense near the limit
        return steps, np.array([ball.floor(step) for step in steps])

    def draw(self, result: Floors) -> None:
        curves = [*result.measured, *result.exact]
        for line, values in zip(self.measured + self.exact, curves, strict=True):
            line.set_data(np.arange(STEPS + 1), np.minimum(values, _FAR))
        self.floors.set_data(*self._floors(result.ball))
        floor = result.ball.floor(result.step)
        self.point.set_data([result.step], [min(floor, _FAR)])
        self.note.set_text(f"floor {floor:.3g}" if np.isfinite(floor) else "no floor: unstable")
