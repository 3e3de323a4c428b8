"""What a lecturer does the next day: renaming, refusing, dropping, and upgrading."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from support.classes import (
    FULL,
    NOTHING,
    SANDBOX,
    UNGRADED,
    edited,
    grade,
    hand_in,
    mark_by_hand,
    page,
    siht_edu,
    table,
    with_note,
    words,
    zipped,
)

from siht_edu import checks
from siht_edu.classroom import grading, marking


def holders(folder, text):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder).parts[:2] for path in files if text in path.read_text("latin-1")
    }


@pytest.mark.parametrize("deleted", ["submitted/B/week", "submitted/B/week/versions"])
def test_misnamed_work_leaves_nothing_behind_and_takes_its_marks_along(
    course, tmp_path, right, deleted
):
    work, out = with_note(right, "Private words."), ["--gradescope", course / "gs"]
    grade(course, hand_in(tmp_path / "1", {"B": work}), *out)
    mark_by_hand(course, "B", "mean-row", 0.5, "Private comment.")
    grade(course, *out)
    shutil.rmtree(course / deleted)
    rows = grade(course, hand_in(tmp_path / "2", {"A": work}), *out)
    assert rows == {"A": ["graded; hand mark in mean-row", "2", "0.5", "1", "3.5"]}
    assert not [place for place in holders(course, "Private") if "B" in place]
    assert "Feedback for A" in words(page(course, "A"))
    assert "Private comment." in words(page(course, "A"))


@pytest.mark.parametrize("is_graded_between", [False, True])
def test_marks_for_anothers_work_do_not_pass_to_the_students_own(
    course, tmp_path, right, blank, is_graded_between
):
    grade(course, hand_in(tmp_path / "1", {"B": right}))
    mark_by_hand(course, "B", "mean-row", 1, "For A.")
    own = hand_in(tmp_path / "2", {"B": blank})
    if is_graded_between:
        grade(course, hand_in(tmp_path / "2", {"B": edited(right, {"mean-row": "mean_row = 0"})}))
        (course / "submitted/B/week/versions/1.ipynb").unlink()
    else:
        shutil.rmtree(course / "submitted/B")
    status, _, score, *_ = grade(course, own)["B"]
    assert (status, score) == ("graded", "0")
    assert "For A." not in words(page(course, "B"))
    assert holders(course / "replaced", "For A.")  # nothing that the lecturer typed is lost


def test_a_refused_version_stays_refused_until_a_regrade(course, tmp_path, right, capsys):
    folder = hand_in(tmp_path / "in", {"s01": right})
    (tmp_path / "roster.csv").write_text("student\ns01\n")
    grade(course, folder, "--roster", tmp_path / "roster.csv")
    (course / "submitted/s01/week/versions/1.ipynb").unlink()
    assert grade(course, folder) == {"s01": ["missing", *UNGRADED]}
    assert grade(course, folder, "--regrade") == {"s01": ["graded", *FULL]}
    assert "stays refused" in capsys.readouterr().out


def test_a_shorter_roster_drops_students_but_not_their_work(course, tmp_path, blank, capsys):
    full, short = tmp_path / "full.csv", tmp_path / "short.csv"
    full.write_text("student\ns01\ns02\ns03\n")
    short.write_text("student\ns01\n")
    rows = grade(course, hand_in(tmp_path / "in", {"s02": blank}), "--roster", full)
    dropped = {"s01": ["missing", *UNGRADED], "s02": ["graded; not on roster", *NOTHING]}
    assert grade(course, "--roster", short) == grade(course) == dropped
    assert "s02, s03" in capsys.readouterr().out
    assert grade(course, "--roster", full) == rows


def test_a_comment_on_an_earlier_answer_is_called_so(course, tmp_path, right):
    wrong = edited(right, {"mean-row": "def mean_row(G):\n    return G.sum(axis=0)"})
    grade(course, hand_in(tmp_path / "1", {"s01": wrong}))
    mark_by_hand(course, "s01", "mean-row", None, "Divide by N.")
    mark_by_hand(course, "s01", "batch-variance", 1.5, "Untidy.")
    status, *scores = grade(course, hand_in(tmp_path / "2", {"s01": right}))["s01"]
    assert status.endswith("; hand mark in batch-variance; comment on another version in mean-row")
    assert scores == ["1.5", "1", "1", "3.5"]
    assert "comment on an earlier version Divide by N." in words(page(course, "s01"))
    assert "comment Untidy." in words(page(course, "s01"))  # that answer has not changed

    mark_by_hand(course, "s01", "mean-row", None, "Now it is right.")
    assert "another version" not in grade(course)["s01"][0]
    assert "earlier version" not in words(page(course, "s01"))


def test_a_number_is_held_to_the_data_that_were_handed_out(course, tmp_path, right):
    file = course / "week.py"
    file.write_text(file.read_text().replace("integers(1, 10**6)", "integers(1, 10**5)"))
    assert siht_edu("assign", course, "week") == 0
    sent = {"old": right, "new": edited(course / "solution/week/week.ipynb")}
    assert sent["old"] != sent["new"]
    assert grade(course, hand_in(tmp_path / "in", sent)) == {key: ["graded", *FULL] for key in sent}


def test_an_assignment_keeps_its_exercises_when_the_courses_sheet_grows(tmp_path, monkeypatch):
    course, whole = tmp_path / "course", checks.sheet("variance")
    with monkeypatch.context() as patch:
        patch.setattr(
            checks, "sheet", lambda _: replace(whole, exercises=whole.exercises[:2], questions=[])
        )
        assert siht_edu("assign", course, "variance") == 0
    assert siht_edu("assign", course, "variance") == 0
    assert not (course / "replaced").exists()
    relabelled = replace(whole.exercises[0], points=7)  # and the second has moved to another sheet
    monkeypatch.setattr(checks, "sheet", lambda _: replace(whole, exercises=[relabelled]))
    solved = edited(course / "solution/variance/variance.ipynb")
    points = [task.points for task in whole.exercises[:2]]
    rows = grade(course, hand_in(tmp_path / "in", {"s01": solved}), sheet="variance")
    assert rows == {"s01": ["graded", *map(str, [*points, sum(points)])]}


SHOW_IN_FORMGRADER = """
from nbgrader.server_extensions.formgrader.formgrader import FormgradeExtension, HTMLExporter

