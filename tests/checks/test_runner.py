"""Whole notebooks, as `siht-edu check` and class grading run them."""

import json
import sys

import nbformat
import pytest

from siht_edu.checks import (
    Sheet,
    answer_cell,
    check_notebook,
    exercise,
    exercises_in,
    listings,
    load_sheet,
    sheet,
    sheet_notebook,
)
from siht_edu.cli import main

SHEET = Sheet("small", "A small sheet")
FIELDS = {"title": "", "statement": "", "cases": lambda rng: [{"x": x} for x in rng.random(3)]}


@SHEET.exercise(**FIELDS)
def double(x):
    return 2 * x


@SHEET.exercise(**FIELDS)
def triple(x):
    # a secret comment
    return 3 * x


DOUBLE, TRIPLE = "def double(x):\n    return x + x", "def triple(x):\n    return x * 3"
LOOP = "while True: pass"
HOG = "kept = np.empty(2**50)"
COMPILED_LOOP = "import numba\n@numba.njit\ndef double(x):\n    while x > 0: x += 1\n    return x"


def run(*sources, **options):
    notebook = {"cells": [{"cell_type": "code", "source": source} for source in sources]}
    return list(check_notebook(notebook, SHEET.exercises, seconds=0.3, **options).values())


@pytest.mark.parametrize(
    ("first", "status", "words"),
    [
        (f"def double(x):\n    {LOOP}", "stopped", "time"),
        (COMPILED_LOOP, "stopped", "time"),
        (f"{LOOP}\n{LOOP}\n{DOUBLE}", "stopped", "time"),
        ("double = np.empty(2**50)", "stopped", "memory"),
        ("import os\ndouble = os._exit(0)", "stopped", "ended the process"),
        ("def double(x):\n    return x +", "crashed", "line 2: return x +"),
        ("def double(x):\n    return y", "crashed", "line 2: return y"),
        ("def double(x): return input()", "crashed", "EOFError"),
        ("", "not attempted", "Write double"),
    ],
)
def test_a_bad_answer_loses_only_its_own_exercise(first, status, words):
    bad, good = run(first, TRIPLE)
    assert (bad.status, good.status) == (status, "right")
    assert words in bad.message


def test_a_bad_scratch_cell_loses_nothing_not_even_its_helper():
    cells = [f"two = 2\n{LOOP}", HOG, "raise SystemExit", "double = lambda x: two * x", TRIPLE]
    assert [result.status for result in run(*cells)] == ["right", "right"]


def test_magics_checks_and_printing_are_harmless():
    first = "%pwd\n!ls\nnp.sum?\nfiles = !ls\n%time n = 5\ntwo = (n\n  % 3)\ndisplay(two)"
    second = "%%time\ndef double(x):\n    print('{}' * 9999)\n    return two * x"
    check = f"se.exercise('double').check(double)\n{TRIPLE}"
    results = run(first, second, "%%bash\nexit 1", check, "%%timeit\ndouble(1)")
    assert [result.status for result in results] == ["right", "right"]


def test_no_code_runs_that_cannot_change_a_mark(tmp_path):
    slow = "open('ran', 'w').close()"
    assert [result.score for result in run(slow, folder=tmp_path)] == [0, 0]
    cells = [{"cell_type": "code", "source": text} for text in (DOUBLE, "def triple(x): return y")]
    cells.append({"cell_type": "code", "id": "experiment--code", "source": slow})
    results = check_notebook({"cells": cells}, SHEET.exercises, folder=tmp_path)
    assert [result.status for result in results.values()] == ["right", "crashed"]
    assert not (tmp_path / "ran").exists()


def test_helpers_may_come_later_or_share_a_name():
    reused = ["k = 2\ndef double(x): return k * x", "k = 3\ndef triple(x): return k * x"]
    later = ["def double(x): return k * x", TRIPLE, "k = 2"]
    shadowed = [DOUBLE, TRIPLE, "double = double(4)"]
    for cells in (reused, later, shadowed):
        assert [result.status for result in run(*cells)] == ["right", "right"]


def test_the_child_cannot_import_the_solutions_and_runs_under_the_prefix():
    borrow = "def double(x):\n    import siht_edu.content.sheet_03_variance\n    return x + x"
    marked = "import os\ndef triple(x): return int(os.environ['FACTOR']) * x"
    relay = "import os, subprocess, sys; os.environ['FACTOR'] = '3'; subprocess.call(sys.argv[1:])"
    results = run(borrow, marked, prefix=[sys.executable, "-c", relay])
    assert [result.status for result in results] == ["crashed", "right"]
    with pytest.raises(OSError, match="could not start"):
        run(DOUBLE, prefix=[sys.executable, "-c", "raise SystemExit(1)"])


