import ast
import json
import os
from threading import get_ident

import pytest
from support.classes import edited

import siht_edu as se
from siht_edu import checks
from siht_edu.checks import listings
from siht_edu.cli import main
from siht_edu.course import copy_course

SOLVED = {name: checks.sheet_notebook(checks.sheet(name), "solutions") for name in ("sgd", "svrg")}
POINTS = sum(se.exercise(name).points for name in se.exercise_names())


@pytest.fixture
def copy(tmp_path, monkeypatch):
    monkeypatch.setenv("SIHT_EDU_COURSE", str(tmp_path / "course"))
    monkeypatch.chdir(tmp_path)
    return copy_course(tmp_path / "course").folder


def save(path, notebook, when):
    path.write_text(json.dumps(notebook))
    os.utime(path, (when, when))


def line(report, start):
    return " ".join(next(text for text in report.splitlines() if text.startswith(start)).split())


def test_a_new_student_is_sent_to_the_beginning(copy, monkeypatch):
    monkeypatch.chdir(copy / "notebooks")
    standing = se.standing()
    assert (standing.score, standing.points) == (0, POINTS)
    assert standing.next is standing.entries[0]
    assert [entry.number for entry in standing.entries] == sorted(
        e.number for e in standing.entries
    )
    assert 'href="../exercises/sgd.ipynb"' in standing._repr_html_()


def test_the_command_shows_each_sheet_and_lesson_and_what_to_do_next(copy, capsys):
    save(copy / "exercises" / "sgd.ipynb", SOLVED["sgd"], when=1e9)
    save(
        copy / "exercises" / "svrg.ipynb",
        edited(SOLVED["svrg"], {"svrg-epochs": "svrg_epochs = 1"}),
        2e9,
    )
    lesson, turns = copy / "notebooks" / "02_sgd.ipynb", checks.catalogue.turns("02_sgd")
    save(lesson, edited(lesson, {task.name: listings.solution(task) for task in turns}), 1e9)
    (copy / "exercises" / "siht.ipynb").write_text("{")
    assert main(["check"]) == 0
    report = capsys.readouterr().out
    sgd, svrg = (sum(task.points for task in checks.sheet(name).exercises) for name in SOLVED)
    assert line(report, "exercises/sgd").endswith(f"{sgd} / {sgd} points done")
    assert line(report, "exercises/svrg").endswith(f"{svrg - 1} / {svrg} points 1 to mend")
    assert line(report, "notebooks/02").endswith(f"{len(turns)} of {len(turns)} turns done")
    assert line(report, "exercises/siht").endswith("cannot be read")
    assert line(report, "Total").startswith(f"Total: {sgd + svrg - 1} of")
    title = se.exercise("svrg-epochs").title
    assert line(report, "Next") == f'Next: in exercises/svrg.ipynb, mend "{title}".'


def test_after_a_finished_sheet_comes_the_next_lesson(copy):
    save(copy / "exercises" / "svrg.ipynb", SOLVED["svrg"], when=1e9)
    assert se.standing(copy).next.number == 6


def test_a_sheet_that_asks_for_the_standing_does_not_mark_itself_again(tmp_path):
    cell = "se.standing(None, 'a real call would refuse this')\nepochs_spent = 3317 * 21 / 729"
    save(tmp_path / "sgd.ipynb", edited(SOLVED["sgd"], {"epochs-spent": cell}), when=1e9)
    assert se.standing(tmp_path).next is None


def test_any_folder_will_do_and_one_without_sheets_is_said_to_be_so(tmp_path, capsys):
    assert main(["check", str(tmp_path)]) == 1
    assert "no sheet" in capsys.readouterr().out
    save(tmp_path / "week 2.ipynb", SOLVED["sgd"], when=1e9)
    assert main(["check", str(tmp_path)]) == 0
    assert line(capsys.readouterr().out, "week 2.ipynb").endswith("done")


@pytest.mark.parametrize("is_duplicate", [True, False])
def test_an_exercise_in_two_notebooks_counts_once_with_its_best_answer(copy, is_duplicate):
    save(copy / "exercises" / "sgd.ipynb", SOLVED["sgd"], when=1e9)
    before = se.standing(copy)
    save(copy / "exercises" / "mine.ipynb", SOLVED["sgd"], when=1e9)
    if not is_duplicate:  # it was renamed, and the course has copied the blank sheet again
        (copy / "exercises" / "sgd.ipynb").unlink()
        copy_course(copy)
    after = se.standing(copy)
    assert (after.score, after.points) == (before.score, POINTS)
    by_hand = sum(q.points for name in checks.SHEET_NAMES for q in checks.sheet(name).questions)
    assert f"leaves out {by_hand:g} points" in repr(after)
    assert after.next.path.name != "sgd.ipynb"


def test_code_is_parsed_in_one_thread_only(copy, monkeypatch):
    """Python 3.11's parser keeps one count of its depth for all threads."""
    threads, parse = set(), ast.parse
    monkeypatch.setattr(ast, "parse", lambda *a, **k: threads.add(get_ident()) or parse(*a, **k))
    save(copy / "exercises" / "sgd.ipynb", SOLVED["sgd"], when=1e9)
    assert se.standing(copy).score and threads == {get_ident()}
