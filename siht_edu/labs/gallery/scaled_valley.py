"""Adaptive steps on two features of different sizes, which may also be mixed."""

from functools import partial
from typing import NamedTuple

import numpy as np

from siht_edu.labs.controls import Slider
from siht_edu.labs.entrants import Entrants, Methods, tracks
from siht_edu.labs.lab import Lab
from siht_edu.methods import GD, AdaGrad, Adam
from siht_edu.plots.style import method_style
from siht_edu.plots.view import View
from siht_edu.problems import LeastSquares
from siht_edu.validation import Array

STEPS, STEP, START, REACH = 200, 0.5, (-4.0, 1.5), 5.0


class Valley(NamedTuple):
    V: Array
    paths: list[Array]  # of GD, AdaGrad, Adam and each further method; x* is 0


def scaled_valley(methods: Methods = ()) -> Lab:
    """Exact gradients of (x₁² + scale² x₂²)/2, turned by an angle. `lab.result` is a Valley.

    The start turns with the valley. GD takes its best step, and the others take the slider's.
    """
    entrants = Entrants([AdaGrad(), Adam(), *methods], STEP)

    def compute(scale: float, angle: int, step: float) -> Valley:
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        turn = np.array([[cos, -sin], [sin, cos]])
        V = np.diag([1, scale]) @ turn.T
        problem = LeastSquares(V, np.zeros(2))
        field = [GD(2 / (1 + scale**2)), *entrants.at(problem, step, batch_size=2)]
        found = tracks(problem, field, seeds=1, x0=turn @ START, steps=STEPS, records=STEPS + 1,
                       keep_iterates=True)  # fmt: skip
        return Valley(V, [track.runs[0].iterates for track in found])

    return Lab(
        compute,
        partial(ValleyView, entrants),
        scale=Slider("size of feature 2", 1.0, 100.0, 10.0, log=True),
        angle=Slider("angle in degrees", 0, 90, 0),
        step=Slider("adaptive step γ", 0.01, 5.0, STEP, log=True),
    )


class ValleyView(View):
    description = (
        "The paths of GD, AdaGrad and Adam on the contours of a narrow valley, beside their "
        "distances to the minimiser."
    )

    def __init__(self, entrants: Entrants) -> None:
        super().__init__(1, 2, height=4.1, width_ratios=[1, 1.3])
        plane, errors = self.axes
        plane.set(xlabel="x₁", ylabel="x₂", xlim=(-REACH, REACH), ylim=(-REACH, REACH), aspect=1)
        plane.grid(False)
        errors.set(xlabel="step k", ylabel="‖x − x*‖", yscale="log")
        errors.set(xlim=(0, STEPS), ylim=(1e-6, 30))
        errors.minorticks_off()
        self.contours = self.line(plane, color="0.78", linewidth=0.8)
        styles = [method_style("GD") | {"label": "GD at its best step"}, *entrants.styles(self)]
        self.paths = [
            self.line(plane, **style | {"linewidth": 1.1, "label": ""}) for style in styles
        ]
        self.paths[0].set(linewidth=0.5, alpha=0.45)  # or its zigzag hides the others
        self.errors = [self.curve(errors, **style) for style in styles]
        self.moving(plane.plot(0, 0, "*", color="black", markersize=11)[0])
        self.legend()

    def draw(self, result: Valley) -> None:
        angles = np.append(np.linspace(0, 2 * np.pi, 200), np.nan)  # NaN lifts the pen
        ellipse = np.linalg.inv(result.V) @ [np.cos(angles), np.sin(angles)]
        self.contours.set_data(*np.hstack([size * ellipse for size in 2.0 ** np.arange(7)]))
        for path, error, points in zip(self.paths, self.errors, result.paths, strict=True):
            path.set_data(*points.clip(-1e4, 1e4).T)
            error.set_data(np.arange(len(points)), np.hypot(*points.T).clip(1e-30, 1e30))
