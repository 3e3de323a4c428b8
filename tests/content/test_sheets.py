"""Every exercise of the course. Answers are called in this process, which is quicker."""

import re

import numpy as np
import pytest
from support.answers import ANSWERS, slip_cells

import siht_edu as se
from siht_edu.checks import SHEET_NAMES, check_source, listings, sheet
from siht_edu.checks.calling import Outcome, call_answer
from siht_edu.checks.cases import evaluate, inputs_of
from siht_edu.checks.scoring import score
from siht_edu.kernels import thresholding

TASKS = [se.exercise(name) for name in se.exercise_names()]
every_task = pytest.mark.parametrize("task", TASKS, ids=se.exercise_names())


def mark(task, answer, seed=1):
    cases = task.draw(seed)
    with np.errstate(all="ignore"):
        return score(
            task, cases, call_answer(answer, inputs_of(task, cases), listings.driver(task))
        )


def mark_values(task, function, seed=1):
    """Mark what `function` computes, even if it is the package's own code."""
    cases = task.draw(seed)
    return score(
        task, cases, Outcome([evaluate(task.as_called(function), c.arguments) for c in cases])
    )


def from_cell(task, source):
    names = {}
    with np.printoptions():
        exec(f"{listings.setup([task])}\n{source}", names)
    return names[task.answer_name]


def test_the_course_has_its_exercises():
    assert len(SHEET_NAMES) >= 10
    assert sorted(ANSWERS) == sorted(task.name for task in TASKS)
    assert len({task.name for task in TASKS}) == len(TASKS) >= 50
    assert {task.kind for task in TASKS} == {"formula", "update", "number", "counterexample"}
    for name in SHEET_NAMES:
        levels = [task.level for task in sheet(name).exercises]
        assert levels[0] == 1 < max(levels)


@every_task
def test_the_text_is_complete(task):
    assert len(task.hints) >= 2
    assert task.slips or task.judge
    for text in (task.statement, task.derivation, *task.hints):
        assert text.strip()
        assert text.count("$") % 2 == 0
        assert text.count("{") == text.count("}")
        assert not re.search(r"[\x00-\x09\x0b-\x1f]", text)  # a backslash that Python ate


@every_task
def test_the_solution_as_shown_gets_full_marks_and_the_stub_none(task):
    assert mark(task, from_cell(task, listings.solution(task))).score == task.points
    assert mark(task, from_cell(task, listings.stub(task))).status == "not attempted"


@every_task
def test_a_differently_written_answer_gets_full_marks(task):
    for seed in range(3):
        result = mark_values(task.variant(seed), ANSWERS[task.name], seed)
        assert result.status == "right", result


@pytest.mark.slow
@every_task
def test_no_mark_depends_on_luck(task):
    for seed in range(40):
        for function in (task.model_answer, ANSWERS[task.name]):
            result = mark_values(task.variant(seed), function, seed)
            assert result.status == "right", (seed, result)
        for slip in (
            listings.wrong_answers(task).values() if seed < 8 and task.kind != "number" else ()
        ):
            assert mark_values(task, slip, seed).score == mark_values(task, slip).score


@every_task
def test_constants_tables_and_nonsense_earn_nothing(task):
    nonsense = [0.0, np.nan, np.inf, "text", [], [[1, 2], [3]], [None, None], np.ones((2, 2, 2))]
    if task.kind == "number":
        assert all(mark(task, value).score == 0 for value in nonsense)
        return
    known = {
        repr(case.arguments): evaluate(task.model_answer, case.arguments) for case in task.draw(2)
    }
    for value in [*nonsense, *known.values()]:
        assert mark_values(task, lambda *_, value=value: value).score == 0
    cases = task.draw(1)
    looked_up = [known.get(repr(case.arguments), 0.0) for case in cases]
    assert score(task, cases, Outcome(looked_up)).score == 0


