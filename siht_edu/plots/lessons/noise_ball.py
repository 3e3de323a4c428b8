"""A race of thresholding methods, measured from the best fit on the true support."""

from math import ceil

from matplotlib.figure import Figure

from siht_edu.plots.band import Band
from siht_edu.plots.names import formula_labels
from siht_edu.plots.style import THEORY, method_styles, subplots
from siht_edu.runs import Race

DESCRIPTION = "The errors of thresholding methods against cost, with the exact noise floor."


def plot_noise_ball(race: Race, f_S: float, floor: float) -> Figure:
    """f - `f_S` against cost for each method, with dashes at the noise `floor`."""
    figure, ax = subplots(height=3.4, description=DESCRIPTION)
    styles = method_styles([race[name][0].method for name in race.names])
    ax.set(xlabel="cost in epochs", ylabel="$f - f_S$", yscale="log", ylim=(1e-10, 10))
    for name, label, style in zip(race.names, formula_labels(race.names), styles, strict=True):
        epochs, values = race.curves(name)
        ax.set_xlim(0, ceil(epochs[-1]))
        band = Band(ax, **style)
        band.set_data(epochs, values - f_S)
        band.median.set_label(band.explained(label))
    ax.axhline(floor, label="exact floor", **THEORY)
    ax.legend(frameon=False, loc="lower left")
    return figure