def test_giving_up_keeps_the_marks_so_far(tmp_path):
    asleep = f"open('reached', 'w').close()\nimport time\ntime.sleep(999)\n{TRIPLE}"
    results = run(DOUBLE, asleep, folder=tmp_path, give_up=(tmp_path / "reached").exists)
    assert [result.status for result in results] == ["right", "stopped"]


def test_the_answer_is_the_last_cell_that_defines_it_before_its_check():
    notebook = sheet_notebook(SHEET, "student")
    notebook.cells[:0] = [{"cell_type": "code", "source": text} for text in ("double = 1", DOUBLE)]
    notebook.cells.append({"cell_type": "code", "source": "def double(x): return 0"})
    assert [answer_cell(notebook, task) for task in SHEET.exercises] == [DOUBLE, ""]


def test_a_number_taken_from_the_package_earns_nothing():
    task = exercise("printed-batch-size")
    case = task.draw()[0]
    borrowed = f"se.theory.paper_batch_size{tuple(case.arguments.values())}"
    for value, status in [("b", "wrong"), (f"{case.expected}  # {borrowed}", "right")]:
        sources = f"b = {borrowed}", f"printed_batch_size = {value}"
        notebook = {"cells": [{"cell_type": "code", "source": source} for source in sources]}
        result = check_notebook(notebook, [task])[task.name]
        assert result.status == status
        assert ("package's own" in result.message) == (status == "wrong")


def test_the_students_edition_of_a_private_sheet_holds_no_solution():
    notebook = sheet_notebook(SHEET, "student")
    nbformat.validate(notebook)
    text = json.dumps(notebook)
    assert "def triple(x)" in text
    assert not any(secret in text for secret in ("3 * x", "secret", "rng"))


def test_a_lecturers_file_is_loaded_and_its_mistakes_are_named(tmp_path):
    path = tmp_path / "mine.py"
    text = (
        "from siht_edu.checks import Sheet\nsheet = Sheet('mine', 'Mine')\n"
        "@sheet.exercise(title='', statement='', cases=lambda rng: [{'x': 3}], truth=abs)\n"
        "def size(x):\n    return x\n"
    )
    path.write_text(text)
    assert "def size(x)" in load_sheet(path).exercises[0].solution()
    for old, new, words in [
        ("return x", "return -x", "fails its own check"),
        ("return x", "return y", "line 5"),
        ("'x': 3", "'z': 3", "needs"),
    ]:
        path.write_text(text.replace(old, new))
        with pytest.raises(ValueError, match=words):
            load_sheet(path)

    path.write_text(text.replace("size", "batch_variance"))  # a name that the course uses too
    notebook = sheet_notebook(load_sheet(path), "student")
    assert "exercise(" not in json.dumps(notebook)
    assert exercises_in(notebook) == []


@pytest.mark.parametrize("keep_metadata", [True, False])
def test_the_command_scores_a_saved_sheet(tmp_path, capsys, keep_metadata):
    variance = sheet("variance")
    notebook = sheet_notebook(variance, "solutions", seed=7 * keep_metadata)
    notebook.cells += sheet_notebook(variance, "student").cells  # spare stubs, repeated ids
    if not keep_metadata:
        for part in (notebook, *notebook.cells):
            part.metadata = {}
    path = tmp_path / "my sheet.ipynb"
    path.write_text(json.dumps(notebook))
    assert main(["check", str(path)]) == 0
    points = str(sum(task.points for task in variance.exercises))
    assert f"total {points} / {points}" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("text", ["", "[]", '{"cells": [1]}', '{"cells": []}'])
def test_the_command_refuses_what_is_no_sheet(tmp_path, capsys, text):
    (tmp_path / "bad.ipynb").write_text(text)
    assert main(["check", str(tmp_path / "bad.ipynb")]) == 1
    assert "bad.ipynb" in capsys.readouterr().err


def test_what_only_the_students_machine_had_costs_one_statement():
    lacking = "import not_installed\nname = input()\nopen('absent.csv')\n"
    using = "import not_installed\ndef triple(x):\n    return not_installed.triple(x)"
    unused, used = run(lacking + DOUBLE, using)
    assert unused.status == "right"
    assert "No module named 'not_installed'" in used.message


def test_an_answer_may_be_the_first_to_load_a_function_that_it_is_allowed():
    task = exercise("siht-last-iterate")
    source = listings.solution(task).replace("hard_threshold(", "se.hard_threshold(")
    assert "se.hard" in source
    notebook = {"cells": [{"cell_type": "code", "source": source}]}
    assert check_notebook(notebook, [task])[task.name].status == "right"
