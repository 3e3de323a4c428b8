"""The forms that a lesson's exercise can take."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import siht_edu as se
from siht_edu.checks import Lesson, catalogue, check_notebook, check_source, listings
from siht_edu.checks.turns import with_turns

LESSON = Lesson()
TEXT = {"title": "T", "statement": "S", "hints": ["one", "two"]}


def vectors(rng):
    for k in range(3):
        x, g, velocity = rng.normal(size=(3, 2))
        yield {"x": x, "g": g, "step": 0.1, "k": k, "velocity": velocity}


@LESSON.turn(
    **TEXT,
    cases=vectors,
    start={"beta * velocity + g": "..."},
    slips={"The old velocity must decay.": {"beta * velocity": "velocity"}},
)
def toy_ball(x, g, step, k, velocity, beta=0.9):
    velocity = beta * velocity + g
    return x - step * velocity, velocity


def two_steps(answer, x, step):
    from types import SimpleNamespace

    oracle = SimpleNamespace(step=step, gradient=lambda x: 2 * x)
    return answer(answer(x, oracle), oracle)


@LESSON.turn(
    **TEXT,
    cases=lambda rng: [{"x": rng.normal(size=2), "step": step} for step in (0.1, 0.2)],
    drive=two_steps,
    start={"oracle.gradient(ahead)": "oracle.gradient(x)"},
    slips={"Step from x.": {"return x": "return ahead"}},
)
def toy_extragradient(x, oracle):
    ahead = x - oracle.step * oracle.gradient(x)
    return x - oracle.step * oracle.gradient(ahead)


ball, extragradient = LESSON.turns


@pytest.mark.parametrize("task", LESSON.turns, ids=repr)
def test_in_process_live_and_saved_agree(task):
    (slip,) = task.slips.values()
    for source, status in [
        (listings.solution(task), "right"),
        (listings.edited(task.model_answer, slip), "wrong"),
        (listings.stub(task) + "  # a remark", "not attempted"),
    ]:
        names = {}
        exec(source, names)
        notebook = {"cells": [{"cell_type": "code", "source": source}]}
        results = [
            check_source(task, source),
            task.check(names[task.answer_name]),
            check_notebook(notebook, [task])[task.name],
        ]
        assert {(r.status, r.slip, r.explanation) for r in results} == {
            (status, next(iter(task.slips)) if status == "wrong" else "", results[0].explanation)
        }


def test_a_student_may_move_a_default_setting():
    assert check_source(ball, listings.solution(ball).replace("0.9", "0.5")).status == "right"


def test_only_a_right_answer_is_made_into_a_method(monkeypatch, capsys):
    monkeypatch.setattr(catalogue, "exercise", lambda name: ball)
    call = "se.your_turn('toy-ball', make, step=0.5)"
    names = {"se": se, "make": lambda rule, step: SimpleNamespace(rule=rule, step=step)}
    exec("def toy_ball(x, g, step, k, velocity, beta): return x[99]", names)
    assert eval(call, names) is None
    assert "IndexError" in capsys.readouterr().out
    exec(listings.solution(ball), names)
    method = eval(call, names)
    assert method.step == 0.5 and method.rule.__wrapped__ is names["toy_ball"]


def test_a_placeholder_becomes_the_cells_and_the_authors_check_stays():
    texts = ["before", "<!-- your turn: toy-ball -->", "after"]
    cells = with_turns([{"id": f"c{k}", "source": text} for k, text in enumerate(texts)], [ball])
    endings = ["--task", "", "--check", "--hints", "--hint-2", "--solution"]
    assert [c["id"] for c in cells] == ["c0", *(f"toy-ball{end}" for end in endings), "c2"]
    cells[3]["source"] = "the author's figure"
    assert with_turns(cells, [ball]) == cells
    with pytest.raises(ValueError, match="your turn: toy-extragradient"):
        with_turns(cells, [extragradient])


_NUMPY_ALONE = """
import sys
import numpy
absent = "nbformat IPython cloudpickle numba scipy matplotlib psutil subprocess"
sys.modules.update(dict.fromkeys(absent.split()))
from siht_edu import checks
for name in checks.exercise_names() + checks.turn_names():
    task = checks.exercise(name)
    result = checks.check_source(task, checks.listings.solution(task))
    assert result.status == "right", result
"""


def test_every_model_answer_is_marked_with_numpy_alone():
    subprocess.run([sys.executable, "-c", _NUMPY_ALONE], check=True)


def test_marking_in_process_leaves_the_process_as_it_was():
    before = np.get_printoptions(), input, sys.stdout
    assert check_source(ball, "k = 1", "print(k)\ninput()").status == "crashed"
    assert (np.get_printoptions(), input, sys.stdout) == before
