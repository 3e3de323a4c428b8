"""Methods side by side at equal cost."""

from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike

from siht_edu import theory
from siht_edu.methods import Constant
from siht_edu.plots.absences import BELOW
from siht_edu.plots.measures import Distance, Field, Measure, error_measure, is_solved_exactly
from siht_edu.plots.names import formula_labels, plain_label, shortened
from siht_edu.plots.style import HEIGHT, THEORY, method_styles
from siht_edu.plots.view import View
from siht_edu.runs import Race, Run
from siht_edu.runs.summaries import caption
from siht_edu.validation import one_of

_COSTS = {"epochs": "cost in epochs", "steps": "steps", "seconds": "seconds"}


def plot_race(
    race: Race | Run,
    x_true: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    of: str | Sequence[str] | None = None,
    by: str | None = None,
) -> Figure:
    """Plot f − f* against the cost, or f where no minimum is known: median and band over seeds.

    `of` chooses "objective", "gap" or a watcher's name instead; a list gives a panel for each.
    `by` is "epochs", "steps" or "seconds"; by default epochs, unless the budget was in seconds.
    With `x_true`, a last panel shows the distance to it; the race needs `keep_iterates=True`.

    The figure becomes pyplot's current one; its `savefig` saves it. With `ax`, only the last panel
    is drawn, there, in the sizes of Matplotlib's `rcParams` and with an ordinary legend.
    """
    if isinstance(race, Race) and "seconds" in (by, by or race.unit):
        race, by = race.measured_by("seconds")
    by = one_of("by", by or "epochs", _COSTS)
    if ax is not None:
        return _plot_on(ax, race, _measures(_field(race), of, x_true)[-1], by)
    view = RaceView(race, x_true, of=of, by=by, pyplot=True)
    view.draw(race)
    return view.figure


plot_run = plot_race  # one run is drawn as a race of one


def _plot_on(ax: Axes, race: Race | Run, measure: Measure, by: str) -> Figure:
    """Add to the caller's axes as `Axes.plot` would: what they hold or have fixed is kept."""
    view, field = View(ax=ax), _field(race)
    scale, (low, high) = measure.range(field, 0)
    if scale == "log" and ax.get_yscale() == "linear":
        ax.set_yscale("log")
    ax.update_datalim([(0, low), (_reach(measure, field, by), high)])
    ax.set(xlabel=_COSTS[by], ylabel=formula_labels([measure.label])[0])

    used = [to_hex(line.get_color()).upper() for line in ax.lines]
    styles = method_styles([caption(runs[0]).kind for runs in field], beside=used)
    bands = [view.band(ax, color=each["color"], linestyle=each["linestyle"]) for each in styles]
    for runs, band in zip(field, bands, strict=True):
        band.set_data(*measure.curves(runs, by))
        band.median.sticky_edges.x[:] = [0]
        band.crosses.set_markersize(rcParams["lines.markersize"])
    ax.autoscale_view()
    names = race.names if isinstance(race, Race) else [race.method.name]
    for label, band in zip(formula_labels(names), bands, strict=True):
        band.median.set_label(band.explained(label))
    # Errors fall to the right, so a low, wide legend finds room above them.
    if len(bands) < 5 or ax.legend(ncols=2).get_window_extent().width > ax.bbox.width:
        ax.legend()
    return view.figure


