"""A figure that is laid out for a phone keeps all its words, in sight and clear of each other."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

import siht_edu as se
from siht_edu.course.book import stacking
from siht_edu.plots import subplots
from siht_edu.plots.race import RaceView

NAMES = [f"a method with the number {k}" for k in range(5)]


def shared_panels():
    figure, axes = subplots(1, 3, sharey=True)
    for ax, title in zip(axes, "ABC", strict=True):
        ax.plot(np.eye(5), label=NAMES)
        ax.set(title=title, xlabel="cost")
    axes[0].set_ylabel("gap")
    figure.legend(axes[0].lines, NAMES, loc="outside right center")
    return figure


def race():
    problem = se.LeastSquares(np.eye(3), np.ones(3))
    return RaceView(se.compare(problem, [se.GD(), se.SGD()], 2, seeds=1)).figure


def plain_matplotlib():
    """With a twin, a colour bar and a legend beside its panel, and with no layout engine."""
    figure = Figure((10, 4))
    left, right = figure.subplots(1, 2)
    left.plot(np.eye(5), label=NAMES)
    left.twinx().set_ylabel("seconds")
    left.legend(loc="upper left", bbox_to_anchor=(0, -0.1), ncols=5)
    figure.colorbar(right.imshow(np.eye(3)), label="weight")
    figure.suptitle("A title that is far too long to stand on one line of a narrow screen")
    return figure


def words(figure):
    """The texts that are drawn, but for the numbers on the axes, with their boxes."""
    FigureCanvasAgg(figure).draw()
    axes = [axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)]
    numbers = {text for axis in axes for text in axis.findobj(Text) if text is not axis.label}
    texts = {text for text in figure.findobj(Text) if text.get_visible() and text.get_text()}
    return [(text.get_text(), text.get_window_extent()) for text in texts - numbers]


@pytest.mark.parametrize("make", [shared_panels, race, plain_matplotlib])
def test_every_word_stays_in_sight_and_the_panels_are_wide(make):
    figure = make()
    before = {text for text, _ in words(figure)}
    stacking.stack(figure)
    after = words(figure)
    assert figure.get_figwidth() < 4.5 and {text for text, _ in after} == before
    for text, box in after:
        assert figure.bbox.padded(1).count_contains(box.corners()) == 4, text
    for (one, box), (other, other_box) in combinations(after, 2):
        assert not box.padded(-1).overlaps(other_box), (one, other)
    assert figure.axes[0].bbox.width > 0.6 * figure.bbox.width


def test_panels_keep_their_order_and_each_gets_the_shared_axis():
    figure = shared_panels()
    assert stacking.stack(figure)
    downwards = sorted(figure.axes, key=lambda ax: -ax.bbox.y0)
    assert [ax.get_title() for ax in downwards] == ["A", "B", "C"]
    assert all(ax.get_ylabel() == "gap" and ax.get_yticklabels() for ax in downwards)


def test_panels_that_were_placed_by_hand_are_left_alone():
    figure = Figure((10, 4))
    figure.add_axes((0.1, 0.1, 0.8, 0.8))
    assert not stacking.can_stack(figure)
