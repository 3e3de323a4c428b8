"""An answer gets one verdict everywhere, or its check in the notebook says why it will not."""

import json
import re

import nbformat
import pytest
from support.classes import SANDBOX, edited, hand_in, siht_edu, table
from support.notebooks import ROOT, executed, notebook_of
from support.styles import FORMULA, HEAVY_STYLES, HELPER, ONE, RIGHT, STYLES, TASK, WRONG, Style

import siht_edu as se
from siht_edu.checks import Sheet, check_notebook, exercise, sheet, sheet_notebook
from siht_edu.course.book import marking

SHARES = {"right": 1, "partly right": 0.5}
AFRESH = """%reset -f
import siht_edu.kernel_cells, sys
siht_edu.kernel_cells.runs.clear(), siht_edu.kernel_cells.deleted.clear()
sys.modules.pop("helper", None)
siht_edu.checks.live.latest.clear()
__session__ = "saved.ipynb"
"""
SHEET_FILE = """from siht_edu.checks import Sheet, exercise
sheet = Sheet("small", "Small", exercises=[exercise("batch-variance"), exercise("epochs-spent")])
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    (folder / "helper.py").write_text(HELPER)
    return folder


@pytest.fixture(scope="module")
def kernel(folder):
    with executed(notebook_of([]), folder) as kernel:
        yield kernel


def source(notebook, label):
    return next(cell["source"] for cell in notebook["cells"] if cell["id"] == label)


def shown(kernel, code, **metadata):
    return kernel.run(code, **metadata)[0].data["text/html"]


def statuses(page):
    """The verdicts in a check's output: the live one, and the saved one if it warns of another."""
    return [found.lower() for found in re.findall(r"<strong>[^⚠] ([A-Za-z ]+)", page)]


def open_afresh(kernel, folder, notebook):
    (folder / "saved.ipynb").write_text(json.dumps(notebook))
    kernel.run(AFRESH, cellId="afresh")
    kernel.run("", cellId="sheet--introduction", deletedCells=["afresh"])


def work(kernel, folder, style):
    """Run the cells as JupyterLab does, and return what the check and the total show."""
    notebook, name = style.notebook(), style.task.name
    open_afresh(kernel, folder, notebook)
    kernel.run(style.deleted, cellId="deleted")
    own = [cell["id"] for cell in notebook.cells if cell["id"].startswith(("above", "below"))]
    for label in ["sheet--setup", *own, name]:
        kernel.run(source(notebook, label), cellId=label, deletedCells=["deleted"])
    labels = f"{name}--check", "sheet--total"
    return [shown(kernel, source(notebook, label), cellId=label) for label in labels]


def graded(notebooks, course):
    """The lecturer's table, by student and exercise."""
    course.mkdir()
    (course / "small.py").write_text(SHEET_FILE)
    assert siht_edu("assign", course, course / "small.py") == 0
    assert siht_edu("grade", course, "small", hand_in(course / "in", notebooks), *SANDBOX) == 0
    header, *rows = table(course / "grades/small.csv")
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


@pytest.mark.parametrize(
    "styles", [STYLES, pytest.param(HEAVY_STYLES, marks=pytest.mark.slow)], ids=["light", "heavy"]
)
def test_every_style_has_one_verdict(styles, kernel, folder, tmp_path, capsys, monkeypatch):
    notebooks = {name: style.notebook() for name, style in styles.items()}
    hand_in(folder, notebooks)
    standing = {entry.path.stem: entry.total.score for entry in se.standing(folder).entries}
    table_of_class = graded(notebooks, tmp_path / "course")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr("builtins._", raising=False)  # doctests leave their last value there
    found, expected = {}, {}
    for name, style in styles.items():
        task, saved = style.task, style.saved or style.live
        at_home = style.live if style.needs_file else saved
        check, total = work(kernel, folder, style)
        capsys.readouterr()
        assert siht_edu("check", folder / f"{name}.ipynb") == 0
        found[name] = {
            "notebook": statuses(check),
            "total": float(re.findall(r"(?:So far:|the total will be) ([\d.]+\b)", total)[-1]),
            "command": re.search(rf"{task.name} .* / \d+  (.+)", capsys.readouterr().out)[1],
            "standing": standing[name],
            "book": json.loads(marking.check(json.dumps(notebooks[name])))[task.name]["status"],
            "grader": float(table_of_class[name][task.name]),
        }
        expected[name] = {
            "notebook": [*dict.fromkeys([style.live, saved])],
            "total": SHARES.get(saved, 0) * task.points,
            "command": at_home,
            "standing": SHARES.get(at_home, 0) * task.points,
            "book": saved,
            "grader": SHARES.get(saved, 0) * task.points,
        }
    assert found == expected


def test_the_warning_names_what_the_saved_check_will_lack_also_without_cell_ids(kernel, folder):
    open_afresh(kernel, folder, {"cells": []})
    for code in ("import numpy as np, siht_edu as se", "%run helper.py", ONE):
        kernel.run(code)
    page = shown(kernel, "se.exercise('batch-variance').check()")
    assert statuses(page) == ["right", "crashed"] and "name &#x27;one&#x27; is not defined" in page
    kernel.run(HELPER)
    assert statuses(shown(kernel, "se.exercise('batch-variance').check()")) == ["right"]


