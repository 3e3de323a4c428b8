"""A figure that is built once and then redrawn for one result after another."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Text

from siht_edu.plots.absences import LineOnLegend, absence, summary
from siht_edu.plots.band import Band
from siht_edu.plots.describing import describe
from siht_edu.plots.style import subplots

AnyArtist = TypeVar("AnyArtist", bound=Artist)


class View:
    """Subclasses build axes and empty artists in `__init__`, and fill them in `draw`.

    A lab repaints only the `moving` artists, on top of a stored picture of the rest. Changing
    anything else in `draw` (a limit, a label) is allowed, but costs a repaint of the whole figure.
    """

    description = ""  # what the figure shows, for a reader who cannot see it

    def __init__(
        self, rows: int = 1, columns: int = 1, *, ax: Axes | None = None, **layout: Any
    ) -> None:
        """Make a grid of axes as `subplots` does, or draw into an existing `ax`."""
        if not isinstance(ax, Axes | None):
            raise ValueError(f"ax must be one Matplotlib Axes, not {type(ax).__name__}")
        layout = {"description": self.description, **layout}
        self.figure: Any = ax.figure if ax else subplots(rows, columns, **layout)[0]
        self.axes: list[Any] = [ax] if ax else list(self.figure.axes)
        self.moving_artists: list[Artist] = []
        self._curves: list[tuple[Line2D, Callable[[], str]]] = []  # each with why it is absent

    def draw(self, result: Any) -> None:
        raise NotImplementedError

    def describe(self) -> str:
        """The text alternative: the `description`, then what can be read off the figure now."""
        absences = summary(self._absences()) if self.figure.legends else ""
        return f"{describe(self.figure, self.description)} {absences}".rstrip()

    def moving(self, artist: AnyArtist) -> AnyArtist:
        """Declare that `draw` changes this artist, which belongs to one of the axes."""
        self.moving_artists.append(artist)
        return artist

    def line(self, ax: Axes, **style: Any) -> Line2D:
        """An empty moving line, or with `linestyle=""` and a marker, a cloud of points."""
        return self.moving(ax.plot([], [], **style)[0])

    def curve(self, ax: Axes, **style: Any) -> Line2D:
        """A line for a method's results. The legend says if it diverged or ends off the axes."""
        line = self.line(ax, **style)
        self._curves.append((line, partial(absence, line)))
        return line

    def band(self, ax: Axes, **style: Any) -> Band:
        """A `curve` that is measured over several seeds."""
        band = Band(ax, **style)
        self._curves.append((band.median, band.absence))
        self.moving_artists += band.artists
        return band

    def text(self, ax: Axes, x: float = 0.03, y: float = 0.97, **style: Any) -> Text:
        """An empty moving text, placed in fractions of the axes. Formulas would be too slow."""
        style = {"va": "top", "fontsize": 11, "transform": ax.transAxes, "zorder": 5, **style}
        return self.moving(ax.text(x, y, "", parse_math=False, in_layout=False, **style))

    def legend(self, columns: int = 4) -> None:
        """One legend below the axes for all labelled artists; a repeated label appears once.

        It has fewer `columns` if that many do not fit. Its top line names the absent curves.
        """
        entries = {
            label: handle
            for ax in self.axes
            for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
        }
        figure = self.figure
        style = {"loc": "outside lower center", "frameon": False, "fontsize": 11}
        if self._curves:
            style |= {"title": " ", "title_fontsize": 5}  # keeps room for the top line
        for ncols in range(columns, 0, -1):
            legend = figure.legend(
                entries.values(), entries, ncols=ncols, handlelength=2.4, **style
            )
            if ncols == 1 or legend.get_window_extent().width <= figure.bbox.width:
                break
            legend.remove()
        if self._curves:
            figure.add_artist(self.moving(LineOnLegend(legend, self._absences)))

    def _absences(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for line, why in self._curves:
            if (label := str(line.get_label())) and not label.startswith("_"):
                name = label.replace(r"\$", "$")
                found[name] = found.get(name) or why()
        return found
