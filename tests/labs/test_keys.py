"""A user's names fit the figure, and its key accounts for every curve that cannot be seen."""

import numpy as np
import pytest
from matplotlib.text import Text

import siht_edu as se

DATA = se.datasets.regression(20, 2, noise=0.5)
PROBLEM = se.LeastSquares(DATA.V, DATA.y)
LONG = [f"Household income in {year} before tax, in thousands of euros a year" for year in (1, 2)]
NAMED = [se.SGD(label=name) for name in LONG]


def folds(s, seed):
    return np.ones(3), np.arange(1.0, 4), np.ones((3, 2))


def texts(lab):
    lab._camera.quick()
    return [text for text in lab.view.figure.findobj(Text) if text.get_visible()]


LABS = {
    "selection": lambda: se.labs.selection(folds, LONG),
    "lasso_path": lambda: se.labs.lasso_path(DATA.V, DATA.y, LONG),
    "race": lambda: se.labs.race(PROBLEM, NAMED, epochs=2, seeds=1),
    "sawtooth": lambda: se.labs.sawtooth(PROBLEM, methods=NAMED),
}


@pytest.mark.parametrize("name", LABS)
def test_long_names_stay_distinct_and_leave_room_for_the_panels(name):
    lab = LABS[name]()
    names = [text for text in texts(lab) if text.get_text().startswith("Hou")]
    figure = lab.view.figure
    assert len({text.get_text() for text in names}) == 2
    assert all(figure.bbox.count_contains(t.get_window_extent().corners()) == 4 for t in names)
    assert sum(ax.bbox.width for ax in lab.view.axes) > 0.5 * figure.bbox.width
    assert min(ax.bbox.height for ax in lab.view.axes) > 0.45 * figure.bbox.height


def test_the_key_of_a_race_says_where_a_curve_went():
    lab = se.labs.race(PROBLEM, [se.GD(0.01), se.GD(0.001)], epochs=5, seeds=1)
    lab.set(step=30)
    assert "below" in lab.view.details[0].get_text() and "0.3" in lab.view.details[0].get_text()
    lab = se.labs.race(PROBLEM, [se.GD(1 / PROBLEM.smoothness), se.GD(1e-3)], epochs=5, seeds=1)
    lab.set(step=2.55)
    assert lab.result[0][0].status == "budget"
    assert ["above" in text.get_text() for text in lab.view.details] == [True, False]
    lab.reset()
    assert not any("axes" in text.get_text() for text in lab.view.details)


@pytest.mark.parametrize("name", ["sawtooth", "sgd_paths"])  # a band, and a plain line
def test_the_legend_of_a_lab_names_a_method_that_diverged(name):
    methods = [se.SGD(50.0, label="wild"), se.SGD(0.01, label="tame")]
    lab = getattr(se.labs, name)(PROBLEM, x0=[3, -2], methods=methods)
    [line] = [text for text in texts(lab) if "diverged" in text.get_text().lower()]
    assert "wild" in line.get_text() and "tame" not in line.get_text()
    assert lab.view.figure.bbox.count_contains(line.get_window_extent().corners()) == 4
    assert line.get_text() in lab.description
    assert lab.frame().tobytes() == lab.frame().tobytes()  # painted afresh, then from its copy
