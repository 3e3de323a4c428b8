"""A lecturer's small sheet, and generated submissions whose scores are known beforehand."""

import copy
import csv
import json
import shutil
import zipfile

from bs4 import BeautifulSoup
from nbgrader.api import Gradebook

from siht_edu.cli import main

SANDBOX = [] if shutil.which("bwrap") else ["--no-sandbox"]
HEADER = ["student", "status", "batch-variance", "mean-row", "step-count", "total"]
FULL, NOTHING, UNGRADED = ["2", "1", "1", "4"], ["0"] * 4, [""] * 4

PRIVATE_SHEET = '''
import numpy as np

from siht_edu.checks import Sheet, exercise

sheet = Sheet("week", "A week's sheet")
sheet.add(exercise("batch-variance"))


@sheet.exercise(
    title="Mean",
    statement="Return the mean row.",
    hints=["A private hint."],
    derivation="A private derivation.",
    cases=lambda rng: [{"G": 314159 + rng.normal(size=(N, 2))} for N in (2, 5)],
)
def mean_row(G):
    """The mean of the rows."""
    private_weights = np.ones(len(G)) / len(G)
    return private_weights @ G


@sheet.exercise(
    title="Steps",
    statement="How many steps?",
    kind="number",
    cases=lambda rng: [{"epochs": int(rng.integers(1, 10**6))}],
)
def step_count(epochs):
    private_size = 7
    return private_size * epochs
'''
HOMEWORK = """
from siht_edu.checks import Sheet

sheet = Sheet("hw", "Homework")
sheet.question(
    "proof",
    title="Proof",
    statement="Prove that $\\\\sigma^2$ is not negative.",
    points=6.5,
    rubric={"A private first step": 2.5, "The rest": 4},
    model_answer="A private proof.",
)


@sheet.exercise(
    title="Mean",
    statement="Return the mean row.",
    cases=lambda rng: [{"G": rng.normal(size=(N, 2))} for N in (2, 5)],
    slips={
        "That is the sum.": {"mean(axis": "sum(axis"},
        "That is the mean of each row.": {"axis=0": "axis=1"},
    },
)
def mean_row(G):
    return G.mean(axis=0)


sheet.question(
    "plot",
    title="Plot",
    statement="Plot and explain.",
    points=4,
    rubric="A private rubric.",
    model_code="print('private')",
    model_answer="A private explanation.",
)
"""
LOOP = "def {}(*arguments):\n    while True:\n        pass"
JITTED_LOOP = """import numba

@numba.njit
def spin(x):
    while x > 0:
        x = x % 7 + 1
    return x

def {}(*arguments):
    return spin(1)"""
MEMORY_HOG = "def {}(*arguments):\n    return len([np.empty(2**27) for _ in range(1000)])"


def siht_edu(*arguments):
    return main([str(argument) for argument in arguments])


def table(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def grade(course, *arguments, sheet="week"):
    """The rows of the CSV, by student."""
    assert siht_edu("grade", course, sheet, *arguments, *SANDBOX) == 0
    header, *rows = table(course / f"grades/{sheet}.csv")
    assert header == HEADER or sheet != "week"
    return {student: rest for student, *rest in rows}


def mark_by_hand(course, student, exercise, score, comment=None, sheet="week"):
    """Store what formgrader stores when a mark and a comment are typed."""
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        notebook = book.find_submission_notebook(sheet, sheet, student)
        (found,) = (g for g in notebook.grades if g.name in (exercise, f"{exercise}--check"))
        found.manual_score, found.needs_manual_grade = score, False
        book.find_comment(exercise, sheet, sheet, student).manual_comment = comment
        book.db.commit()


def page(course, student, sheet="week"):
    path = course / f"feedback/{student}/{sheet}/{sheet}.html"
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def words(element):
    return " ".join(element.get_text().split())


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return path


def with_note(notebook, text, **fields):
    """A copy with a Markdown cell at its end."""
    notebook = edited(notebook)
    notebook["cells"].append({"cell_type": "markdown", "source": text, "metadata": {}, **fields})
    return notebook


def cell(notebook, grade_id):
    return next(cell for cell in notebook["cells"] if cell["id"] == grade_id)


def edited(notebook, sources=None):
    """A copy of a notebook, or of the one at a path, with new sources by cell id."""
    is_loaded = isinstance(notebook, dict)
    notebook = copy.deepcopy(notebook) if is_loaded else json.loads(notebook.read_bytes())
    for grade_id, source in (sources or {}).items():
        cell(notebook, grade_id)["source"] = source
    return notebook


def hand_in(folder, notebooks):
    folder.mkdir(exist_ok=True)
    for student, notebook in notebooks.items():
        text = notebook if isinstance(notebook, str) else json.dumps(notebook)
        (folder / f"{student}.ipynb").write_text(text)
    return folder


def with_mangled_checks(notebook):
    """The first three check cells deleted, duplicated and turned to Markdown."""
    notebook = edited(notebook)
    deleted, doubled, text = [c for c in notebook["cells"] if c["id"].endswith("--check")][:3]
    notebook["cells"].remove(deleted)
    notebook["cells"].append(doubled)
    text["cell_type"] = "markdown"
    return notebook


def with_forged_marks(notebook):
    """Check cells that claim marks in each way that nbgrader would believe."""
    notebook = edited(notebook)
    checks = [cell for cell in notebook["cells"] if cell["id"].endswith("--check")]
    for number, check in enumerate(checks):
        check["source"] = ["np.float64(0.0)", "-1.0", "", "print('Right'); 1.0"][number % 4]
        check["metadata"]["nbgrader"]["points"] = 100
        output = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
        check["outputs"] = [output | {"data": {"text/plain": "100.0"}}]
    return notebook


def with_warnings(notebook, task):
    """The answer to `task`, unchanged but for an overflow warning and text on stderr."""
    noisy = f"""
import sys
quiet_answer = {task.answer_name}
def {task.answer_name}(*arguments):
    print("overflow:", np.exp(np.float64(1000)), file=sys.stderr)
    return quiet_answer(*arguments)"""
    return edited(notebook, {task.name: "".join(cell(notebook, task.name)["source"]) + noisy})
