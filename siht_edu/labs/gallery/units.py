"""Record one feature in another unit, and solve the same problem again."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from siht_edu import theory
from siht_edu.labs.controls import Choice, Slider
from siht_edu.labs.entrants import Entrants, Methods, is_long
from siht_edu.labs.lab import Lab
from siht_edu.methods import GD, IHT, SAGA, SGD
from siht_edu.plots.coefficients import NamedBars
from siht_edu.plots.style import COLORS, THEORY, method_style
from siht_edu.plots.view import View
from siht_edu.problems import LeastSquares
from siht_edu.runs import Race, compare, solve
from siht_edu.validation import Array

EPOCHS, SEEDS = 30, 3
LOWEST = 1e-12  # smaller errors are drawn at this level


class Units(NamedTuple):
    race: Race
    best: float  # f*, which no change of units alters
    condition: float
    bound: Array  # on GD's f - f* after 0, 1, 2, ... steps
    feature: int  # the one that was rescaled
    chosen: Array  # IHT's coefficients, in the units that the data came in


def units(
    V: Array,
    y: Array,
    names: Sequence[str],
    sparsity: int,
    methods: Methods = (),
    x0: ArrayLike | None = None,
) -> Lab:
    """Least squares on standardized V and y, with one column multiplied by a factor.

    GD and IHT take the step 1/L, and SGD and SAGA 1/(3 L_max), of the rescaled problem. Any
    `methods` join the race as they are. It starts from `x0`, which is in the original units.
    """
    original = LeastSquares(V, y, names=names)
    best = original.value(original.minimizer())
    origin = original.start() if x0 is None else original.point(x0, "x0")
    start, entrants = original.value(origin) - best, Entrants(methods)

    def compute(factor: float, feature: str, seed: int) -> Units:
        scales = np.where(np.array(names) == feature, factor, 1.0)
        problem = LeastSquares(V * scales, y)
        L, mu = theory.smoothness(problem), theory.strong_convexity(problem)
        step = 1 / (3 * theory.max_smoothness(problem))
        seeds = range(seed * SEEDS, (seed + 1) * SEEDS)
        field = [GD(1 / L), SGD(step), SAGA(step), *entrants.methods]
        race = compare(problem, field, EPOCHS, seeds, origin / scales, records=31)
        bound = start * (1 - mu / L) ** (2 * np.arange(EPOCHS + 1))
        x = solve(problem, IHT(sparsity, 1 / L), epochs=100, records=2).x
        condition = L / mu if mu else np.inf  # a constant column, once standardized, is flat
        return Units(race, best, condition, bound, list(names).index(feature), x * scales)

    return Lab(
        compute,
        partial(UnitsView, names, sparsity, EPOCHS, start, entrants),
        factor=Slider("multiply the feature by", 0.01, 100.0, 1.0, log=True),
        feature=Choice("feature", list(names)),
    ).paced(heavy=is_long(original, entrants.methods, SEEDS * EPOCHS))


class UnitsView(View):
    description = (
        "A race on data in which one feature is rescaled, beside the coefficients of the features "
        "that IHT keeps."
    )

    def __init__(
        self, names: Sequence[str], sparsity: int, epochs: int, first_gap: float, entrants: Entrants
    ) -> None:
        super().__init__(1, 2, width_ratios=(3, 2))
        left, right = self.axes
        left.set(xlabel="cost in epochs", ylabel="f − f*", xlim=(0, epochs))
        left.set(yscale="log", ylim=(LOWEST / 3, 3 * max(first_gap, 1)))
        left.minorticks_off()
        self.bands = [self.band(left, label=m, **method_style(m)) for m in ("GD", "SGD", "SAGA")]
        self.bound = self.line(left, label="GD's bound", **THEORY)
        self.bands += entrants.bands(self, left)
        self.note = self.text(left, 0.03, 0.09)
        right.set_xlabel("coefficient, per standard deviation", loc="right")
        right.set_title(f"chosen by IHT, s = {sparsity}", fontsize=12)
        self.chosen = NamedBars(self, right, names, 0.7, color=COLORS["grey"])
        marked = {"color": COLORS["orange"], "alpha": 0.3, "linewidth": 0, "zorder": 1}
        self.rescaled = self.moving(right.axhspan(0, 1, label="the rescaled feature", **marked))
        self.legend(5)

    def describe(self) -> str:
        return f"{super().describe()} {self.chosen.describe()}"

    def draw(self, result: Units) -> None:
        for name, band in zip(result.race.names, self.bands, strict=True):
            epochs, values = result.race.curves(name)
            band.set_data(epochs, np.maximum(values - result.best, LOWEST))
        self.bound.set_data(np.arange(len(result.bound)), result.bound)
        self.note.set_text(f"condition number {result.condition:,.0f}")
        self.chosen.set_data(result.chosen)
        self.rescaled.set_y(self.chosen.rows[result.feature] - 0.5)
