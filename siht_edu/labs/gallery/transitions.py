"""Phase transitions of several methods, on the same instances and at the same cost."""

import math
from collections.abc import Mapping, Sequence
from functools import cache, partial

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from siht_edu import theory
from siht_edu.datasets import sparse_recovery
from siht_edu.labs.controls import Settings, Slider
from siht_edu.labs.entrants import Entrants, Methods, short_names
from siht_edu.labs.lab import Lab
from siht_edu.methods import Method
from siht_edu.plots.names import shortened
from siht_edu.plots.style import COLORS, THEORY
from siht_edu.plots.view import View
from siht_edu.problems import LeastSquares
from siht_edu.runs.parallel import OnProgress
from siht_edu.runs.sweeps import Sweep, phase_transition
from siht_edu.validation import Array, whole_number

FEATURES, COUNTS, SPARSITIES = 100, range(20, 91, 10), range(2, 27, 4)
STEP, BATCH_SIZE = 0.1, 15  # at the start


def transitions(methods: Methods, trials: int = 5) -> Lab:
    """How often each method comes within 1% of a signal of 100 entries. The result is by name.

    Each cell replaces the methods' sparsity. HTP keeps its own step, since it refits anyway.
    """
    trials = whole_number("trials", trials)
    entrants = Entrants(methods, STEP, BATCH_SIZE)
    if not (names := short_names(entrants.methods)):
        raise ValueError("the lab needs at least one method, such as [SIHT(1)]")

    def compute(
        step: float, batch_size: int, epochs: int, seed: int, progress: OnProgress
    ) -> dict[str, Sweep]:
        @cache
        def instance(N: int, s: int, trial: int) -> tuple[LeastSquares, Array]:
            own_seed = ((seed * trials + trial) * FEATURES + N) * FEATURES + s
            data = sparse_recovery(N, FEATURES, s, seed=own_seed)
            assert data.x_true is not None
            return LeastSquares(data.V, data.y), data.x_true

        def sweep(position: int, method: Method) -> Sweep:
            if method.family == "HTP":
                method = entrants.methods[position]

            def report(done: int, total: int) -> None:
                if done % len(COUNTS) == 0:
                    progress(position * total + done, len(names) * total)

            def make(s: int) -> Method:
                return method.replace(sparsity=s) if method.sparsity else method

            grid = (COUNTS, SPARSITIES, trials, epochs)
            return phase_transition(instance, make, *grid, tol=0.01, progress=report)

        field = entrants.at(instance(COUNTS[0], SPARSITIES[0], 0)[0], step, batch_size)
        return {names[at]: sweep(at, method) for at, method in enumerate(field)}

    def limit(settings: Settings) -> float:
        return theory.gaussian_stability_limit(SPARSITIES[-1], settings["batch_size"])

    label = f"SGD's limit at s = {SPARSITIES[-1]}:"
    return Lab(
        compute,
        partial(TransitionsView, names, FEATURES, COUNTS, SPARSITIES),
        step=Slider("step γ", 0.01, 0.5, STEP, log=True, limit=limit, limit_label=label),
        batch_size=Slider("batch size b", 1, COUNTS[0], BATCH_SIZE),
        epochs=Slider("epochs", 10, 300, 100, log=True),
    )


class TransitionsView(View):
    """One map for each name, over evenly spaced sample counts and sparsities."""

    description = (
        "For each method, a map of the fraction of signals recovered, by number of samples and "
        "sparsity, with the fraction over the whole map."
    )

    def __init__(self, names: Sequence[str], n: int, counts: range, sparsities: range) -> None:
        rows = math.ceil(len(names) / 4)
        super().__init__(rows, 4, sharex=True, sharey=True, height=1.0 + 1.7 * rows)
        extent = (*_edges(counts), *_edges(sparsities))
        s = np.arange(1, min(math.ceil(extent[3]), n) + 1)
        convex = [theory.l1_transition(n, int(each)) for each in s]
        colors = LinearSegmentedColormap.from_list("", ["#FFF8E7", COLORS["sky"], COLORS["blue"]])
        self.maps, self.shares = {}, {}
        for ax in self.axes[len(names) :]:
            ax.set_visible(False)
        for ax, name, title in zip(self.axes, names, shortened(names, 13), strict=False):
            image = ax.imshow([[0]], colors, vmin=0, vmax=1, extent=extent, origin="lower")
            image.set_interpolation("nearest")
            self.maps[name] = self.moving(image)
            self.moving(*ax.plot(convex, s, label="ℓ₁ minimisation: half recovered", **THEORY))
            self.moving(*ax.plot(2 * s, s, "k:", label="N = 2s"))
            ax.set(aspect="auto", xlim=extent[:2], ylim=extent[2:])
            ax.set(xlabel="samples N", ylabel="sparsity s")
            ax.set_title(title, loc="left", fontsize=11.5, parse_math=False)
            ax.label_outer()
            ax.grid(False)
            self.shares[name] = self.text(ax, 1.0, 1.04, ha="right", va="baseline")
        self.figure.colorbar(image, ax=self.axes, label="fraction recovered", aspect=30, pad=0.02)
        self.legend()

    def draw(self, result: Mapping[str, Sweep]) -> None:
        for name, sweep in result.items():
            self.maps[name].set_data(sweep.values)
            self.shares[name].set_text(f"{sweep.values.mean():.0%}")


def _edges(values: range) -> tuple[float, float]:
    return values[0] - values.step / 2, values[-1] + values.step / 2
