"""`Exercise.check`, as a student meets it in a notebook."""

import os
import subprocess
import sys
import time
import warnings
from fractions import Fraction

import numpy as np
import pytest
from numba import njit

import siht_edu as se
from siht_edu.checks import process

TASK = se.exercise("batch-variance")
STRAY_N = 86
ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere only used memory counts")


def right(G, b):
    return G.var(axis=0).sum() * (len(G) - b) / (b * max(len(G) - 1, 1))


def endless(G, b):
    while b > 0:
        b = b % 7 + 1
    return b


def hog(G, b):
    kept = []
    while True:
        kept.append(np.empty(2**26))


def filler(G, b):
    kept = np.ones(2**24)
    time.sleep(60)
    return kept


def unwritten():
    raise NotImplementedError


def noisy(G, b):
    print("x" * 10**5)
    warnings.warn("overflow", stacklevel=1)
    return right(G, b)


@pytest.mark.parametrize(
    "answer",
    [right, noisy, lambda G, b: Fraction(right(G, b)), lambda G, b: np.array([right(G, b)])],
)
def test_right_answers_get_full_marks_however_written(answer):
    result = TASK.check(answer)
    assert (result.status, result.score) == ("right", result.points)


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (None, "not attempted", "Write batch_variance"),
        (0.5, "wrong", "must be a function"),
        (lambda G, b: 0.0, "wrong", "same value"),
        (lambda G, b: print(b), "wrong", "returns None"),
        (lambda G, b: np.nan, "wrong", "not finite"),
        (lambda G, b: b * 10**400, "wrong", "not finite"),
        (lambda G, b: np.ones(2), "wrong", "must be a number"),
        (lambda G, b: 2 * right(G, b), "wrong", "2 times"),
        (lambda G, b: round(right(G, b), 4), "wrong", "Do not round"),
        (lambda G, b: right(G, b) / STRAY_N**b, "wrong", "reads STRAY_N from the notebook"),
        (njit(lambda G, b: right(G, b)), "crashed", "only other @njit functions"),
        (lambda G, b: G.var(axis=0).sum() / b, "wrong", "with replacement"),
        (lambda G, b: unwritten(), "crashed", "calls unwritten"),
        (lambda G, b: print("\ud800"), "wrong", "printed:  ?"),
        (lambda G, b: (loop := [], loop.append(loop))[0], "wrong", "must be a number"),
        (lambda G: 0, "crashed", "TypeError"),
        (lambda G, b: G.var() ^ 2, "crashed", "a power is written **"),
        (lambda G, b: G[99], "crashed", "G[99]"),
        (lambda G, b: sys.exit(), "crashed", "SystemExit"),
        (lambda G, b: os._exit(0), "stopped", "ended the process"),
        (lambda G, b: os.abort(), "stopped", "ended the process"),
        pytest.param(hog, "stopped", "memory", marks=ON_LINUX),
        (endless, "stopped", "time"),
    ],
)
def test_each_way_to_fail_is_told_apart(answer, status, words):
    result = TASK.check(answer, seconds=0.5)
    assert (result.status, result.score) == (status, 0)
    assert words in result.message


def test_compiled_answers_work_and_an_endless_compiled_helper_is_stopped():
    @njit
    def compiled(G, b):
        N, total = len(G), 0.0
        for j in range(G.shape[1]):
            total += G[:, j].var()
        return total * (N - b) / (b * (N - 1))

    result = TASK.check(compiled, seconds=0.5)
    assert result.status == "partly right"
    assert "ZeroDivisionError" in result.message
    assert "return total" in result.message
    helper = njit(endless)
    assert TASK.check(lambda G, b: helper(G, b), seconds=0.3).status == "stopped"


def test_without_a_cpu_timer_waiting_for_the_machine_still_costs_nothing():
    program = (
        "import signal, sys, time; vars(signal).pop('setitimer', 0)\n"
        "from siht_edu.checks.limits import limit_cpu\n"
        "with limit_cpu(0.3, sys.stdout.buffer): time.sleep(0.8)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


def test_an_edge_case_or_a_changed_input_costs_half():
    def centres_in_place(G, b):
        G -= G.mean(axis=0)
        return right(G, b)

    result = TASK.check(centres_in_place)
    assert result.score == result.points / 2
    assert "changes its input G in place" in result.message
    result = TASK.check(lambda G, b: right(G, b) if len(G) > 1 else 1.0)
    assert result.score == result.points / 2
    assert "only one sample" in result.message


def test_the_failing_input_can_be_pasted_and_gives_the_values_shown():
    evidence = TASK.check(lambda G, b: right(G, b) + 1).evidence
    code, values = evidence.split("\n\n")
    names = {"np": np}
    exec(code, names)
    assert names["G"].shape == (3, 1)
    shown = [float(line.split()[1]) for line in values.splitlines()]
    assert shown == pytest.approx(right(names["G"], names["b"]) + np.array([1, 0]))


def test_a_table_of_every_case_seen_so_far_earns_nothing():
    seen = [case for _ in range(5) for case in TASK.draw()]
    table = {repr(list(case.arguments.values())): case.expected for case in seen}
    assert TASK.check(lambda G, b: table.get(repr([G, b]), 0.0)).score == 0


def test_the_model_answer_cannot_be_borrowed():
    for answer in (TASK.model_answer, lambda G, b: 1.0 * TASK.model_answer(G, b)):
        result = TASK.check(answer)
        assert result.score == 0
        assert "package's own" in result.message


def test_a_number_from_the_package_earns_nothing_in_a_live_notebook(monkeypatch):
    task = se.exercise("finite-population-factor")
    history = ["import siht_edu as se", "z = se.theory.f(83, 6)", "finite_population_factor = z"]
    monkeypatch.setattr(sys.modules["__main__"], "_ih", history, raising=False)
    assert "package's own siht_edu.theory.f" in task.check(task.draw()[0].expected).message
    history.append("finite_population_factor = 77 / 82")
    assert task.check(task.draw()[0].expected).status == "right"


def test_what_a_student_prints_stays_text():
    page = TASK.check(lambda G, b: print("<script>")).html()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


@pytest.mark.parametrize(("answer", "words"), [(endless, "time"), (filler, "memory")])
def test_the_limits_hold_without_those_that_only_linux_has(answer, words, monkeypatch):
    without = "import signal; vars(signal).pop('setitimer', 0);"
    monkeypatch.setattr(process, "_LAUNCH", without + process._LAUNCH)
    monkeypatch.setattr(process, "CAPS_MEMORY", False)
    monkeypatch.setattr(process.Child.start, "__defaults__", (2**40,))
    monkeypatch.setattr(process, "_waiting", [])
    start, size = process.Child.start, 2**27 if words == "memory" else 2**40
    monkeypatch.setattr(
        process.Child, "start", lambda child, s: (start(child, s), setattr(child, "memory", size))
    )
    result = TASK.check(answer, seconds=0.3 if words == "time" else 30)
    process._waiting.pop().close()
    assert result.status == "stopped"
    assert f"out of {words}" in result.message


def test_hints_come_in_stages_and_a_wrong_name_gets_a_suggestion():
    assert len({TASK.hint() for _ in TASK.hints}) == len(TASK.hints)
    assert "def batch_variance" in TASK.solution()
    with pytest.raises(ValueError, match="did you mean 'batch-variance'"):
        se.exercise("batch_variance")
