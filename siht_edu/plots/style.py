"""The look of every figure in the course, and the one colour and line style of each method."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from io import BytesIO
from itertools import chain, count
from typing import Any, cast

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from siht_edu.plots.describing import describe
from siht_edu.runs.summaries import kind_of

WIDTH = 8.8  # inches; at DPI this fills a notebook in a window of 1280 pixels
HEIGHT = 3.9
DPI = 100

# Okabe and Ito's palette for colour-blind readers, less its yellow, with two of Paul Tol's.
COLORS = {
    "orange": "#E69F00",
    "vermilion": "#D55E00",
    "blue": "#0072B2",
    "green": "#009E73",
    "pink": "#CC79A7",
    "sky": "#56B4E9",
    "indigo": "#332288",
    "wine": "#882255",
    "grey": "#666666",
}
THEORY: dict[str, Any] = {"color": "black", "linestyle": (0, (4, 2)), "linewidth": 1.4}

_METHODS = {
    "GD": ("grey", "-"),
    "SGD": ("orange", "-"),
    "mini-batch SGD": ("vermilion", "--"),
    "CoordinateDescent": ("wine", ":"),
    "SAG": ("blue", "-."),
    "SAGA": ("sky", "-"),
    "SVRG": ("green", "-"),
    "LooplessSVRG": ("indigo", "--"),
    "Momentum": ("blue", "-"),
    "Nesterov": ("sky", "--"),
    "AdaGrad": ("green", "-."),
    "RMSProp": ("pink", "--"),
    "Adam": ("indigo", "-"),
    "SDCA": ("pink", "-."),
    "Catalyst": ("vermilion", "-"),
    "LBFGS": ("grey", "-."),
    "ISTA": ("sky", ":"),
    "FISTA": ("blue", "--"),
    "SwapSearch": ("green", ":"),
    "IHT": ("grey", "--"),
    "NIHT": ("indigo", "-."),
    "HTP": ("wine", "-"),
    "SIHT": ("pink", "-"),
    "StoIHT": ("orange", "--"),
    "SVRGHT": ("green", "--"),
    "HSGHT": ("vermilion", "-."),
    "SCSGHT": ("blue", ":"),
    "ASBCDHT": ("sky", "-."),
}
# For the reader's methods, in turn. A line beneath shows through the gaps.
_OWN_DASHES = [(0, dashes) for dashes in [(3, 1), (1, 1), (7, 1.5), (4, 1, 1, 1), (2, 3)]]
_OTHER = ("indigo", _OWN_DASHES[0])


def family(method: Any) -> str:
    """The name under which a method is styled."""
    return method if isinstance(method, str) else kind_of(method)


def method_style(method: Any) -> dict[str, Any]:
    """Keywords for `Axes.plot`, for a method or the name of its class.

    >>> method_style("SVRG")
    {'color': '#009E73', 'linestyle': '-', 'linewidth': 2.0}
    """
    color, linestyle = _METHODS.get(family(method), _OTHER)
    return {"color": COLORS[color], "linestyle": linestyle, "linewidth": 2.0}


def method_styles(methods: Sequence[Any], beside: Sequence[Any] = ()) -> list[dict[str, Any]]:
    """A style for each method, no two alike. A repeat takes a spare colour, then other dashes.

    So does a method whose colour is `beside`, among those that mean something else in the figure.
    Each of the reader's own methods has dashes of its own, so that they differ in print too.
    """
    usual = [method_style(method) for method in methods]
    styles: list[dict[str, Any]] = []
    named = [style["color"] for style in usual if style["linestyle"] != _OTHER[1]]
    own_dashes = chain(_OWN_DASHES, map(_dash_and_dots, count(2)))
    for style in usual:
        gives_way = False
        if style["linestyle"] == _OTHER[1]:
            gives_way = style["color"] in named + [each["color"] for each in styles]
            style = style | {"linestyle": next(own_dashes)}
        if style in styles or style["color"] in beside or gives_way:
            taken = usual + styles
            used = [each["color"] for each in taken] + len(taken) * list(beside)
            colors = sorted(COLORS.values(), key=used.count)
            dashes = chain(
                [style["linestyle"], "--", ":", "-.", "-"], map(_dash_and_dots, count(2))
            )
            spare = (style | {"color": c, "linestyle": dash} for dash in dashes for c in colors)
            style = next(other for other in spare if other not in taken)
        styles.append(style)
    return styles


def _dash_and_dots(dots: int) -> tuple[int, tuple[int, ...]]:
    return 0, (5, 1) + dots * (1, 1)


class Picture(Figure):
    """A figure that shows itself in a notebook, with a text alternative."""

    description = ""  # what it shows, in a sentence or two

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        png = BytesIO()
        self.savefig(png, format="png", dpi=2 * DPI)
        return png.getvalue(), {"width": round(self.get_figwidth() * DPI)}

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        png, size = self._repr_png_()
        return picture_output(png, size["width"], describe(self, self.description))

    def _ipython_display_(self) -> None:
        """Show it once, and in the same way whether or not pyplot is in use."""
        from IPython.display import display

        data, metadata = self._repr_mimebundle_()
        display(data | {"text/plain": repr(self)}, raw=True, metadata=metadata)
        if self.canvas.manager:  # pyplot holds it, and would show it again at the end of the cell
            from matplotlib import pyplot

            pyplot.close(self)


def picture_output(png: bytes, width: int, text: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """A notebook output's data and metadata. JupyterLab reads a text alternative only from HTML."""
    encoded = b64encode(png).decode()
    html = f'<img src="data:image/png;base64,{encoded}" width="{width}" alt="{escape(text)}">'
    return {"text/html": html, "image/png": encoded}, {"image/png": {"width": width, "alt": text}}


def subplots(
    rows: int = 1,
    columns: int = 1,
    *,
    width: float = WIDTH,
    height: float = HEIGHT,
    description: str = "",
    pyplot: bool = False,
    **grid: Any,
) -> tuple[Figure, Any]:
    """Like `pyplot.subplots`, in the style of the course. End a cell with the figure to show it.

    `description` says what it shows. It opens the text that a screen reader gives for the figure.
    Save it with `figure.savefig`. Only with `pyplot=True` is it pyplot's current figure, which
    `plt.savefig` and `plt.show` act on, and which stays in memory until it is shown or closed.
    """
    opaque = to_rgb(rcParams["figure.facecolor"])  # stays legible in a dark notebook
    look: dict[str, Any] = {"dpi": DPI, "facecolor": opaque, "layout": "constrained"}
    if pyplot:
        from matplotlib.pyplot import figure as current_figure

        figure = cast(Picture, current_figure(figsize=(width, height), FigureClass=Picture, **look))
    else:
        figure = Picture((width, height), **look)
        FigureCanvasAgg(figure)
    figure.description = description
    axes = figure.subplots(rows, columns, **grid)
    for ax in figure.axes:
        _style_axes(ax)
    return figure, axes


def _style_axes(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_prop_cycle(color=list(COLORS.values()))
    ax.set_axisbelow(True)
    ax.grid(color="0.5", alpha=0.18)
    ax.tick_params(labelsize=10.5)
    ax.xaxis.label.set_fontsize(12)
    ax.yaxis.label.set_fontsize(12)
