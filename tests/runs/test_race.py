"""Watched and timed races, their tables, and adding one race to another."""

import multiprocessing
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx

import siht_edu as se

DATA = se.datasets.regression(40, 4, noise=0.5)
PROBLEM = se.LeastSquares(DATA.V, DATA.y)
BEST = np.linalg.lstsq(DATA.V, DATA.y)[1][0] / 40
WATCH = {"error": lambda state: np.linalg.norm(state.x - DATA.x_true), "x": lambda state: state.x}
METHODS = [se.GD(0.1), se.SGD(0.05), se.SAGA()]


def gd_gaps(steps):
    x, gaps = np.zeros(4), []
    for _ in range(steps + 1):
        gaps.append(np.mean((DATA.V @ x - DATA.y) ** 2) - BEST)
        x = x - 0.1 * 2 * DATA.V.T @ (DATA.V @ x - DATA.y) / 40
    return np.array(gaps)


@pytest.fixture(scope="module")
def race():
    return se.compare(PROBLEM, METHODS, 20, seeds=[4, 1, 2], records=21, watch=WATCH)


def test_watched_values_are_in_the_curves_and_the_table(race):
    steps, errors = race.curves(1, of="error", by="steps")
    assert steps.tolist() == list(range(0, 801, 40))
    ends = [se.solve(PROBLEM, METHODS[1], 20, seed).x for seed in (4, 1, 2)]
    assert errors[:, -1] == approx(np.linalg.norm(ends - DATA.x_true, axis=1))
    assert race.table()[1]["error"] == approx(np.median(errors[:, -1]))
    assert race.curves(0, of="gap")[1][0] == approx(gd_gaps(20))


def test_tables_show_the_spread_over_the_seeds():
    race = se.compare(PROBLEM, [se.SGD(0.05)], 2, seeds=14, records=81)
    paths = np.array([run.objective for run in race[0]])
    level = paths.min(axis=1).max()
    for rows, column, values in [
        (race.table(spread=True), "objective", paths[:, -1]),
        (race.at(1, spread=True).table(), "objective at 1 epochs", paths[:, 40]),
        (
            race.cost_to(level, "objective", "steps", spread=True).table(),
            f"steps to objective {level:g}",
            (paths <= level).argmax(axis=1),
        ),
    ]:
        assert rows[0][column] == np.median(values)
        assert rows[0][f"{column}, 10%"] == np.quantile(values, 0.1, method="lower")
        assert rows[0][f"{column}, 90%"] == np.quantile(values, 0.9, method="higher")


def test_values_at_a_cost_and_the_cost_of_a_value(race):
    gaps = gd_gaps(20)
    _, *cells = race.at([0, 7.9, 20, 21], of="gap").table()[0].values()
    assert cells == approx([gaps[0], gaps[7], gaps[20], np.nan], nan_ok=True)
    gd, sgd, _ = (row["objective at 400 steps"] for row in race.at(400, by="steps").table())
    assert np.isnan(gd) and sgd == np.median([run.objective[10] for run in race[1]])
    assert list(race.cost_to(gaps[5] * 1.01).table()[0].values())[1:] == [5, "3 of 3"]
    assert list(race.cost_to(0).table()[1].values())[1:] == [np.inf, "0 of 3"]


def test_a_diverged_method_is_infinite_in_every_table():
    race = se.compare(PROBLEM, [se.SGD(1e9)], seeds=2, watch=WATCH)
    assert race.table()[0]["error"] == race.at(30).table()[0]["objective at 30 epochs"] == np.inf


def test_a_frame_has_a_row_for_each_record_of_each_run(race):
    frame = race.to_frame()
    assert len(frame) == 3 * 3 * 21 and "x" not in frame
    one = frame[(frame.method == "SAGA") & (frame.seed == 1)]
    alone = se.solve(PROBLEM, se.SAGA(), 20, seed=1, records=21, watch=WATCH)
    assert one.gap.tolist() == approx(alone.objective - BEST, abs=1e-12)
    assert one.error.tolist() == approx(alone.watched["error"])
    assert one.steps.tolist() == alone.record_steps.tolist() and one.seconds.is_monotonic_increasing


class Napping:
    """A step function that sleeps, and counts how many runs are inside it at once."""

    def __init__(self):
        self.inside, self.most, self.lock = 0, 0, threading.Lock()

    def __call__(self, x, oracle):
        with self.lock:
            self.inside += 1
            self.most = max(self.most, self.inside)
        time.sleep(0.002)
        with self.lock:
            self.inside -= 1
        return x - 0.1 * oracle.gradient(x)


