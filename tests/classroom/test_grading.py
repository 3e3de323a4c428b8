import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from support import classes
from support.classes import (
    FULL,
    NOTHING,
    SANDBOX,
    UNGRADED,
    cell,
    edited,
    grade,
    hand_in,
    mark_by_hand,
    page,
    siht_edu,
    table,
    words,
)

from siht_edu import checks
from siht_edu.classroom import grading, marking


def test_a_small_class_gets_exactly_the_expected_table(course, tmp_path, right, blank):
    folder = hand_in(
        tmp_path / "in",
        {
            "Student, Jr.": right,
            "=1+1": blank,
            "half": edited(right, {"batch-variance": "def batch_variance(G, b):\n    return 1.0"}),
            "mangled": classes.with_mangled_checks(right),
            "forged": classes.with_forged_marks(blank),
            "noisy": classes.with_warnings(right, checks.exercise("batch-variance")),
            "loop": edited(right, {"mean-row": classes.LOOP.format("mean_row")}),
            "jitted": edited(right, {"mean-row": classes.JITTED_LOOP.format("mean_row")}),
            "hog": edited(right, {"mean-row": classes.MEMORY_HOG.format("mean_row")}),
            "short": {"cells": [c for c in right["cells"] if c["id"] != "mean-row"]},
            "cut": json.dumps(right)[:500],
            "other": {"cells": [{"cell_type": "code", "source": "print(1)"}]},
        },
    )
    assert grade(course, folder, "--timeout", 0.5) == {
        "Student, Jr.": ["graded", *FULL],
        "'=1+1": ["graded", *NOTHING],
        "half": ["graded", "0", "1", "1", "2"],
        "mangled": ["graded", *FULL],
        "forged": ["graded", *NOTHING],
        "noisy": ["graded", *FULL],
        "loop": ["graded; out of time in mean-row", "2", "0", "1", "3"],
        "jitted": ["graded; out of time in mean-row", "2", "0", "1", "3"],
        "hog": ["graded; out of memory in mean-row", "2", "0", "1", "3"],
        "short": ["graded; no cell for mean-row", "2", "0", "1", "3"],
        "cut": ["corrupt; cut.ipynb: it is not a readable notebook", *UNGRADED],
        "other": ["corrupt; other.ipynb: it has no exercise of week", *UNGRADED],
    }
    assert "Total: 2 / 4" in words(page(course, "half"))

    formgrader = NbGraderAPI(CourseDirectory(root=str(course)))
    assert len(formgrader.get_notebook_submissions("week", "week")) == 12
    assert not formgrader.autograde("week", "half")["success"]  # it would have no sandbox
    assert (course / "autograded/half/week/week.ipynb").exists()


def test_hand_marks_outlive_regrading_resubmission_and_reassigning(
    course, tmp_path, right, blank, capsys
):
    first = hand_in(tmp_path / "in", {"s01": blank, "s02": "{"})
    grade(course, first)
    mark_by_hand(course, "s01", "mean-row", 0.5, "A good start.")
    mark_by_hand(course, "s02", "mean-row", 1)
    rows = grade(course)
    assert "0 to grade, 2 unchanged" in capsys.readouterr().out
    assert rows["s01"] == ["graded; hand mark in mean-row", "0", "0.5", "0", "0.5"]
    assert rows["s02"][1:] == ["", "1", "", ""]
    assert "A good start." in (course / "feedback/s01/week/week.html").read_text()

    assert siht_edu("assign", course, "week") == 0
    assert "Kept: 2 submissions" in capsys.readouterr().out
    assert grade(course, first, "--regrade") == rows

    late = grade(course, hand_in(tmp_path / "late", {"s01": right, "s03": right}))
    status = "graded; version 2 of 2: s01.ipynb; hand mark for another version in mean-row"
    assert late == rows | {"s01": [status, "2", "0.5", "1", "3.5"], "s03": ["graded", *FULL]}
    assert grade(course, first) == late
    assert "s01: this is version 1 again" in capsys.readouterr().out

    (course / "submitted/s01/week/versions/2.ipynb").unlink()  # the lecturer refuses it
    assert grade(course, tmp_path / "late")["s01"] == rows["s01"]