def test_the_check_follows_edits_that_are_not_saved_or_not_run(kernel, folder):
    def check():
        return statuses(shown(kernel, source(blank, label := "epochs-spent--check"), cellId=label))

    blank = Style("epochs_spent = None").notebook()
    open_afresh(kernel, folder, blank)
    kernel.run("parts = []", cellId="new")
    kernel.run("parts.append(3317 * 21 / 729)", cellId="newer")
    kernel.run("epochs_spent = sum(parts)", cellId="epochs-spent")
    assert check() == ["right"]
    kernel.run("renamed = []", cellId="new")
    assert check() == ["right", "crashed"]
    (folder / "saved.ipynb").write_text(json.dumps(Style("epochs_spent = 1").notebook()))
    assert check() == ["right", "wrong"]


TURN = """def all_batch_means(G, b):
    return [mean(G, batch) for batch in combinations(range(len(G)), b)]"""


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_turn_may_use_the_lessons_imports_and_earlier_cells(kernel, folder, tmp_path, is_kept):
    lesson = edited(ROOT / "notebooks/03_mini_batches.ipynb", {"all-batch-means": TURN})
    helper = nbformat.v4.new_code_cell("def mean(G, batch): return G[list(batch)].mean(axis=0)")
    lesson["cells"][3:3] = [helper] * is_kept
    open_afresh(kernel, folder, lesson)
    kernel.run(helper.source, cellId=helper.id)
    for label in ("03-01", "all-batch-means"):
        gone = [] if is_kept else [helper.id]
        kernel.run("".join(source(lesson, label)), cellId=label, deletedCells=gone)
    page = shown(kernel, 'mine = se.your_turn("all-batch-means")', cellId="all-batch-means--check")
    status = "right" if is_kept else "crashed"
    assert statuses(page) == [*dict.fromkeys(["right", status])]
    (entry,) = se.standing(hand_in(tmp_path / "notebooks", {"renamed": lesson}).parent).entries
    assert entry.having(status) == ["all-batch-means"]
    assert json.loads(marking.check(json.dumps(lesson)))["all-batch-means"]["status"] == status


def test_a_check_needs_no_other_cell_and_the_total_says_what_has_not_run(kernel, folder):
    open_afresh(kernel, folder, {"cells": []})
    notebook = sheet_notebook(sheet("sgd"))
    assert "No total yet" in shown(kernel, source(notebook, "sheet--total"))
    for label in ("epochs-spent--check", "noise-floor--check"):
        assert "Not attempted" in shown(kernel, source(notebook, label))
    kernel.run("epochs_spent = 3317 * 21 / 729")
    kernel.run(source(notebook, "epochs-spent--check"))
    kernel.run("siht_edu.exercise('epochs-spent').check(1.5)")  # a trial of another value
    total = shown(kernel, source(notebook, "sheet--total"))
    assert f"So far: 1 of {sum(task.points for task in sheet('sgd').exercises)}" in total
    assert "set again" not in total
    kernel.run("epochs_spent = 7")
    assert "set again" in shown(kernel, source(notebook, "sheet--total"))


SIMULATION = "for k in range(10**12): pass"


@pytest.mark.parametrize(
    ("answer", "below"),
    [
        (f"{RIGHT}\n{SIMULATION}", []),
        (f"{SIMULATION}\n{RIGHT}", []),
        (RIGHT, [WRONG]),
        (RIGHT, ["batch_variance = batch_variance(np.eye(3), 2)"]),
        (f"one = 1\n{RIGHT} * one", ["one = 2"]),
        (WRONG, [RIGHT]),
    ],
)
def test_the_answer_counts_as_it_stood_at_its_check_or_as_mended_later(answer, below):
    notebook = Style(answer, below=below).notebook()
    bare = {"cells": [{"cell_type": c["cell_type"], "source": c["source"]} for c in notebook.cells]}
    for saved in (notebook, bare) if below else (notebook,):
        result = check_notebook(json.loads(json.dumps(saved)), [TASK], seconds=0.2)[TASK.name]
        assert result.status == "right"
        assert FORMULA in result.source


@pytest.mark.slow
def test_a_compiled_answer_can_call_the_functions_of_the_first_cell(kernel, folder):
    task = exercise("siht-last-iterate")
    answer = """from numba import njit
@njit
def siht_last_iterate(V, y, x, step, s, batches):
    row_gradients(V, y, x)
    for batch in batches:
        x = hard_threshold(x - step * batch_gradient(V, y, x, batch), s)
    return x
siht_last_iterate(np.eye(2), np.ones(2), np.zeros(2), 0.1, 1, np.array([[0]]))"""
    notebook = sheet_notebook(Sheet("small", "Small", exercises=[task]), "student")
    notebook = edited(notebook, {task.name: answer})
    open_afresh(kernel, folder, notebook)
    kernel.run(source(notebook, "sheet--setup"))
    kernel.run(answer)
    assert statuses(shown(kernel, source(notebook, "siht-last-iterate--check"))) == ["right"]
    assert check_notebook(notebook, [task])[task.name].status == "right"