@every_task
def test_each_slip_gets_its_own_message(task):
    for message, slip in listings.wrong_answers(task).items():
        if task.kind == "number":
            result = mark_values(task, slip)
        else:
            result = mark(task, slip)
            result = mark_values(task, slip) if "package's own" in result.message else result
        assert result.score < task.points, message
        assert result.slip == message
        assert result.message.isascii(), "add the sign to checks/spelling.py"


@every_task
def test_each_slip_is_named_when_it_is_typed_into_a_cell(task):
    for message, cell in slip_cells(task).items():
        result = check_source(task, cell, seed=1)
        assert result.slip == message or "siht_edu.content" in cell, result


@pytest.mark.parametrize("task", [task for task in TASKS if task.kind == "number"], ids=repr)
def test_numbers_differ_by_student_and_are_not_given_away(task):
    variants = [task.variant(seed) for seed in range(1, 9)]
    values = [variant.draw()[0].expected for variant in variants]
    assert len(set(values)) >= 5
    assert len({variant.task() for variant in variants}) >= 7
    rounded = values[0] if isinstance(values[0], int) else float(f"{values[0]:.4g}")
    assert mark(variants[0], rounded).status == "right"
    wrong = mark(variants[0], rounded * 1.003)
    assert wrong.score == 0
    assert "expected" not in wrong.message


@pytest.mark.parametrize(
    ("name", "attempt", "words"),
    [
        (
            "constant-norm-noise",
            lambda m, v: [[m + v**0.5, 0], [m - v**0.5, 0]],
            "differ in length",
        ),
        ("constant-norm-noise", lambda m, v: [[m, v], [m, -v]], "not v"),
        ("bouncing-start", lambda slope, step: slope * step, "falls to"),
        ("bouncing-start", lambda slope, step: 1000.0, "so far away"),
        ("harmful-strata", lambda ratio: [1, 1, 1, 1], "equal"),
        ("uphill-table", lambda G: -G, "mean direction"),
        ("harmful-snapshot", lambda h, a, x, factor: x, "0 times"),
        ("separated-pair", lambda d: [[2, 0], [2 + d, 0]], "only"),
        ("bad-fixed-point", lambda step: [[1, 2 / step], [1, 0]], "not a fixed point"),
        ("bad-fixed-point", lambda step: [[1, 1], [1, 0]], "is only"),
        ("misleading-noise", lambda m: [m], "keeps the first"),
        ("assumption-breaker", lambda V, y: [0, y[0] / V[0, 1]], "both sides"),
        ("claim2-counterexample", lambda factor: [[1], [2]], "invertible"),
        ("lemma3-counterexample", lambda a, step: [0, 0], "No coordinate is dropped"),
        ("descent-counterexample", lambda a, step: [1, [a, a]], "does not allow"),
        ("descent-counterexample", lambda a, step: [0, [a, a]], "does not go up"),
        ("misleading-units", lambda V, y, j: np.eye(3)[j], "positive"),
        ("misleading-units", lambda V, y, j: np.full(3, 1e300), "below 10^6"),
    ],
)
def test_a_failed_counterexample_is_told_which_condition_it_misses(name, attempt, words):
    result = mark(se.exercise(name), attempt)
    assert result.score == 0
    assert words in result.message


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("lemma3-counterexample", lambda a, step: [a / step, 0]),
        ("bad-fixed-point", lambda step: ([0.1 / step, 0.1], [0, 0.1])),
        ("bouncing-start", lambda slope, step: np.array([slope * step / 2])),
    ],
)
def test_counterexamples_on_the_boundary_are_accepted(name, answer):
    for seed in range(20):
        assert mark_values(se.exercise(name), answer, seed).status == "right"


def test_a_slip_is_not_named_if_it_would_spoil_values_that_are_right():
    task = se.exercise("batch-variance")
    result = mark(task, lambda G, b: G.var(axis=0).sum() * (len(G) - b) / b / (len(G) - 1))
    assert "0/0" in result.message
    assert "divides by N-1" not in result.message