def test_a_damaged_resubmission_does_not_cost_the_earlier_one(course, tmp_path, right):
    grade(course, hand_in(tmp_path / "in", {"s01": right}))
    status = (
        "graded; version 1 of 2: s01.ipynb; passed over s01.ipynb: it is not a readable notebook"
    )
    assert grade(course, hand_in(tmp_path / "in", {"s01": ""})) == {"s01": [status, *FULL]}


def test_a_blank_or_scratch_notebook_does_not_replace_the_work(course, tmp_path, right, blank):
    grade(course, hand_in(tmp_path / "in", dict.fromkeys(["s01", "s02", "s03"], right)))
    later = {
        "s01": blank,
        "s02": {"cells": [{"cell_type": "code", "source": "step_count = 3"}]},
        "s03": edited(right, {"mean-row": cell(blank, "mean-row")["source"]}),
    }
    status = "graded; version 1 of 2: {0}.ipynb; passed over {0}.ipynb: it answers {1}, not 3"
    assert grade(course, hand_in(tmp_path / "in", later)) == {
        "s01": [status.format("s01", 0), *FULL],
        "s02": [status.format("s02", 1), *FULL],
        "s03": ["graded; version 2 of 2: s03.ipynb", "2", "0", "1", "3"],
    }


def test_editions_are_told_apart_after_colab(course, tmp_path, right, capsys):
    def through_colab(notebook):
        cells = [{"cell_type": c["cell_type"], "source": c["source"]} for c in notebook["cells"]]
        return {"cells": [c | {"metadata": {"id": "x"}} for c in cells], "metadata": {"colab": {}}}

    (tmp_path / "roster.csv").write_text("student\ns01\ns02\ns03\ns04\n")
    assert siht_edu("assign", course, "week", "--roster", tmp_path / "roster.csv") == 0
    own = edited(course / "solution/week/s01.ipynb")
    sheet = checks.load_sheet(course / "week.py")
    notebooks = {"Copy of s01": own, "s02": own, "s03": right, "week": right}
    notebooks["s04"] = checks.sheet_notebook(sheet, "self-study")
    folder = hand_in(tmp_path / "in", {k: through_colab(n) for k, n in notebooks.items()})
    assert grade(course, folder) == {
        "s01": ["graded", *FULL],
        "s02": ["graded; notebook made for s01; other numbers in step-count", "2", "1", "0", "3"],
        "s03": ["graded", *FULL],  # the common edition, which was released first
        "s04": ["graded; self-study edition", *NOTHING],
    }
    said = capsys.readouterr().out
    assert "week.ipynb names no student" in said
    assert "misnamed or copied" in said


def test_an_answer_that_lacks_a_package_is_pointed_out(course, tmp_path, right):
    answer = "def mean_row(G):\n    import not_installed\n    return not_installed.mean(G)"
    rows = grade(course, hand_in(tmp_path / "in", {"é": edited(right, {"mean-row": answer})}))
    assert rows == {"é": ["graded; needs a package, file or input in mean-row", "2", "0", "1", "3"]}
    assert (course / "grades/week.csv").read_text("utf-8").startswith("\ufeff")  # for Excel


def test_a_mended_exercise_is_regraded_and_a_new_one_refused(course, tmp_path, right, capsys):
    grade(course, hand_in(tmp_path / "in", {"s01": right}))
    file = course / "week.py"
    file.write_text(file.read_text().replace("private_size = 7", "private_size = 11"))
    assert grade(course)["s01"] == ["graded", "2", "1", "0", "3"]

    file.write_text(file.read_text().replace("step_count", "steps"))
    assert siht_edu("assign", course, "week") == 1
    assert "step-count, steps cannot be added or removed" in capsys.readouterr().err
    assert siht_edu("grade", course, "week") == 1
    assert "assign it again" in capsys.readouterr().err


def test_an_interruption_keeps_what_was_done(course, tmp_path, right, monkeypatch, capsys):
    folder = hand_in(tmp_path / "in", {"s01": right, "s02": right, "s03": right})

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(grading.Progress, "update", interrupt)
        assert siht_edu("grade", course, "week", folder, *SANDBOX) == 130
    assert "1 of 3 graded and saved" in capsys.readouterr().out
    assert list(grade(course).values()) == [["graded", *FULL]] * 3
    assert "2 to grade, 1 unchanged" in capsys.readouterr().out


