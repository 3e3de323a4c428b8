"""What a check calls an attempt, and what it tells of a wrong one."""

import ast
import re

import numpy as np
import pytest

import siht_edu as se
from siht_edu.checks import Sheet, catalogue, check_source, listings
from siht_edu.checks.values import from_code

TURNS = [se.exercise(name) for name in catalogue.turn_names()]
WITHOUT_GAPS = [task for task in TURNS if task.start and "..." not in listings.stub(task)]


def changed(name, edits):
    task = se.exercise(name)
    return check_source(task, listings.edited(task.model_answer, edits), seed=1)


def shown(result, label):
    return np.array(ast.literal_eval(re.search(rf"^{label}: +(.*)", result.evidence, re.M)[1]))


def test_comments_and_layout_are_no_attempt():
    for task in TURNS:
        on_fewer_lines = ast.unparse(ast.parse(listings.stub(task)))
        on_more_lines = re.sub(r"(?m)(?<= = )(.*)$", r"(  # a remark\n\1\n)", on_fewer_lines)
        for source in on_fewer_lines, on_more_lines:
            assert check_source(task, source).status == "not attempted", source


def test_the_starting_code_in_a_script_is_no_attempt():
    """Python compiles `np.mean(...)` differently if the import is in the same file."""
    task, names = se.exercise("held-out-error"), {}
    exec(f"import numpy as np\n{listings.stub(task)}", names)
    assert task.check(names[task.answer_name]).status == "not attempted"


@pytest.mark.parametrize("task", WITHOUT_GAPS, ids=repr)
def test_changed_code_that_gives_the_starting_values_is_wrong_and_told_why(task):
    source = listings.stub(task).replace("\n    return ", "\n    result = ") + "\n    return result"
    result = check_source(task, source, seed=1)
    assert result.status == "wrong" and result.slip


def test_nesterov_with_the_old_velocity_is_a_named_slip():
    result = changed("my-nesterov", {"g + beta * new_velocity": "g + beta * velocity"})
    assert result.status == "wrong" and "heavy ball" in result.slip


@pytest.mark.parametrize(
    ("new_x", "status"),
    [
        ("...", "not attempted"),
        ("... * step", "not attempted"),
        ("[... for entry in x]", "not attempted"),
        ("x[...] + g[..., k - k] + g[None, ...][0]", "wrong"),
        ("x.ellipsis", "crashed"),
    ],
)
def test_one_gap_that_is_left_is_told_from_an_index(new_x, status):
    assert changed("my-heavy-ball", {"x - step * new_velocity": new_x}).status == status


@pytest.mark.parametrize("estimate", ["(g - table[batch])", "(g - table[batch]).mean()", "g[0]"])
def test_the_values_shown_are_those_of_one_call_on_the_input_shown(estimate):
    task, edits = se.exercise("my-saga"), {"(g - table[batch]).mean(axis=0)": estimate}
    result, names = changed(task.name, edits), {}
    exec(listings.edited(task.model_answer, edits), names)
    given = from_code("\n".join(re.findall(r"(?m)^\w+ = .*", result.evidence)))
    for label, function in ("yours", names["my_saga"]), ("expected", task.model_answer):
        value = function(*map(np.array, given.values()))
        np.testing.assert_allclose(shown(result, label), value, rtol=1e-7, strict=True)


def test_a_result_that_breaks_the_checks_next_call_is_described_itself():
    result = changed("my-fista", {"return oracle.prox(": "return x, x, oracle.prox("})
    assert result.status == "wrong" and "shape (3, 1)" in result.explanation


def test_a_later_call_is_shown_with_its_own_arguments():
    result = changed("my-fista", {"(k + 2)": "(k + 3)"})  # the first two steps have no momentum
    *start, later = re.findall(r"(?m)^\w+ = .*", result.evidence)
    x, h, step = map(np.array, from_code("\n".join(start)).values())
    for _ in range(2):
        x = x - step * h * x - 0.1 * step
    assert "Call 3" in result.evidence
    assert from_code(later)["x"] == pytest.approx(x)


def test_a_driven_answer_may_not_borrow_from_the_package():
    def twice(answer, x):
        return answer(answer(x))

    sheet = Sheet("toy", "Toy")

    @sheet.exercise(
        title="T", statement="S", cases=lambda rng: [{"x": rng.normal(size=1)}], drive=twice
    )
    def kept(x):
        return x

    assert check_source(*sheet.exercises, "def kept(x): return x").status == "right"
    result = check_source(*sheet.exercises, "def kept(x): return se.hard_threshold(x, 1)")
    assert result.status == "wrong"


@pytest.mark.parametrize(
    ("value", "fitting", "misleading"),
    [
        ("np.sqrt(-h)", "root of a negative", "zero"),
        ("np.log(-h)", "logarithm of a negative", "zero"),
        ("np.log(0 * h)", "logarithm of zero", "negative"),
        ("np.float64(h) / 0 * 0", "division by zero", "negative"),
        ("np.exp(1000 * h)", "too large", "zero"),
        ("np.nan", "negative", "overflow"),  # NumPy reports nothing here, as always in a browser
        ("np.inf", "overflow", "negative"),
    ],
)
def test_the_advice_fits_what_is_not_finite(value, fitting, misleading):
    result = changed("parabola-rate", {"np.abs(roots).max()": value})
    assert fitting in result.explanation and misleading not in result.explanation
    assert value in result.explanation or value in ("np.nan", "np.inf")


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("my-heavy-ball", {"beta * velocity + g": "g if k == 0 else beta * velocity + g"}),
        ("my-nesterov", {"beta * velocity + g": "g if k == 0 else beta * velocity + g"}),
        ("adam-direction", {"m_hat / np.sqrt(v_hat)": "np.clip(m_hat / np.sqrt(v_hat), -2, 2)"}),
        ("frozen-path", {"G[order]": "(G - G.mean(axis=0))[order]"}),
    ],
)
def test_an_answer_may_rely_on_what_is_true_of_every_real_state(name, edits):
    assert changed(name, edits).status == "right"
