"""Words for the curves that a reader will not find on the axes."""

from collections.abc import Callable
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text

from siht_edu.plots.names import shortened

HUGE = 1e30  # stands in for infinity: off any axes, yet safe to draw
DIVERGED, ABOVE, BELOW = "diverged", "above the axes", "below the axes"
_CHARACTERS_AN_INCH = 12


def absence(line: Line2D) -> str:
    """Why the end of this curve cannot be seen, or "" if it can."""
    ax: Axes = line.axes  # type: ignore[assignment]
    x, y = np.asarray(line.get_xydata()).T
    if not len(x):
        return ""
    if not abs(y[-1]) < HUGE:
        return DIVERGED
    (left, right), (low, high) = ax.get_xbound(), ax.get_ybound()
    if not len(shown := y[(left <= x) & (x <= right)]):
        return "beside the axes"
    return ABOVE if shown[-1] > high else BELOW if shown[-1] < low else ""


def summary(absences: dict[str, str], length: int = 200) -> str:
    """The absence of each name, with long names cut so that it takes about `length` characters.

    >>> summary({"SGD": "diverged", "SAG": "", "mine": "diverged", "GD": "below the axes"})
    'Diverged: SGD, mine.  Below the axes: GD.'
    """
    absent = {name: why for name, why in absences.items() if why}
    groups: dict[str, list[str]] = {why: [] for why in absent.values()}
    room = (length - sum(len(why) + 4 for why in groups)) // max(len(absent), 1) - 2
    for name, why in zip(shortened(list(absent), max(room, 8)), absent.values(), strict=True):
        groups[why].append(name)
    return "  ".join(f"{why.capitalize()}: {', '.join(names)}." for why, names in groups.items())


class LineOnLegend(Text):
    """The `summary` of whatever is absent when it is drawn, at the top of a figure's legend."""

    def __init__(self, legend: Legend, absences: Callable[[], dict[str, str]]) -> None:
        super().__init__(ha="center", fontsize=9.5, parse_math=False)
        self.set_in_layout(False)
        self._legend, self._absences = legend, absences
        self._placed_for = (0.0, 0.0)  # the figure's size; to measure a legend is slow
        self._painted_for: tuple[str, float] | None = None  # the words and dpi of the pixels
        self._pixels: Any = None  # of a type that Matplotlib keeps private

    def draw(self, renderer: RendererBase) -> None:
        figure: Figure = self.figure  # type: ignore[assignment]
        width, height = figure.get_size_inches()
        length = int(_CHARACTERS_AN_INCH * width)
        reasons = self._absences()
        if not (self.get_visible() and (words := summary(reasons, length))):
            return
        if self._placed_for != (width, height):
            self._placed_for = width, height
            top = self._legend.get_window_extent(renderer).y1 / figure.dpi
            self.set_position((0.5, (top - 0.13) / height))
        self.set_text(fill(words, length))
        self.set_fontweight("normal" if set(reasons.values()) <= {"", BELOW} else "bold")
        if (
            not (self.get_animated() and isinstance(renderer, RendererAgg))
            or figure.canvas.is_saving()
        ):
            super().draw(renderer)
        elif self._painted_for == (words, figure.dpi):  # in a drag, the words seldom change
            renderer.restore_region(self._pixels)
        else:
            super().draw(renderer)
            self._pixels = renderer.copy_from_bbox(self.get_window_extent(renderer).padded(2))
            self._painted_for = words, figure.dpi