def test_a_submission_that_only_sleeps_meets_the_limit_on_its_total_time(
    course, tmp_path, right, monkeypatch
):
    clock = itertools.chain([0], itertools.repeat(10**6))
    monkeypatch.setattr(marking, "monotonic", lambda: next(clock))
    notebook = edited(right, {"batch-variance": "import time\n" + "time.sleep(50)\n" * 1000})
    status = "graded; out of time in batch-variance, mean-row, step-count"
    assert grade(course, hand_in(tmp_path / "in", {"s01": notebook})) == {"s01": [status, *NOTHING]}


def test_a_fault_of_the_grader_is_no_zero_and_is_tried_again(course, tmp_path, right, monkeypatch):
    def fail(*_, **__):
        raise OSError("no process")

    with monkeypatch.context() as patch:
        patch.setattr(marking, "check_notebook", fail)
        rows = grade(course, hand_in(tmp_path / "in", {"s01": right}))
    assert rows == {"s01": ["error; OSError: no process", *UNGRADED]}
    assert grade(course) == {"s01": ["graded", *FULL]}


def test_damaged_or_deleted_pages_are_made_again(course, tmp_path, right, capsys):
    grade(course, hand_in(tmp_path / "in", {"s01": right, "s02": right}))
    (course / "autograded/s01/week/week.ipynb").write_text("damaged")
    shutil.rmtree(course / "feedback")
    assert list(grade(course).values()) == [["graded", *FULL]] * 2
    assert "1 to grade, 1 unchanged" in capsys.readouterr().out
    assert all("Total: 4 / 4" in words(page(course, student)) for student in ("s01", "s02"))


def test_canvas_from_roster_to_upload(course, tmp_path):
    roster = tmp_path / "roster.csv"
    rows = [f'"{k}, Student",50{k},U{k},s0{k},A,' for k in (1, 2, 3, 4)]
    header = "Student,ID,SIS User ID,SIS Login ID,Section,Week (7)\nPoints Possible,,,,,100"
    roster.write_text("\n".join([header, *rows]))
    assert siht_edu("assign", course, "week", "--roster", roster) == 0
    own = (course / "solution/week/s01.ipynb").read_text()
    with zipfile.ZipFile(tmp_path / "canvas.zip", "w") as archive:
        archive.writestr("student_501_91_week.ipynb", own)
        archive.writestr("student_501_92_notes.pdf", "")
        archive.writestr("student_LATE_502_93_week.ipynb", own)  # copied from s01
        archive.writestr("student_503_94_week.pdf", "")
        archive.writestr("guest_599_95_week.ipynb", own)
    options = ["--roster", roster, "--upload", tmp_path / "up.csv", "--gradescope", tmp_path / "gs"]
    copied = "graded; late; notebook made for s01; other numbers in step-count"
    assert grade(course, tmp_path / "canvas.zip", *options) == {
        "s01": ["graded", *FULL],
        "s02": [copied, "2", "1", "0", "3"],
        "s03": ["corrupt; week.pdf: it is not an .ipynb file", *UNGRADED],
        "s04": ["missing", *UNGRADED],
        "guest_599": ["graded; notebook made for s01; not on roster", *FULL],
    }
    assert [row[5] for row in table(tmp_path / "up.csv")[2:]] == ["100", "75", "", ""]
    assert json.loads((tmp_path / "gs/s02/results.json").read_text())["score"] == 3
    for path in (tmp_path / "gs/s02/results.json", course / "feedback/s02/week/week.html"):
        assert "other numbers" in path.read_text()
        assert "made for" not in path.read_text()


def test_moodle_with_the_worksheet_given_only_later(course, tmp_path, right):
    with zipfile.ZipFile(tmp_path / "moodle.zip", "w") as archive:
        archive.writestr("Student One_11_assignsubmission_file_/week.ipynb", json.dumps(right))
    assert grade(course, tmp_path / "moodle.zip") == {"Student One_11": ["graded", *FULL]}
    roster = tmp_path / "worksheet.csv"
    roster.write_text(
        "Identifier,Full name,Email address,Grade,Maximum Grade\n"
        "Participant 11,Student One,s01@example.org,,10.00\n"
    )
    rows = grade(course, "--roster", roster, "--upload", tmp_path / "up.csv")
    assert rows == {"s01@example.org": ["graded", *FULL]}
    assert table(tmp_path / "up.csv")[1][3] == "10"


