"""A grid of results as a map of colours."""

from typing import Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import ArrayLike

from siht_edu.plots.view import View
from siht_edu.runs.sweeps import Sweep
from siht_edu.validation import Array


def plot_sweep(sweep: Sweep, ax: Axes | None = None) -> Figure:
    """Plot a step-by-batch map or a phase transition. Cells that diverged are crossed out.

    The figure becomes pyplot's current one. With `ax`, the map is drawn there, in the sizes of
    Matplotlib's `rcParams`; its colour bar takes room from `ax` alone.
    """
    view = SweepView(sweep, ax=ax, titled=ax is None, pyplot=True)
    view.draw(sweep)
    if ax is not None and not np.isfinite(sweep.values).all():
        view.crosses.set_label("diverged")
        ax.legend()
    return view.figure


class SweepView(View):
    """Draws sweeps over the same grid as `first`, with colours that are fitted to `first`."""

    description = "A map in which colour shows the result of each combination of two settings."

    def __init__(
        self, first: Sweep, ax: Axes | None = None, titled: bool = True, pyplot: bool = False
    ) -> None:
        """If it is `titled`, a title explains the crosses."""
        super().__init__(ax=ax, width=6.4, height=4.2, pyplot=pyplot)
        ax = self.axes[0]
        self._rows, self._columns = np.asarray(first.rows), np.asarray(first.columns)
        colors = colormaps[rcParams["image.cmap"]].with_extremes(bad="0.9")
        image = ax.imshow(first.values, colors, _scale(first), aspect="auto", origin="lower")
        self.image = self.moving(image)
        self.image.set_interpolation("nearest")
        clipped = (first.values[np.isfinite(first.values)] > image.norm.vmax).any()
        extend = "max" if clipped else "neither"
        self.figure.colorbar(image, ax=ax, label=first.value_label, extend=extend)
        ax.set(xlabel=first.column_label, ylabel=first.row_label, autoscale_on=False)
        ax.grid(False)
        _label_cells(ax.xaxis, self._columns)
        _label_cells(ax.yaxis, self._rows)
        self.crosses = self.line(ax, color="black", marker="x", linestyle="")
        # Without a fixed y, hiding this title, as a lab does, sends all three off the figure.
        self.note = (
            self.moving(ax.set_title(" ", loc="left", fontsize=10, y=1.0)) if titled else None
        )

    def draw(self, result: Sweep) -> None:
        rows, columns = np.nonzero(~np.isfinite(result.values))
        self.image.set_data(np.maximum(result.values, self.image.norm.vmin))
        self.crosses.set_data(columns, rows)
        if self.note:
            self.note.set_text("× diverged" if len(rows) else " ")
        self.image.set_label(_extremes(result))

    def place(self, rows: ArrayLike, columns: ArrayLike) -> tuple[Array, Array]:
        """Where values of the two swept quantities lie on the axes, for drawing over the map."""
        return _position(columns, self._columns), _position(rows, self._rows)


def _extremes(sweep: Sweep) -> str:
    """The map's least and greatest values with their places, for its text alternative."""
    values, words = np.ma.masked_invalid(sweep.values), []
    for name, at in [("least", values.argmin()), ("greatest", values.argmax())][: values.count()]:
        row, column = np.unravel_index(at, values.shape)
        words.append(
            f"{sweep.value_label} is {name}, {values[row, column]:.2g}, at {sweep.row_label} = "
            f"{sweep.rows[row]:.3g} and {sweep.column_label} = {sweep.columns[column]:.4g}"
        )
    return "; ".join([*words, f"{values.size - values.count()} of {values.size} cells diverged"])


def _scale(sweep: Sweep) -> Normalize:
    finite = sweep.values[np.isfinite(sweep.values)]
    if sweep.value_label.startswith("fraction") or not finite.any():
        return Normalize(0, 1)
    if finite.min() < 0:
        return Normalize(finite.min(), finite.max())
    # A few runs on their way to infinity must not use up the colours.
    positive = finite[finite > 0]
    top = min(positive.max(), 3 * np.quantile(positive, 0.9, method="lower"))
    return (LogNorm if top > 10 * positive.min() else Normalize)(positive.min(), top)


def _label_cells(axis: Any, values: Array) -> None:
    def label(position: float, _: int) -> str:
        if not 0 <= position < len(values):
            return ""
        value = values[round(position)]
        return f"{value:.0f}" if value == round(value) else f"{value:.2g}"

    axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(label))


def _position(wanted: ArrayLike, grid: Array) -> Array:
    order = np.argsort(grid)
    return np.interp(np.asarray(wanted, float), grid[order], order, left=np.nan, right=np.nan)
