"""Every *Your turn* of every lesson, done rightly, wrongly and not at all."""

import re
import sys

import nbformat
import numpy as np
import pytest
from support.answers import second_answer, slip_cells
from support.notebooks import ROOT, executed, notebook_of

import siht_edu as se
from siht_edu.checks import catalogue, check_source, listings
from siht_edu.checks.turns import with_turns

TURNS = [task for name in catalogue.LESSON_NAMES for task in catalogue.turns(name)]
every_turn = pytest.mark.parametrize("task", TURNS, ids=lambda task: task.name)
every_lesson = pytest.mark.parametrize("name", catalogue.LESSON_NAMES)
_BEFORE_THE_LESSON = """
import warnings
from support.turns import drawn, move_every_control
warnings.filterwarnings("ignore", "(my_|clipped_rule).* ran as plain Python")
figures = {}
"""


def read(name):
    return nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)


def take_turn(task, cell, monkeypatch, capsys):
    """What `your_turn` hands on and prints, after the answer cell alone has run."""
    names = {"se": se}
    exec(f"import numpy as np\n{cell}", names)
    with monkeypatch.context() as patch, np.errstate(all="ignore"):
        patch.setattr(sys, "platform", "emscripten")  # no second process, which is quicker
        handed_on = eval(f"se.your_turn({task.name!r})", names)
    return handed_on, capsys.readouterr().out


@every_lesson
def test_the_lesson_holds_its_turns_as_they_are_defined(name):
    cells, turns = read(name).cells, catalogue.turns(name)
    assert cells == with_turns(cells, turns), "run: python -m siht_edu.checks"
    answers = [cell.id for cell in cells if "your-turn" in cell.metadata.get("tags", ())]
    assert sorted(answers) == sorted(task.name for task in turns)
    sources = {cell.id: cell.source for cell in cells}
    for task in turns:
        assert re.search(rf'your_turn\(\s*"{task.name}"', sources[f"{task.name}--check"])


def test_no_two_exercises_share_a_name():
    names = se.exercise_names() + catalogue.turn_names()
    names += [q.name for name in catalogue.SHEET_NAMES for q in catalogue.sheet(name).questions]
    assert len(set(names)) == len(names)


@every_turn
def test_done_rightly_it_is_handed_on(task, monkeypatch, capsys):
    assert task.hints and task.derivation and (task.slips or task.judge)
    handed_on, said = take_turn(task, listings.solution(task), monkeypatch, capsys)
    assert handed_on is not None, said
    for seed in range(10):
        for cell in listings.solution(task), second_answer(task):
            result = check_source(task, cell, seed=seed)
            assert result.status == "right", result


@pytest.mark.parametrize("task", [t for t in TURNS if not (t.drive or t.is_compiled)], ids=repr)
def test_what_is_handed_on_takes_and_gives_what_the_model_answer_does(task, monkeypatch, capsys):
    handed_on, _ = take_turn(task, second_answer(task), monkeypatch, capsys)
    for case in task.draw(0):
        as_in_a_figure = {name: np.array(value)[()] for name, value in case.arguments.items()}
        results = handed_on(**as_in_a_figure), task.model_answer(**case.arguments)
        parts = (result if isinstance(result, tuple) else [result] for result in results)
        for theirs, ours in zip(*parts, strict=True):
            assert isinstance(theirs, np.ndarray) == isinstance(ours, np.ndarray)
            assert np.shape(theirs) == np.shape(ours) and theirs == pytest.approx(ours)


@every_turn
def test_each_slip_is_named_and_not_handed_on(task, monkeypatch, capsys):
    for message, cell in slip_cells(task).items():
        assert take_turn(task, cell, monkeypatch, capsys)[0] is None
        result = check_source(task, cell, seed=1)
        assert result.slip == message, result
        assert result.message.isascii(), "add the sign to checks/spelling.py"


@every_turn
def test_left_alone_it_says_what_to_do(task, monkeypatch, capsys):
    for cell in (listings.stub(task), ""):
        handed_on, said = take_turn(task, cell, monkeypatch, capsys)
        assert handed_on is None
        assert "Not attempted" in said
        assert task.answer_name in said


@pytest.mark.slow
@every_lesson
def test_the_lesson_draws_the_same_with_a_differently_written_answer(name, tmp_path):
    """The files in lessons/ run it with them blank. A wrong answer is None, as a blank one is.

    While the lesson is open, its quick labs are tried to the ends of their ranges.
    """
    notebook, turns = read(name), {task.name: task for task in catalogue.turns(name)}
    cells = []
    for cell in notebook.cells:
        task = turns.get(cell.id.removesuffix("--check"))
        if not cell.id.endswith("--check") or not task:
            cells.append(cell)
            continue
        *lines, shown = cell.source.splitlines()
        for answer in listings.solution(task), second_answer(task):
            keep = f"figures.setdefault({task.name!r}, []).append(drawn({shown}))"
            source = [answer, "rng = np.random.default_rng(0)", *lines, keep]
            cells.append(nbformat.v4.new_code_cell("\n".join(source), metadata={"turn": True}))
    notebook.cells = [*notebook_of([_BEFORE_THE_LESSON]).cells, *cells]
    with executed(notebook, tmp_path) as lesson:
        figures = lesson["figures"]
        lesson.run("labs = [one for one in Out.values() if isinstance(one, se.labs.Lab)]")
        lesson.run("for lab in labs: lab.heavy or move_every_control(lab)")
    assert all("runs your code" in str(c.outputs) for c in cells if "turn" in c.metadata)
    assert figures.keys() == turns.keys()
    for turn, (model, second) in figures.items():
        assert model
        for ours, theirs in zip(model, second, strict=True):
            np.testing.assert_allclose(theirs, ours, rtol=1e-6, atol=1e-9, err_msg=turn)
