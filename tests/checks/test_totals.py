"""`siht-edu check`, and sheets that were handed out before an update."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.answers import slip_cells
from support.classes import PRIVATE_SHEET, cell, edited

import siht_edu as se
from siht_edu import checks, course
from siht_edu.checks import listings
from siht_edu.checks.spelling import spelt_out
from siht_edu.checks.totals import total_of
from siht_edu.checks.values import agree_to_four_digits
from siht_edu.cli import main

EXERCISES = Path(__file__).parents[2] / "exercises"
EPOCHS = 3317 * 21 / 729


def save(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook))
    return path


@pytest.mark.parametrize("named", ["exercises/svrg.ipynb", "svrg.ipynb", "svrg"])
def test_in_the_clone_the_command_finds_the_students_own_sheet(
    tmp_path, monkeypatch, capsys, named
):
    (tmp_path / "exercises").mkdir()
    shutil.copy(EXERCISES / "svrg.ipynb", tmp_path / "exercises")
    solved = checks.sheet_notebook(checks.sheet("svrg"), "solutions")
    own = save(tmp_path / "siht-course" / "exercises" / "svrg.ipynb", solved)
    monkeypatch.setattr(course, "course_root", tmp_path.resolve)
    monkeypatch.delenv("SIHT_EDU_COURSE", raising=False)
    monkeypatch.chdir(tmp_path)
    assert main(["check", named]) == 0
    report = capsys.readouterr().out
    points = sum(task.points for task in checks.sheet("svrg").exercises)
    assert str(own.resolve()) in report
    assert f"total {points} / {points}" in " ".join(report.split())


def test_every_message_can_be_printed_in_any_encoding(tmp_path):
    task = se.exercise("sgd-last-iterate")
    message, slip = next(iter(slip_cells(task).items()))
    notebook = save(tmp_path / "s.ipynb", edited(EXERCISES / "sgd.ipynb", {task.name: slip}))
    command = [sys.executable, "-m", "siht_edu", "check", notebook]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True
    )
    assert not message.isascii()
    assert spelt_out(message) in done.stdout.decode("ascii")


@pytest.mark.parametrize("with_ours", [True, False])
@pytest.mark.parametrize("with_metadata", [True, False])
def test_the_command_lists_what_it_cannot_check(tmp_path, capsys, with_ours, with_metadata):
    file = tmp_path / "week.py"
    file.write_text(PRIVATE_SHEET if with_ours else PRIVATE_SHEET.replace("sheet.add", "id"))
    notebook = checks.sheet_notebook(checks.load_sheet(file), "solutions")
    if not with_metadata:
        notebook = {"cells": [{k: c[k] for k in ("cell_type", "source")} for c in notebook.cells]}
    assert main(["check", str(save(tmp_path / "week.ipynb", notebook))]) == 0
    report = " ".join(capsys.readouterr().out.split())
    assert "Mean - / 1" in report
    assert "Steps - / 1" in report
    assert "leaves out 2 points" in report
    assert ("total 2 / 2" in report) == with_ours


@pytest.fixture
def new_numbers(monkeypatch):
    """An update has changed the data of epochs-spent."""
    sheet = checks.sheet("sgd")
    changed = replace(sheet.exercises[0], cases=lambda rng: [{"N": 100, "b": 10, "steps": 55}])
    monkeypatch.setattr(sheet, "exercises", [changed, *sheet.exercises[1:]])


@pytest.mark.parametrize("is_released", [True, False])
@pytest.mark.parametrize(("value", "status"), [(EPOCHS, "right"), (5.5, "wrong")])
def test_a_mark_refers_to_the_data_in_the_students_sheet(
    new_numbers, release_0_1, tmp_path, monkeypatch, is_released, value, status
):
    kept = (release_0_1.root / "exercises" if is_released else EXERCISES) / "sgd.ipynb"
    notebook = edited(kept, {"epochs-spent": f"epochs_spent = {value}"})
    assert total_of(notebook).rows[0].result.status == status

    if is_released:  # its check cell holds no data, but Jupyter tells the kernel its file
        path = str(save(tmp_path / "sgd.ipynb", notebook))
        monkeypatch.setattr(sys.modules["__main__"], "__session__", path, raising=False)
    call = "".join(cell(notebook, "epochs-spent--check")["source"]).splitlines()[-1]
    assert eval(call, {"se": se, "siht_edu": se, "epochs_spent": value}).status == status


def test_data_that_were_edited_past_reading_are_replaced_and_shown():
    notebook = edited(EXERCISES / "sgd.ipynb", {"epochs-spent": "epochs_spent = 1"})
    statement = cell(notebook, "epochs-spent--task")
    text = "".join(statement["source"])
    for damage in ("N = 0", "N = open('x')", "M = 729", "N = "):
        statement["source"] = text.replace("N = 729", damage)
        assert "N = 729" in total_of(notebook).rows[0].result.evidence


_RELEASED = """
import json
from siht_edu import checks
sheets = [checks.sheet(name) for name in checks.SHEET_NAMES]
print(json.dumps([checks.sheet_notebook(sheet, "solutions", 5) for sheet in sheets]))
"""


def test_released_sheets_keep_their_points_their_data_and_their_marks(release_0_1):
    for notebook in json.loads(release_0_1.python("-c", _RELEASED)):
        names = notebook["metadata"]["siht_edu"]["exercises"]
        total = total_of(notebook)
        assert [row.name for row in total.rows] == names
        for row in total.rows:
            points = cell(notebook, f"{row.name}--check")["metadata"]["nbgrader"]["points"]
            assert (row.result.score, row.points) == (points, points), row.name
            task = se.exercise(row.name, seed=5)
            if task.kind == "number":
                assert listings.data(task) in cell(notebook, f"{row.name}--task")["source"]
    for path in (release_0_1.root / "exercises").glob("*.ipynb"):
        assert all(task.data is None for task in checks.exercises_in(nbformat.read(path, 4)))


@pytest.mark.parametrize(
    ("value", "status"),
    [(95.5, "wrong"), (95.6, "wrong"), (95.56, "wrong"), (95.55, "right"), (95.551, "right")],
)
def test_a_number_needs_four_digits(value, status):
    assert se.exercise("epochs-spent").check(value).status == status


@settings(derandomize=True, deadline=None)
@given(st.floats(1.0, 9.99), st.integers(-12, 12), st.sampled_from([-1, 1]))
def test_four_digits_pass_and_two_units_of_the_fourth_do_not(digits, power, sign):
    truth = sign * digits * 10.0**power
    assert agree_to_four_digits(float(f"{truth:.4g}"), truth)
    assert agree_to_four_digits(float(f"{truth:.5g}"), truth)
    assert not agree_to_four_digits(sign * (digits + 0.002) * 10.0**power, truth)
