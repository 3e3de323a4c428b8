"""A curve measured over several seeds: its median, a band of quantiles, and where runs diverged."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from siht_edu.plots.absences import DIVERGED, HUGE, absence
from siht_edu.runs.curves import spread


class Band:
    """The median over seeds, shaded from the 10% to the 90% quantile. It sets no axis limits.

    A run that diverged counts as infinite from then on, and leaves a cross on the top edge.
    """

    def __init__(self, ax: Axes, **style: Any) -> None:
        self.median = Line2D([], [], **style)
        color = self.median.get_color()
        self.shade = Polygon([[1, 1]], facecolor=color, alpha=0.2, linewidth=0, visible=False)
        self.crosses = Line2D([], [], color=color, marker="X", markersize=9, linestyle="")
        self.crosses.set(transform=ax.get_xaxis_transform(), clip_on=False, in_layout=False)
        self.lost = self.runs = 0  # how many runs diverged, and how many there are
        self.artists = [self.shade, self.median, self.crosses]
        for artist in self.artists:
            ax.add_artist(artist)

    def set_run(self, cost: ArrayLike, values: ArrayLike, diverged: bool) -> None:
        """Show a single run, which has a value only for the records that it reached."""
        cost, values = np.asarray(cost), np.asarray(values)
        self.set_data(
            np.append(cost, cost[-1]), np.append(values, np.inf if diverged else values[-1])
        )

    def set_data(self, x: ArrayLike, samples: ArrayLike) -> None:
        """`samples` has a row for each seed and a column for each entry of `x`."""
        x, samples = np.asarray(x), np.atleast_2d(samples)
        finite = np.isfinite(samples)
        ranked = np.sort(np.where(finite, samples, np.inf), axis=0)
        low, high = spread(ranked)
        median = ranked[(len(ranked) - 1) // 2] / 2 + ranked[len(ranked) // 2] / 2

        self.median.set_data(x, np.minimum(median, HUGE))
        outline = np.r_[x, x[::-1]], np.minimum(np.r_[low, high[::-1]], HUGE)
        self.shade.set_xy(np.column_stack(outline))
        self.shade.set_visible(len(ranked) > 1)
        lost = x[finite.argmin(axis=1)[~finite[:, -1]]]
        self.crosses.set_data(lost, np.ones(len(lost)))
        self.crosses.set_visible(len(lost) > 0)
        self.lost, self.runs = len(lost), len(ranked)

    def absence(self) -> str:
        """What a key must say of runs that cannot be seen to their end, or ""."""
        if self.lost:
            return DIVERGED if self.lost == self.runs else f"{self.lost} of {self.runs} {DIVERGED}"
        return absence(self.median)

    def explained(self, label: str) -> str:
        """The label for a legend that is drawn once."""
        return f"{label}: {why}" if (why := self.absence()) else label
