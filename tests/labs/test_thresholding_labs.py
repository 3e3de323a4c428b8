"""The labs of lessons 06 to 08 at the ends of their controls, and what their views draw."""

from itertools import product

import numpy as np
import pytest
from pytest import approx

import siht_edu as se
from siht_edu import theory

DATA = se.datasets.sparse_recovery(24, 8, 2, seed=1)
ERRORS = np.random.default_rng(0).normal(size=24)
LABS = {
    "projection": lambda: se.labs.projection(),
    "majorisation": lambda: se.labs.majorisation(),
    "paths": lambda: se.labs.coefficient_paths(se.LeastSquares(DATA.V, DATA.y), DATA.x_true),
    "support": lambda: se.labs.support_over_time(DATA.V, DATA.x_true, ERRORS),
    "stationarity": lambda: se.labs.stationarity(),
    "rules": lambda: se.labs.batch_rules(DATA.V, DATA.x_true, ERRORS),
    "step": lambda: se.labs.one_step(theory.counterexample("swap_least_squares")),
}


@pytest.mark.parametrize("name", LABS)
def test_the_ends_of_the_controls_are_drawn(name):
    lab = LABS[name]()
    ends = [(control.options[0], control.options[-1]) for control in lab.controls.values()]
    corners = list(product(*ends))
    for values in [corners[0], corners[-1]] if lab.heavy else corners:
        settings = dict(zip(lab.controls, values, strict=True))
        lab.set(**settings)
        assert lab.settings.items() >= settings.items() and lab.result is not None


def test_the_hard_graph_has_a_gap_at_each_jump():
    inputs, outputs = LABS["projection"]().view.curves[0].get_data()
    assert inputs[np.flatnonzero(np.isnan(outputs)) + 1] == approx([-1, 1], abs=0.011)


def test_paths_show_each_nonzero_entry_once_and_bounds_only_for_iht():
    lab = LABS["paths"]()
    drawn = np.r_[lab.view.right.get_ydata(), lab.view.wrong.get_ydata()]
    iterates = lab.result.run.iterates
    assert sorted(drawn[~np.isnan(drawn)]) == sorted(iterates[iterates != 0])
    lab.set(method="HTP")
    assert not len(lab.view.bound.get_xdata()) and not lab.view.challenger.shade.get_visible()


def test_the_floor_and_the_gap_are_those_of_the_noisy_problem_on_the_true_support():
    lab = LABS["support"]()
    lab.set(noise=0.4)
    targets = DATA.y + 0.4 * ERRORS
    columns = DATA.V[:, DATA.x_true != 0]
    floor = theory.stationary_gap(se.LeastSquares(columns, targets), 0.1, 10)
    assert lab.view.floor.get_ydata() == approx([floor, floor])
    least = np.linalg.lstsq(columns, targets)[1][0] / 24
    values = np.mean((lab.result.iterates @ DATA.V.T - targets) ** 2, axis=1)
    assert lab.result.gaps[0] == approx(values - least)
    assert ((lab.view.image.get_array() > 0) == (lab.result.iterates != 0).T).all()


@pytest.mark.parametrize("name", ["swap_least_squares", "swap_two_samples", "noisy_minimizer"])
def test_one_step_lists_the_outcomes_whose_mean_it_reports(name):
    case = theory.counterexample(name)
    result = se.labs.one_step(case).result
    assert case.problem.values(result.after).mean() == approx(result.sides.expected)
    assert (result.curves.expected <= result.curves.theorem_a + 1e-12).all()


def test_one_step_refuses_a_single_sample():
    with pytest.raises(ValueError, match="at least two samples"):
        se.labs.one_step(theory.counterexample("claim2"))