def test_a_pair_in_the_wrong_order_is_told_so():
    task = se.exercise("error-split")
    assert "reverse order" in mark_values(task, lambda *x: task.model_answer(*x)[::-1]).message


def test_nearly_right_shortcuts_do_not_get_full_marks():
    def floor_plus_one(N, sigma2, target):
        return min(N, int(N * sigma2 / (sigma2 + (N - 1) * target)) + 1)

    def at_least_one(train, test):
        return (test - train.mean(axis=0)) / np.maximum(train.std(axis=0), 1)

    assert mark(se.exercise("batch-size-for-variance"), floor_plus_one).status == "partly right"
    assert mark(se.exercise("standardise-test"), at_least_one).status == "wrong"


def test_the_shown_standardisation_survives_an_inexact_constant():
    train = np.full((3, 1), 0.1)
    assert train.std() > 0
    assert se.exercise("standardise-test").model_answer(train, np.ones((1, 1))) == pytest.approx(
        0.9
    )


def replayed(method, V, y, x0, batches):
    batches = np.reshape(batches, (len(batches), -1))
    return se.solve(se.LeastSquares(V, y), method, x0=x0, batches=batches).x


PACKAGE = {
    "batch-variance": lambda G, b: se.theory.batch_variance(G, b),
    "inclusion-covariance": lambda N, b: se.theory.inclusion_covariance(N, b),
    "sample-gradients": lambda V, y, x, l2: se.LeastSquares(V, y, l2=l2).sample_gradients(x),
    "keep-largest": lambda x, s: se.hard_threshold(x, s) if s else 0 * x,
    "sag-last-iterate": lambda V, y, x0, step, order: replayed(
        se.SAG(step, table="gradients"), V, y, x0, order
    ),
    "saga-last-iterate": lambda V, y, x0, step, order: replayed(se.SAGA(step), V, y, x0, order),
    "siht-last-iterate": lambda V, y, x0, step, s, batches: replayed(
        se.SIHT(s, step, batches.shape[1]), V, y, x0, batches
    ),
}


@pytest.mark.parametrize("name", PACKAGE)
def test_the_package_agrees_with_the_exercise_but_earns_nothing(name):
    task = se.exercise(name)
    assert mark_values(task, PACKAGE[name]).status == "right"
    result = mark(task, PACKAGE[name])
    assert result.score == 0
    assert "package's own" in result.message


def test_a_compiled_kernel_of_the_package_earns_nothing_either():
    def shrink(x, t):
        shrunk = x.copy()
        thresholding.soft_threshold(x, t, shrunk)
        return shrunk

    task = se.exercise("shrink")
    assert mark_values(task, shrink).status == "right"
    assert "package's own" in mark(task, shrink).message


def test_the_figures_quoted_in_the_solutions():
    instance = np.repeat(np.eye(2), 2, axis=0), np.ones(4), np.array([1.0, 0.0]), 0.8, 1, 3
    assert se.exercise("expected-next-value").model_answer(*instance) == pytest.approx(451 / 900)
    assert se.exercise("dropped-terms").model_answer(*instance) == pytest.approx(2 / 15)


def test_the_corrected_bound_holds_on_every_case():
    for seed in range(5):
        for case in se.exercise("descent-bound").draw(seed):
            V, y, x, step, b, _ = case.arguments.values()
            exact = ANSWERS["expected-next-value"](V, y, x, step, np.count_nonzero(x), b)
            assert exact <= case.expected


def test_a_method_may_use_the_packages_building_blocks():
    def siht(V, y, x, step, s, batches):
        for batch in batches:
            x = se.hard_threshold(x - step * se.LeastSquares(V, y).gradient(x, batch), s)
        return x

    assert mark(se.exercise("siht-last-iterate"), siht).status == "right"
