from functools import partial
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import siht_edu as se
from siht_edu.plots import Band, RaceView, method_style, method_styles, subplots

DATA = se.datasets.regression(40, 4, noise=0.5)
PROBLEM = se.LeastSquares(DATA.V, DATA.y)
AX = subplots()[1]


def drawn(race, x_true=None):
    view = RaceView(race, x_true)
    view.draw(race)
    return view


@given(arrays(float, st.tuples(st.integers(1, 30), st.just(3)), elements=st.floats(0, 1e6)))
def test_a_band_is_the_median_between_quantiles(samples):
    band = Band(AX)
    band.set_data([0, 1, 2], samples)
    outline = band.shade.get_xy()[:, 1]
    assert band.median.get_ydata() == pytest.approx(np.median(samples, axis=0))
    assert (outline[:3] == np.quantile(samples, 0.1, axis=0, method="lower")).all()
    assert (outline[3:5] == np.quantile(samples, 0.9, axis=0, method="higher")[:0:-1]).all()


def test_diverged_runs_count_as_infinite_and_leave_a_cross():
    band = Band(AX)
    band.set_data([0, 1, 2], [[1, 1, 1], [1, 2, np.nan], [1, np.inf, np.inf]])
    assert list(band.median.get_ydata()) == [1, 2, 1e30]
    assert sorted(band.crosses.get_xdata()) == [1, 2]


def test_the_curve_is_the_gap_to_the_least_squares_optimum():
    race = se.compare(PROBLEM, [se.SGD(), se.SGD(batch_size=8), se.SIHT(2)], seeds=3)
    view = drawn(race)
    best = np.linalg.lstsq(DATA.V, DATA.y)[1][0] / 40
    for position, band in enumerate(view.bands[0]):
        expected = np.median([run.objective for run in race[position]], axis=0) - best
        np.testing.assert_allclose(band.median.get_ydata(), expected)
    assert view.axes[0].get_ylabel() == "f − f*"
    assert "may stop above" in view.axes[0].get_title("left")
    assert view.details[1].get_text() == f"γ = {race[1][0].step:.2g}, b = 8"


@pytest.mark.parametrize("step", [1.0, 1e200])
def test_divergence_is_shown_and_leaves_the_axes_to_the_others(step):
    view = drawn(se.compare(PROBLEM, [se.SGD(step), se.SAGA()], seeds=3))
    assert view.details[0].get_text() == "diverged"
    assert len(view.bands[0][0].crosses.get_xdata()) == 3
    assert view.axes[0].get_ylim()[1] < 1e6
    view.figure.savefig(BytesIO())


def test_without_a_minimum_it_plots_f_and_says_so():
    separable = se.Logistic([[1.0], [2.0], [-1.0]], [1, 1, 0])
    run = se.solve(separable, se.GD())
    ax = run.plot().axes[0]
    assert ax.get_ylabel() == "objective f" and "No minimum" in ax.get_title("left")
    assert any(np.array_equal(line.get_ydata(), run.objective) for line in ax.lines)


def test_a_negative_objective_gets_a_linear_axis():
    slope = se.FiniteSum(lambda x, i: -x[0], lambda x, i: -np.ones(1), N=2, n=1)
    ax = se.solve(slope, se.SGD(0.1), epochs=5).plot().axes[0]
    assert ax.get_yscale() == "linear" and ax.get_ylim()[0] < -1


def test_with_few_samples_the_distance_tells_what_the_gap_cannot():
    data = se.datasets.sparse_recovery(30, 60, 2)
    problem, methods = se.LeastSquares(data.V, data.y), [se.SGD(), se.HTP(2)]
    view = drawn(se.compare(problem, methods, 300, 1, keep_iterates=True), data.x_true)
    (dense_gap, _), (dense, sparse) = [[b.median.get_ydata()[-1] for b in p] for p in view.bands]
    assert dense_gap < 1e-6 and dense > 0.1 * np.linalg.norm(data.x_true) and sparse < 1e-10
    assert "N < n" in view.axes[0].get_title("left")
    with pytest.raises(ValueError, match="keep_iterates=True"):
        se.compare(problem, methods, seeds=1).plot(x_true=data.x_true)


def test_a_label_stays_text():
    figure = se.compare(PROBLEM, [se.SGD(label=r"$\nope$"), se.GD()], seeds=2).plot()
    assert r"$\nope$" in [text.get_text() for text in figure.axes[0].texts]
    assert figure._repr_png_()[0].startswith(b"\x89PNG")


def test_every_method_has_a_style_of_its_own():
    classes = [getattr(se, name) for name in dir(se) if name[0].isupper()]
    names = [c.__name__ for c in classes if issubclass(c, se.Method) and c is not se.Method]
    names = [name for name in names if name not in ("UpdateRule", "OutsideSolver")]
    styles = {tuple(method_style(name).values()) for name in [*names, "mini-batch SGD"]}
    assert len(styles) == len(names) + 1  # the reader's own methods share one with StepFunction
    first, *others = method_styles([se.SGD(0.1), se.SGD(0.2), se.SGD(0.3), se.SAG()])
    assert first == method_style("SGD") and others[-1] == method_style("SAG")
    assert len({style["color"] for style in [first, *others]}) == 4


def damped(x, oracle, factor=1.0):
    return x - factor * oracle.step * oracle.gradient(x, oracle.sample())


def test_no_two_of_many_methods_look_alike():
    count = 50
    styles = method_styles([se.SVRG(), *count * [se.StepFunction(damped)], se.SAGA()])
    assert len({tuple(style.values()) for style in styles}) == count + 2
    assert styles[-1] == method_style("SAGA")


def test_variants_of_a_function_are_named_by_what_sets_them_apart():
    race = se.compare(PROBLEM, [partial(damped, factor=f) for f in (0.5, 0.25)], 1, seeds=1)
    titles = [text.get_text() for text in drawn(race).axes[0].texts]
    assert {"damped (factor=0.5)", "damped (factor=0.25)"} <= set(titles)


def test_a_panel_for_each_value_against_steps():
    watch = {"$ count": lambda state: state.steps**2}
    race = se.compare(PROBLEM, [se.SGD(batch_size=8)], 4, seeds=2, records=5, watch=watch)
    left, right = race.plot(of=["objective", "$ count"], by="steps").axes
    assert [left.get_ylabel(), right.get_ylabel()] == ["objective f", "$ count"]
    squares = [[k, k * k] for k in range(0, 21, 5)]
    assert any(line.get_xydata().tolist() == squares for line in right.lines)
    assert right.get_xlim() == (0, 20) and right.get_ylim()[1] > 400