def test_seconds_come_only_from_runs_that_went_one_at_a_time():
    napping = Napping()
    race = se.compare(PROBLEM, [napping], epochs=5, seeds=3, records=6, workers=3)
    assert race.to_frame().seconds.isna().all()
    napping.most = 0
    seconds, values = race.curves(0, by="seconds")
    assert napping.most == 1 and (seconds >= 0.002 * np.arange(6)).all()
    assert values[0] - BEST == approx(gd_gaps(5))
    napping.most = 0
    assert race.cost_to(1e9, by="seconds") and race.to_frame().seconds.notna().all()
    assert napping.most == 0  # timed once, for all later questions


def test_a_method_without_randomness_is_still_timed_once_for_each_seed():
    race = se.compare(PROBLEM, [se.GD()], seeds=3, workers=1)
    race.at(1, by="seconds")
    assert race.to_frame().groupby("seed").seconds.last().nunique() == 3


def test_a_budget_of_seconds_runs_one_at_a_time():
    napping = Napping()
    race = se.compare(PROBLEM, [napping, se.SGD()], seconds=0.03, seeds=2, records=4)
    assert napping.most == 1 and all(run.steps <= 16 for run in race[0])
    assert all(run.record_seconds[-1] >= 0.02 for run in race[1])
    assert race.plot().axes[0].get_xlabel() == "seconds"
    with pytest.raises(ValueError, match="one at a time"):
        se.compare(PROBLEM, METHODS, seconds=1, workers=2)


def spawned():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, pytest.param(spawned, marks=pytest.mark.slow)]
)
def test_an_executor_gives_the_same_race_even_with_lambdas(race, pool):
    methods = [*METHODS, lambda x, oracle: x - 0.1 * oracle.gradient(x)]
    with pool() as executor:
        sent = se.compare(PROBLEM, methods, 20, [4, 1, 2], None, 21, watch=WATCH, executor=executor)
    assert sent.table()[:3] == race.table() and sent[3][0].problem is PROBLEM
    assert sent.curves(3, of="gap")[1][0] == approx(gd_gaps(20))


def test_added_seeds_join_their_method_and_other_runs_get_a_row(race):
    more = se.compare(PROBLEM, [se.SGD(0.05), se.SVRG()], 20, [7], records=21, watch=WATCH)
    whole = se.compare(PROBLEM, [se.SGD(0.05)], 20, [4, 1, 2, 7], records=21, watch=WATCH)
    both = race + more
    assert both.names == [*race.names, "SVRG"] and len(race[1]) == 3
    assert np.array_equal(both.curves(1)[1], whole.curves(0)[1])
    assert (race + whole).names[-1] == "SGD (step=0.05) #2"  # no seed is counted twice
    near = se.compare(PROBLEM, [se.SGD(0.05001)], 20, [7], records=21, watch=WATCH)
    assert len((race + near).names) == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"epochs": 21}, "same budget: epochs=20, not epochs=21"),
        ({"steps": 20}, "same budget"),
        ({"records": 5}, "records=21, not records=5"),
        ({"watch": None}, "same watchers"),
        ({"x0": np.ones(4)}, "same start"),
        ({"problem": se.LeastSquares(DATA.V, DATA.y, l2=1e-4)}, "same problem"),
        ({"problem": se.LeastSquares(DATA.V, DATA.y, intercept=True)}, "same problem"),
    ],
)
def test_races_on_other_terms_are_not_added(race, change, message):
    terms = {"problem": PROBLEM, "epochs": 20, "records": 21, "watch": {"error": id, "x": id}}
    with pytest.raises(ValueError, match=message):
        race + se.compare(methods=[se.GD()], **terms | change)


def test_bad_questions_are_named(race):
    for ask, message in [
        (lambda: race.at(1, of="loss"), "'objective', 'gap', 'error', 'x', not 'loss'"),
        (lambda: race.plot(of="x"), "one number at each record"),
        (lambda: race.plot(by="minutes"), "by must be one of"),
        (lambda: race.at(-1), "at least 0"),
        (lambda: se.compare(PROBLEM, METHODS, watch={"a": 1}), "must be a function"),
        (lambda: se.compare(se.Logistic([[1], [-1]], [1, 0]), [se.GD()]).cost_to(1), "no minimum"),
    ]:
        with pytest.raises(ValueError, match=message):
            ask()


def test_a_method_that_is_none_sits_out():
    assert se.compare(PROBLEM, [None, se.GD()], 1).names == ["GD"]
