"""The coefficients of a model, by name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from siht_edu.plots.names import shortened
from siht_edu.plots.view import View
from siht_edu.validation import Array

NAME_LENGTH = 24  # characters


class NamedBars:
    """A bar for each non-zero coefficient. Equal names share a row."""

    def __init__(
        self, view: View, ax: Axes, names: Sequence[str], reach: float, **style: Any
    ) -> None:
        labels = self._labels = list(dict.fromkeys(names))
        self.rows = np.array([labels.index(name) for name in names])
        ax.set_yticks(range(len(labels)), shortened(labels, NAME_LENGTH), parse_math=False)
        ax.set(xlim=(-reach, reach), ylim=(len(labels) - 0.4, -0.6))
        ax.axvline(0, color="black", linewidth=0.8)
        self.bars = view.line(ax, linewidth=11, solid_capstyle="butt", **style)

    def set_data(self, x: Array) -> None:
        values, rows = self.places(x)
        gaps = np.full(len(rows), np.nan)
        self.bars.set_data(np.c_[0 * values, values, gaps].ravel(), np.repeat(rows, 3))

    def describe(self) -> str:
        values, rows = np.asarray(self.bars.get_xydata())[1::3].T
        bars = [f"{self._labels[int(row)]} {v:.2g}" for v, row in zip(values, rows, strict=True)]
        return f"The bars: {', '.join(bars) or 'none'}."

    def places(self, fits: Array) -> tuple[Array, Array]:
        """The value and the row of each non-zero entry, of one fit or of a fit in each row."""
        where = np.nonzero(fits)
        return fits[where], self.rows[where[-1]]
