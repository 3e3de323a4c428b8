"""A status is true in any units, and a run that they hold back says so."""

import math
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.reference import SMOOTH, Reference, instance

import siht_edu as se

RNG = np.random.default_rng(0)
G = RNG.standard_normal((300, 3))
Y = G @ [3, -2, 1] + 50 + 0.1 * RNG.standard_normal(300)
COLUMNS = {
    "time": 1.7e9 + RNG.uniform(0, 3e3, 300),
    "revenue": 2e8 + 2e3 * RNG.standard_normal(300),
    "centred": 1e10 * RNG.standard_normal(300),
}
METHODS = [se.GD(), se.SVRG(), se.SAGA(), se.CoordinateDescent()]


@pytest.mark.parametrize("method", [*METHODS, se.IHT(3), se.ISTA(0.01)], ids=str)
@pytest.mark.parametrize(("column", "tol"), [("time", None), ("revenue", 1e-6), ("centred", 1e-6)])
def test_one_huge_column_does_not_pass_for_convergence(method, column, tol):
    table = pd.DataFrame(G, columns=list("abc")).assign(**{column: COLUMNS[column]})
    for kind, y in [(se.LeastSquares, Y), (se.Logistic, Y > 49)]:
        run = se.solve(kind(table, y, 1e-3, intercept=True), method, epochs=100, tol=tol)
        assert run.status == "budget"
        assert "units" in str(run) and repr(column) in str(run) and column in run._repr_html_()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(SMOOTH),
    st.sampled_from(METHODS),
    st.sampled_from(["dense", "csr"]),
    st.sampled_from([None, 1e-5]),
    st.dictionaries(
        st.integers(0, 3),
        st.tuples(st.integers(-12, 12), st.sampled_from([0, 1, 1e3, -1e6, 1e9])),
        max_size=4,
    ),
    st.booleans(),
    st.integers(0, 5),
)
def test_converged_means_near_the_minimum_in_any_units_and_offsets(
    loss, method, form, tol, changes, own_ones, seed
):
    f = instance(loss, intercept=True, N=60, n=4, seed=seed, holes=False)
    least, V = f.value(f.problem().minimizer()), (f.A if own_ones else f.V).copy()
    for column, (power, offset) in changes.items():
        V[:, column] = (V[:, column] + offset) * 10.0**power
    changed = Reference(loss, V, f.y, intercept=not own_ones)
    run = se.solve(changed.problem(form), method, epochs=400, tol=tol)
    if run.status == "converged":
        assert changed.value(run.x) <= least * (1 + 2 * (tol or 1e-7))
    else:
        assert changes


def test_two_columns_that_differ_only_beneath_an_offset():
    V = np.column_stack([np.ones(300), 1 + 1e-9 * G[:, 0]])
    run = se.solve(se.LeastSquares(V, 5 + G[:, 0]), se.GD())
    assert run.objective[-1] > 0.5 and run.status == "budget" and "units" in run.note


def test_a_huge_column_that_explains_most_of_y_does_not_hide_the_rest():
    big = 1e7 * RNG.standard_normal(300)
    run = se.solve(se.LeastSquares(np.column_stack([G, big]), Y - 50 + big), se.GD())
    assert run.objective[-1] > 10 and run.status == "budget"


def test_a_subgradient_that_is_small_only_beside_a_huge_offset():
    V = 1e9 + np.array([[0.0], [1.0], [2.0], [3.0]])
    problem = se.LeastAbsolute(V, V[:, 0], intercept=True)
    assert se.solve(problem, se.GD(1e-40), x0=[0, 1e9 + 1.5]).status == "budget"


def test_a_users_sum_in_uneven_units():
    V = np.column_stack([G, COLUMNS["centred"]])[:20]
    f = Reference("LeastSquares", V, Y[:20])
    step = 1 / np.linalg.eigvalsh(f.hessian())[-1]
    run = se.solve(f.problem("python"), se.GD(step))
    assert run.status == "budget" and "units" in run.note


def test_a_users_sum_converges_where_an_entry_starts_level_and_overflows_far_away():
    def value(x, i):
        return 1 + (x[0] - 1) ** 2 + math.cosh(x[1] - x[0] ** 2)

    def gradient(x, i):
        pull = math.sinh(x[1] - x[0] ** 2)
        return np.array([2 * (x[0] - 1) - 2 * x[0] * pull, pull])

    run = se.solve(se.FiniteSum(value, gradient, 1, 2), se.GD(0.1), epochs=900)
    assert run.status == "converged" and run.x == pytest.approx([1, 1])


@pytest.mark.parametrize("loss", SMOOTH)
def test_redundant_columns_do_not_keep_a_run_from_converging(loss):
    f = instance(loss, N=90, n=3, holes=False)
    V = np.column_stack([f.V, f.V[:, 0], np.eye(3)[np.arange(90) % 3], np.full(90, 0.7), 0 * f.y])
    for tol in (None, 1e-6, 1e-13):
        run = se.solve(getattr(se, loss)(V, f.y, intercept=True), se.GD(), 3000, tol=tol)
        assert run.status == "converged"


def test_on_real_data_the_note_goes_once_the_features_are_standardised():
    data = se.datasets.breast_cancer()
    race = partial(se.compare, methods=[se.GD(), se.SGD(), se.SAGA()], seeds=2)
    raw, standard = (
        race(se.Logistic(d.V, d.y, 1e-3, True, d.names)) for d in (data, data.standardized())
    )
    assert "GD, SGD, SAGA" in str(raw).splitlines()[-1] and "area" in str(raw)
    assert len(str(standard).splitlines()) == 4


def test_sag_is_called_diverged_like_any_other_method():
    problem = se.LeastSquares(np.ones((2000, 1)), np.ones(2000))
    run = se.solve(problem, se.SAG(table="gradients"), steps=50)
    assert run.objective[-1] > 100 * run.objective[0] and run.status == "diverged"
