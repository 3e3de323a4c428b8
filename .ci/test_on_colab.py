"""Every notebook, with Colab's versions and no clone beside it. Run by `elsewhere.py colab`.

This is not Colab itself: its shell, its page and its widgets' front end are not public.
"""

import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[1]
AS_ON_COLAB = "import sys; sys.modules['google.colab'] = type(sys)('google.colab')"


def pip(*arguments):
    return subprocess.check_output([sys.executable, "-m", "pip", *arguments], text=True)


def versions():
    return {(found.name, found.version) for found in distributions()}


def run(cells, folder):
    """The outputs of these cells. An error or a warning fails the test."""
    notebook = nbformat.v4.new_notebook(cells=cells)
    nbclient.execute(notebook, cwd=str(folder), timeout=900, startup_timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    return outputs


def test_the_first_cell_adds_the_course_and_changes_nothing_else(tmp_path):
    """It must be usable at once, in the same kernel. The other tests need this install."""
    pip("uninstall", "--yes", "--quiet", "siht-edu")
    before = versions()
    first, *rest = nbformat.read(ROOT / "exercises/svrg.ipynb", as_version=4).cells
    first.source = first.source.replace("    assert", f"    address = {str(ROOT)!r}\n    assert")
    sources = [AS_ON_COLAB, first.source, "import siht_edu; assert 'site-' in siht_edu.__file__"]
    setup = next(cell for cell in rest if cell.cell_type == "code")
    run([*map(nbformat.v4.new_code_cell, sources), setup], tmp_path)
    assert {name for name, _ in versions() ^ before} == {"siht-edu"}


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/[0-9]*.ipynb")), ids=lambda p: p.stem)
def test_a_lesson_runs_and_draws(path, tmp_path):
    outputs = run(nbformat.read(path, as_version=4).cells, tmp_path)
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_every_model_answer_is_right():
    from siht_edu import checks

    for task in map(checks.exercise, checks.exercise_names() + checks.turn_names()):
        assert checks.check_source(task, checks.listings.solution(task)).status == "right", task


def test_a_sheet_with_its_solutions_is_marked_right(tmp_path):
    from siht_edu.checks import sheet, sheet_notebook

    solved = sheet("sgd")
    outputs = run(sheet_notebook(solved, "solutions").cells, tmp_path)
    total = outputs[-1].data["text/plain"]
    right = {line.split()[0] for line in total.splitlines() if line.endswith("  right")}
    assert right == {task.name for task in solved.exercises}, total
