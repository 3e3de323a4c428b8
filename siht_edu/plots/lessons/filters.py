"""The first layer of a small network, as pictures."""

import numpy as np
from matplotlib.figure import Figure

from siht_edu.plots.names import shortened
from siht_edu.plots.style import COLORS, subplots
from siht_edu.validation import Array

DESCRIPTION = (
    "For each model, the weights of every hidden unit as a small picture, with zeros left white."
)


def plot_filters(layers: dict[str, Array]) -> Figure:
    """For each name, a row of square pictures: the rows of its weight matrix. Zeros are white."""
    units, inputs = next(iter(layers.values())).shape
    side = round(inputs**0.5)
    figure, axes = subplots(
        len(layers), units, height=0.4 + 1.05 * len(layers), squeeze=False, description=DESCRIPTION
    )
    for row, name, W in zip(axes, shortened(list(layers), 16), layers.values(), strict=True):
        for ax, weights in zip(row, W / (np.abs(W).max() or 1), strict=True):
            image = ax.imshow(np.ma.masked_equal(weights, 0).reshape(side, side), "coolwarm")
            image.set_clim(-1, 1)
            ax.set(xticks=[], yticks=[])
            ax.spines[:].set(visible=True, color=COLORS["grey"])
        row[0].set_ylabel(name, parse_math=False)
    for unit, ax in enumerate(axes[0], start=1):
        ax.set_title(f"unit {unit}", fontsize=11)
    figure.colorbar(image, ax=axes, label="weight / largest", ticks=[-1, 0, 1], pad=0.02)
    return figure