def test_without_a_sandbox_grading_is_refused_until_asked_for(
    course, tmp_path, right, monkeypatch, capsys
):
    monkeypatch.setenv("PATH", str(tmp_path))
    folder = hand_in(tmp_path / "in", {"s01": right})
    assert siht_edu("grade", course, "week", folder) == 1
    assert re.search("(?s)apt install bubblewrap.*--no-sandbox", capsys.readouterr().err)
    assert grade(course, folder, "--no-sandbox") == {"s01": ["graded", *FULL]}


@pytest.mark.sandbox
def test_an_answer_cannot_fetch_the_solution_from_the_course(course, tmp_path, blank):
    fetch = f"import runpy\nmean_row = runpy.run_path({str(course / 'week.py')!r})['mean_row']"
    folder = hand_in(tmp_path / "in", {"s01": edited(blank, {"mean-row": fetch})})
    assert grade(course, folder)["s01"][-1] == "0"
    assert "FileNotFoundError" in (course / "feedback/s01/week/week.html").read_text()


ONLY_EXERCISES = """
from siht_edu import checks

sheet = checks.Sheet("variance", "Variance")
sheet.add(*checks.sheet("variance").exercises)
"""


@pytest.mark.slow
@pytest.mark.sandbox
def test_a_class_of_100_gets_exactly_the_expected_table(tmp_path):
    course, tasks = tmp_path / "course", checks.sheet("variance").exercises
    course.mkdir()
    (course / "variance.py").write_text(ONLY_EXERCISES)
    assert siht_edu("assign", course, course / "variance.py") == 0
    right = edited(course / "solution/variance/variance.ipynb")
    blank = edited(course / "release/variance/variance.ipynb")
    victim = [task for task in tasks if task.kind == "formula"][-1]
    half, others = tasks[: len(tasks) // 2], [task for task in tasks if task is not victim]

    def stuck(code):
        return edited(right, {victim.name: code.format(victim.answer_name)})

    solved = {task.name: cell(right, task.name)["source"] for task in half}
    kinds = [  # how many, the notebook, its status, the exercises that earn their points
        (30, right, "graded", tasks),
        (10, blank, "graded", []),
        (20, edited(blank, solved), "graded", half),
        (8, classes.with_mangled_checks(right), "graded", tasks),
        (8, classes.with_forged_marks(blank), "graded", []),
        (6, classes.with_warnings(right, victim), "graded", tasks),
        (3, stuck(classes.LOOP), f"graded; out of time in {victim.name}", others),
        (3, stuck(classes.JITTED_LOOP), f"graded; out of time in {victim.name}", others),
        (2, stuck(classes.MEMORY_HOG), f"graded; out of memory in {victim.name}", others),
        (2, json.dumps(right)[:999], "corrupt; {}.ipynb: it is not a readable notebook", None),
    ]
    students = [kind[1:] for kind in kinds for _ in range(kind[0])]
    names = [f"student_{number:02}" for number in range(len(students))]
    awkward = ["Student, Jr.", "=1+1", 'a "b" c', "Étudiant Ünë", "学生", "-rf", "<b>&", "[x]*?"]
    names, students = names + awkward, students + [(right, "graded", tasks)] * len(awkward)

    notebooks, expected = {}, []
    for name, (notebook, status, earning) in zip(names, students, strict=True):
        notebooks[name] = notebook
        scores = [task.points * (task in (earning or [])) for task in tasks]
        cells = ["" if earning is None else str(score) for score in [*scores, sum(scores)]]
        expected.append([f"'{name}" if name[0] in "=-" else name, status.format(name), *cells])
    folder, csv = hand_in(tmp_path / "in", notebooks), tmp_path / "grades.csv"
    assert siht_edu("grade", course, "variance", folder, "--csv", csv, "--timeout", 2) == 0
    header, *rows = table(csv)
    assert header == ["student", "status", *(task.name for task in tasks), "total"]
    assert sorted(rows) == sorted(expected)
    assert len(rows) == len(list(course.glob("feedback/*/variance/variance.html"))) == 100


def test_any_name_can_be_printed_where_output_is_cp1252(course, tmp_path):
    folder = hand_in(tmp_path / "in", {"Łukasz": "{"})
    command = [sys.executable, "-m", "siht_edu", "grade", course, "week", folder, *SANDBOX]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert b"ukasz: corrupt" in subprocess.check_output(command, env=environment)
    assert table(course / "grades/week.csv")[1][0] == "Łukasz"