app = FormgradeExtension()
app.initialize([])
path, where = "autograded/s01/variance/variance.ipynb", {"index": 0, "total": 1}
assert 'id="batch-variance--check"' in HTMLExporter(config=app.config).from_filename(path, where)[0]
"""


@pytest.mark.slow
def test_a_course_of_the_first_release_opens_whole_and_no_mark_moves(release_0_1, tmp_path, capsys):
    course, sheet, roster = tmp_path / "course", "variance", tmp_path / "roster.csv"
    roster.write_text("student,name\ns01,Student One\ns02,Student Two\ns03,Student Three\n")
    release_0_1.siht_edu("assign", course, sheet, "--roster", roster)
    first, second = (edited(course / f"solution/{sheet}/{key}.ipynb") for key in ("s01", "s02"))
    wrong = {"batch-variance": "def batch_variance(G, b):\n    return 1.0"}
    sent = hand_in(tmp_path / "1", {"s01": edited(first, wrong), "s02": edited(second, wrong)})
    release_0_1.siht_edu("grade", course, sheet, sent, *SANDBOX)
    for key in ("s01", "s02"):
        mark_by_hand(course, key, "batch-variance", 0.5, f"A start, {key}.", sheet)
    release_0_1.siht_edu("grade", course, sheet, hand_in(tmp_path / "2", {"s02": second}), *SANDBOX)
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("# the lecturer's own line\n")
    header, *before = table(course / f"grades/{sheet}.csv")
    kept = {path: path.read_bytes() for path in course.glob("[rs]*/**/*.ipynb")}

    assert siht_edu("assign", course, "sgd") == 0  # formgrader still shows the sheet graded before
    subprocess.run([sys.executable, "-c", SHOW_IN_FORMGRADER], cwd=course, check=True)

    expected = {student: rest for student, *rest in before}
    assert grade(course, sheet=sheet) == expected
    assert table(course / f"grades/{sheet}.csv")[0] == header
    assert {path: path.read_bytes() for path in kept} == kept
    assert "own line" in (course / "nbgrader_config.py").read_text()
    assert "comment A start, s01." in words(page(course, "s01", sheet))
    assert "on an earlier version A start, s02." in words(page(course, "s02", sheet))
    assert not page(course, "s02", sheet).select(".work :is(h1, h2)")  # no statement as theirs

    assert siht_edu("assign", course, sheet, "--roster", roster) == 0
    late = hand_in(tmp_path / "3", {"s03": kept[course / f"solution/{sheet}/s03.ipynb"].decode()})
    rows = grade(course, late, "--regrade", sheet=sheet)
    assert rows == expected | {"s03": rows["s03"]}
    assert (rows["s03"][0], float(rows["s03"][-1])) == ("graded", float(rows["s01"][-1]) + 1.5)


def test_a_check_that_an_upgrade_changed_moves_no_mark_unasked(
    course, tmp_path, right, monkeypatch
):
    def stricter(*arguments, **options):
        results = checks.check_notebook(*arguments, **options)
        return results | {"mean-row": replace(results["mean-row"], status="wrong", score=0.0)}

    grade(course, hand_in(tmp_path / "in", {"s01": right}))
    monkeypatch.setattr(grading, "_release", lambda: "a later one")
    monkeypatch.setattr(marking, "check_notebook", stricter)
    assert grade(course) == {"s01": ["graded; would now score differently in mean-row (0)", *FULL]}
    assert "Wrong" not in words(page(course, "s01"))
    assert grade(course, "--regrade") == {"s01": ["graded", "2", "0", "1", "3"]}


@pytest.mark.slow
def test_a_group_grade_that_the_first_release_misplaced_is_put_right(release_0_1, tmp_path):
    course, roster = tmp_path / "course", tmp_path / "worksheet.csv"
    roster.write_text("Identifier,Full name,Group\nParticipant 5,Five,A\nParticipant 7,Seven,B\n")
    release_0_1.siht_edu("assign", course, "variance")
    solved = json.loads((course / "solution/variance/variance.ipynb").read_text())
    batch = [zipped(tmp_path / "1.zip", {"A_7_assignsubmission_file/w.ipynb": solved})]
    release_0_1.siht_edu("grade", course, "variance", *batch, "--roster", roster, *SANDBOX)
    mark_by_hand(course, "Seven_7", "batch-variance", 1, sheet="variance")
    rows = grade(course, *batch, "--roster", roster, sheet="variance")
    assert rows["Seven_7"][0] == "missing"
    assert rows["Five_5"][0] == "graded; group A; hand mark in batch-variance"
