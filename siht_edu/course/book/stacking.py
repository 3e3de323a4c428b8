"""Lay a Matplotlib figure out again for a phone: its panels in a column, and its legends below.

The text keeps its size, and the artists stay the same objects, so a lab can go on drawing.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.offsetbox import VPacker
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, Transform

# All lengths are in inches. At this width a phone shows the text as large as a laptop does.
WIDTH = 4.4
PANEL_HEIGHT = 2.3  # a taller panel is lowered towards this
GAP = 0.08
LINE = 0.2  # from one line of a key to the next, at most

Panel = list[Axes]  # the axes in one place of the grid: one, or twins
Key = dict[Text | Line2D, np.ndarray]  # each artist of a key, and where it stands


def can_stack(figure: Figure) -> bool:
    """Whether the figure is too wide for a phone, and has its panels on a grid."""
    axes = [ax for ax in figure.axes if not _is_colorbar(ax)]
    on_grid = bool(axes) and not figure.subfigs and all(ax.get_subplotspec() for ax in axes)
    return on_grid and figure.get_figwidth() > WIDTH


def stack(figure: Figure) -> bool:
    """Change the figure in place. Returns whether panels have left their row."""
    FigureCanvasAgg(figure)
    _free_colorbars(figure)
    figure.draw_without_rendering()
    panels = _panels(figure)
    boxes = [panel[0].bbox for panel in panels]
    across = max(sum(other.containsy(box.intervaly.mean()) for other in boxes) for box in boxes)
    columns = max(1, int(across * WIDTH / figure.get_figwidth()))
    rows = [panels[first : first + columns] for first in range(0, len(panels), columns)]
    heights = [max(_height(panel[0], columns) for panel in row) for row in rows]
    legends = [*figure.legends, *_legends_in_the_way(panels, columns)]
    key = _detach_key(figure, panels)

    figure.set_size_inches(WIDTH, sum(heights) + 2 * len(rows) + 6)  # room to spare, at first
    _regrid(figure, rows, heights)
    for text in _headings_and_notes(figure):
        text.set_wrap(True)
        if _is_caption(text):
            text.set_in_layout(True)
    below = _place_key(figure, key)
    for legend in legends:
        below += _place_legend(figure, legend, below)
    _fit_height(figure, rows, sum(heights), _place_banners(figure), below)
    return bool(columns < across)


def _is_colorbar(ax: Axes) -> bool:
    return ax.get_label() == "<colorbar>"


def _free_colorbars(figure: Figure) -> None:
    """A colour bar with a cell of its own in the old grid is made again, to follow its panel."""
    for ax in figure.axes:
        for colors in (*ax.images, *ax.collections):
            if (bar := colors.colorbar) and _is_colorbar(bar.ax) and bar.ax.get_subplotspec():
                label = bar.ax.get_ylabel() or bar.ax.get_xlabel()
                ticks, written = bar.locator, bar.formatter
                bar.remove()
                figure.colorbar(
                    colors, ax=ax, use_gridspec=False, label=label, ticks=ticks, format=written
                )


def _inches(figure: Figure, pixels: Bbox) -> Bbox:
    return pixels.transformed(figure.dpi_scale_trans.inverted()).frozen()


def _panels(figure: Figure) -> list[Panel]:
    """The panels in reading order."""
    places: dict[tuple[float, float], Panel] = {}
    for ax in figure.axes:
        if ax.get_visible() and not _is_colorbar(ax) and (spec := ax.get_subplotspec()):
            place = spec.get_position(figure)
            places.setdefault((-round(place.y1, 3), round(place.x0, 3)), []).append(ax)
    return [places[corner] for corner in sorted(places)]


def _height(ax: Axes, columns: int) -> float:
    width, height = ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi
    if ax.get_aspect() != "auto":  # it keeps its shape
        height *= min(1, (WIDTH / columns - 0.3) / width)
    label = ax.yaxis.label.get_window_extent().height / ax.figure.dpi
    return max(min(height, PANEL_HEIGHT), 0.7 * height, label)


def _regrid(figure: Figure, rows: Sequence[Sequence[Panel]], heights: Sequence[float]) -> None:
    grid = figure.add_gridspec(len(rows), len(rows[0]), height_ratios=heights)
    for ax in figure.axes:
        if not ax.get_visible():
            ax.set_subplotspec(grid[-1, -1])
    for r, row in enumerate(rows):
        for c, panel in enumerate(row):
            for ax in panel:
                ax.set_subplotspec(grid[r, c])
                ax.set_anchor("C")
            if len(panel) == 1:
                _label_shared_axes(panel[0], starts_row=c == 0)


def _label_shared_axes(ax: Axes, starts_row: bool) -> None:
    """A panel that leant on its neighbour for its numbers and labels gets its own."""
    if len(sharing := ax.get_shared_y_axes().get_siblings(ax)) > 1:
        ax.tick_params(axis="y", labelleft=starts_row)
        ax.yaxis.label.set_text(ax.get_ylabel() or max(other.get_ylabel() for other in sharing))
        ax.yaxis.label.set_visible(starts_row)
    if len(sharing := ax.get_shared_x_axes().get_siblings(ax)) > 1:
        ax.tick_params(axis="x", labelbottom=True)
        ax.xaxis.label.set_text(ax.get_xlabel() or max(other.get_xlabel() for other in sharing))


def _headings_and_notes(figure: Figure) -> list[Text]:
    """The texts that may break into lines at the figure's edge."""
    texts = list(figure.texts)
    for ax in figure.axes:
        texts += [ax.xaxis.label, *(each for each in ax.get_children() if type(each) is Text)]
    return texts


