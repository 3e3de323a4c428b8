"""Figures among the user's own Matplotlib code: on their axes, and under pyplot."""

from io import BytesIO
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.text import Text
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import siht_edu as se

DATA = se.datasets.regression(40, 4, noise=0.5)
PROBLEM = se.LeastSquares(DATA.V, DATA.y)
PAPER = {"font.size": 8, "lines.linewidth": 0.7, "figure.figsize": (3.25, 2.4)}


def own(label):
    def plain(x, oracle):
        return x - oracle.step * oracle.gradient(x, oracle.sample())

    return se.StepFunction(plain, label=label)


@pytest.fixture(scope="module")
def race():
    methods = [se.SGD(), se.SGD(batch_size=8), se.SAGA(), own("a"), own("b"), own("_c")]
    return se.compare(PROBLEM, methods, epochs=5, seeds=2)


@pytest.fixture(scope="module")
def sweep():
    return se.step_batch_map(PROBLEM, se.SGD(), [0.01, 50.0], [1, 8], epochs=2, seeds=1)


def entries(legend):
    return [text.get_text().strip() for text in legend.get_texts()]


def test_six_methods_fit_one_column_of_a_paper(race):
    with plt.rc_context(PAPER):
        figure, ax = plt.subplots(layout="constrained")
        assert race.plot(ax=ax) is figure
        figure.draw_without_rendering()
    assert ax.bbox.width > 0.75 * figure.bbox.width
    assert {text.get_fontsize() for text in figure.findobj(Text) if text.get_text()} == {8}
    legend = ax.get_legend()
    assert entries(legend) == race.names
    assert ax.bbox.count_contains(legend.get_window_extent().corners()) == 4
    boxes = [text.get_window_extent() for text in legend.get_texts()]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert {line.get_linewidth() for line in legend.get_lines()} == {0.7}
    assert entries(ax.legend(loc="lower left")) == race.names and not ax.texts


def test_a_reader_s_methods_differ_in_dash_and_in_colour():
    styles = se.plots.method_styles([own(name) for name in "abcdefg"])
    assert len({s["linestyle"] for s in styles}) == len({s["color"] for s in styles}) == 7


def test_what_the_caller_drew_and_fixed_is_kept(race, sweep):
    figure, (left, right, other) = plt.subplots(1, 3)
    place = other.get_position().bounds
    left.plot([0, 50], [1e4, 1e4], label="theirs")
    right.set_title("theirs", loc="left")
    left.set_title("theirs", loc="left")
    race.plot(ax=left)
    sweep.plot(ax=right)
    assert left.get_xlim()[1] >= 50 and left.get_ylim()[0] < 0.1 < 1e4 < left.get_ylim()[1]
    assert entries(left.get_legend()) == ["theirs", *race.names]
    assert left.get_title("left") == right.get_title("left") == "theirs"
    assert entries(right.get_legend()) == ["diverged"]
    assert other.get_position().bounds == place and plt.get_fignums() == [figure.number]
    other.set_ylim(0.5, 2)
    race.plot(ax=other)
    assert other.get_ylim() == (0.5, 2)
    with pytest.raises(ValueError, match="ax must be"):
        race.plot(ax=np.array([left, right]))


def test_a_formula_is_typeset_and_a_broken_one_stays_text():
    labels = [r"$\beta = 1$", r"$\nope$"]
    figure, ax = plt.subplots()
    se.compare(PROBLEM, [se.SGD(label=labels[0]), se.SGD(9.0, label=labels[1])], 2, 1).plot(ax=ax)
    figure.savefig(BytesIO())
    assert entries(ax.get_legend()) == [labels[0], r"\$\nope\$: diverged"]


def test_the_figure_that_plot_makes_is_pyplot_s_current_one(race, sweep):
    for result in (race, sweep):
        assert result.plot() is plt.gcf()


def test_pyplot_holds_no_lab():
    se.labs.race(PROBLEM, [se.SGD()], epochs=2, seeds=1).frame()
    assert not plt.get_fignums()


def test_saving_a_race_as_a_figure_offers_a_call_that_works(race, tmp_path):
    with pytest.raises(ValueError) as refusal:
        race.save(path := tmp_path / "a.pdf")
    call = f"race.plot().savefig({str(path)!r})"
    assert call in str(refusal.value)
    eval(call)
    assert path.read_bytes().startswith(b"%PDF")


@pytest.mark.slow
def test_a_notebook_shows_each_figure_once(race, tmp_path):
    race.save(tmp_path / "race.npz")
    start = "%matplotlib inline\nimport siht_edu as se, matplotlib.pyplot as plt\n"
    cells = [
        start + "race = se.load('race.npz')\nrace.plot()",
        "figure = race.plot()\nplt.savefig('race.png')",
        "figure",
        "assert not plt.get_fignums()",
    ]
    notebook = new_notebook(cells=list(map(new_code_cell, cells)))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [[out for out in cell.outputs if "data" in out] for cell in notebook.cells]
    assert list(map(len, shown)) == [1, 1, 1, 0]
    assert all("SAGA" in out.metadata["image/png"]["alt"] for outs in shown for out in outs)
    assert plt.imread(tmp_path / "race.png").std() > 0.05