class RaceView(View):
    """Draws races of the same methods as `first`, on axes that are fitted to `first`.

    A `live` view leaves space below for races that do better, and draws the exact noise floor of
    the first SGD where that is known.
    """

    description = "A race of methods at equal cost. Each curve is a median over the seeds."

    def __init__(
        self,
        first: Race | Run,
        x_true: ArrayLike | None = None,
        live: bool = False,
        of: str | Sequence[str] | None = None,
        by: str = "epochs",
        pyplot: bool = False,
    ) -> None:
        field, self.by = _field(first), one_of("by", by, _COSTS)
        self.measures = _measures(field, of, x_true)
        height = max(HEIGHT, 0.48 * len(field) + 1)
        super().__init__(1, len(self.measures), height=height, pyplot=pyplot)
        captions = [caption(runs[0]) for runs in field]
        styles = method_styles([each.kind for each in captions])
        titles = shortened([each.title for each in captions])
        named = [
            style | {"label": plain_label(title)}
            for style, title in zip(styles, titles, strict=True)
        ]
        self.bands = []
        for panel, measure in zip(self.axes, self.measures, strict=True):
            _fit_axes(panel, measure, field, live, by)
            self.bands.append([self.band(panel, **style) for style in named])
        rows = max(len(field) + live, 6)
        self.details = [
            self._key(1 - (row + 0.4) / rows, title, style)
            for row, (title, style) in enumerate(zip(titles, styles, strict=True))
        ]
        exact = [at for at, runs in enumerate(field) if live and _has_floor(runs[0])]
        self._floored = exact[0] if exact else None
        if self._floored is not None:
            self.floor = self.moving(self.axes[0].axhline(float("nan"), **THEORY))
            self._key(1 - (len(field) + 0.4) / rows, "SGD's exact floor", THEORY)

    def draw(self, result: Race | Run) -> None:
        field = _field(result)
        for measure, bands in zip(self.measures, self.bands, strict=True):
            for runs, band in zip(field, bands, strict=True):
                band.set_data(*measure.curves(runs, self.by))
        for runs, text, *bands in zip(field, self.details, *self.bands, strict=True):
            _explain(text, caption(runs[0]).details, [band.absence() for band in bands])
        if self._floored is not None:
            run = field[self._floored][0]
            size = run.method.batch_size_for(run.problem)
            self.floor.set_ydata(2 * [theory.stationary_gap(run.problem, run.step, size)])

    def _key(self, height: float, title: str, style: dict[str, Any]) -> Text:
        """One entry of the key, to the right of the axes. Returns its second, changing line."""
        ax = self.axes[-1]

        inches = ax.figure.dpi_scale_trans + ScaledTranslation(1, height, ax.transAxes)
        ax.add_artist(Line2D([0.15, 0.52], [0, 0], transform=inches, clip_on=False, **style))
        ax.text(0.6, 0, title, transform=inches, va="center", fontsize=11, parse_math=False)
        # An invisible line keeps room for the longest text.
        ax.add_artist(Line2D([0.6, 2.1], [0, 0], transform=inches, clip_on=False, linestyle=""))
        return self.text(ax, 0.6, -0.23, transform=inches, va="baseline", fontsize=9.5, alpha=0.8)


def _explain(text: Text, details: str, absences: list[str]) -> None:
    """The second line of an entry in the key: the step and batch size, or why it is not seen."""
    if bad := [why for why in absences if why not in ("", BELOW)]:
        text.set(text=bad[0], x=0.6, fontweight="bold")
    elif BELOW in absences:  # it did well, so its step is worth knowing; this line needs more room
        words = [*filter(None, details.split(", ")[:1]), BELOW]
        text.set(text=", ".join(words), x=0.15 if details else 0.6, fontweight="normal")
    else:
        text.set(text=details, x=0.6, fontweight="normal")


def _measures(
    field: Field, of: str | Sequence[str] | None, x_true: ArrayLike | None
) -> list[Measure]:
    names: Sequence[str | None] = [of] if isinstance(of, str) else of or (None,)
    measures = [error_measure(field, name) for name in names]
    return measures if x_true is None else [*measures, Distance(field, x_true)]


def _reach(measure: Measure, field: Field, by: str) -> float:
    return max(measure.curves(runs, by)[0][-1] for runs in field) or 1


def _has_floor(run: Run) -> bool:
    parts = run.method.parts(run.problem)
    steady = isinstance(parts.schedule, Constant) and parts.output == "last"
    return steady and is_solved_exactly(run.problem, run.method)


def _field(result: Race | Run) -> Field:
    return list(result.runs.values()) if isinstance(result, Race) else [[result]]


def _fit_axes(ax: Axes, measure: Measure, field: Field, live: bool, by: str) -> None:
    ax.set(xlabel=_COSTS[by], xlim=(0, _reach(measure, field, by)))
    if by != "epochs":  # long numbers
        ax.locator_params(axis="x", nbins=4)
    ax.set_ylabel(shortened([measure.label])[0], parse_math=False)
    scale, limits = measure.range(field, 0.15 if live else 0.05)
    ax.set(yscale=scale, ylim=limits)
    if limits[1] > 100 * limits[0]:
        ax.minorticks_off()
    ax.set_title(measure.note, loc="left", fontsize=9.5, pad=8, parse_math=False)