def _is_caption(text: Text) -> bool:
    """Whether it stands above or below its panel, where the next panel must leave room for it."""
    follows_panel = text.axes is not None and text.get_transform() is text.axes.transAxes
    return follows_panel and not 0 <= text.get_position()[1] <= 1


def _legends_in_the_way(panels: Sequence[Panel], columns: int) -> list[Legend]:
    """The panels' legends that stand beside them, or that would cover a narrowed panel's curves."""
    legends = []
    for ax in (ax for panel in panels for ax in panel):
        if legend := ax.get_legend():
            inside = ax.bbox.count_contains(legend.get_window_extent().corners()) == 4
            if not inside or columns > 1 or ax.bbox.width > WIDTH * ax.figure.dpi:
                legends.append(legend)
    return legends


def _place_legend(figure: Figure, legend: Legend, bottom: float) -> float:
    """Put a legend at the foot, in as many columns as fit. Returns the height that it takes."""
    legend.set_in_layout(False)
    legend.set_loc("lower center")
    legend.set_bbox_to_anchor((WIDTH / 2, bottom), figure.dpi_scale_trans)
    # `set_ncols` does not move the entries of a finished legend, so we pack them again.
    _title, table = legend.get_children()[0].get_children()
    columns = table.get_children()
    entries = [entry for column in columns for entry in column.get_children()]
    spacing = legend.labelspacing * legend.prop.get_size_in_points()
    for length in range(1, len(entries) + 1):
        parts = (entries[first : first + length] for first in range(0, len(entries), length))
        columns[:] = [VPacker(0, spacing, align="baseline", children=part) for part in parts]
        table.set_figure(figure)
        if _inches(figure, legend.get_window_extent()).width < WIDTH - GAP:
            break
    return _inches(figure, legend.get_window_extent()).height + 2 * GAP


def _detach_key(figure: Figure, panels: Sequence[Panel]) -> Key:
    """Texts and lines right of all the panels, such as a race's key."""
    axes = [ax for panel in panels for ax in panel]
    edge, key = max(ax.bbox.x1 for ax in axes), {}
    for ax in axes:
        artists: list[Text | Line2D] = [*ax.texts, *ax.lines]
        for artist in artists:
            transform = artist.get_transform()
            if type(artist) not in (Text, Line2D) or transform.contains_branch(ax.transLimits):
                continue  # it belongs to a place among the data
            points = transform.transform(_points(artist))
            if len(points) and (points[:, 0] > edge + GAP * figure.dpi).all():
                key[artist] = points[0] / figure.dpi
                artist.set_transform(cast(Transform, transform.frozen()))  # it leaves its panel
    return key


def _points(artist: Text | Line2D) -> np.ndarray:
    points = artist.get_xydata() if isinstance(artist, Line2D) else [artist.get_position()]
    return np.asarray(points, float)


def _place_key(figure: Figure, key: Key) -> float:
    """Put the key at the foot, with its lines closed up. Returns the height that it takes."""
    if not key:
        return 0
    left, levels = min(x for x, _ in key.values()), sorted({y for _, y in key.values()})
    lowered = {levels[0]: LINE}
    for lower, upper in pairwise(levels):
        lowered[upper] = lowered[lower] + min(upper - lower, LINE)
    for artist, (_, y) in key.items():
        moved = Affine2D().scale(1 / figure.dpi).translate(WIDTH / 5 - left, lowered[y] - y)
        artist.set_transform(artist.get_transform() + moved + figure.dpi_scale_trans)
        artist.set_in_layout(False)
    return lowered[levels[-1]] + LINE


def _place_banners(figure: Figure) -> float:
    """The room at the top for texts that a panel writes across the whole figure."""
    banners = [
        text
        for ax in figure.axes
        for text in ax.texts
        if text.get_transform() is figure.transFigure and text.get_position()[1] > 0.9
    ]
    return max((_inches(figure, text.get_window_extent()).height for text in banners), default=0)


def _fit_height(
    figure: Figure, rows: Sequence[Sequence[Panel]], wanted: float, above: float, below: float
) -> None:
    """Lay the panels out between the two margins, so that their heights add up to `wanted`."""
    height = figure.get_figheight()
    for _ in range(3):
        figure.set_figheight(ceil(10 * height) / 10)
        room = (0, below / height, 1, 1 - (above + below) / height)
        ConstrainedLayoutEngine(h_pad=GAP, rect=room).execute(figure)
        shares = [row[0][0].get_position(original=True).height for row in rows]
        height += wanted - sum(shares) * height
    figure.set_layout_engine("none")
