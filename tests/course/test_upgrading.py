"""A copy that an earlier release made, and that a student then worked in, meets today's course."""

import json
import shutil

import nbformat
import pytest
from support.notebooks import executed

from siht_edu.checks import check_notebook, exercises_in, read_notebook
from siht_edu.course import copy_course, lessons, sheets
from siht_edu.course.merging import stamps

REAL_DATA = "notebooks/10_real_data.ipynb"
SHEET = "exercises/svrg.ipynb"
# Run by the release: its own solutions and slips go into the sheets, and it scores them.
WORK = """
import json, sys, nbformat
from pathlib import Path
from siht_edu.checks import check_notebook, exercises_in, listings

scores = {}
for path in map(Path, sys.argv[1:]):
    sheet = nbformat.read(path, as_version=4)
    cells = {cell.id: cell for cell in sheet.cells}
    cells["sheet--setup"].source += "\\n\\ndef same(f):\\n    return f"
    for k, task in enumerate(exercises_in(sheet)):
        cells[task.name].source = listings.solution(task)
        if k == 1:
            cells[task.name].source = f"{task.answer_name} = lambda *arguments: 1.25"
        elif task.kind != "number":
            cells[task.name].source = "@same\\n" * cells[task.name].source.startswith("def ") + (
                cells[task.name].source
            )
    sheet.cells.insert(5, nbformat.v4.new_markdown_cell("Ask about this — γ too large?"))
    nbformat.write(sheet, path)
    results = check_notebook(sheet, exercises_in(sheet))
    scores[path.name] = {name: result.score for name, result in results.items()}
print(json.dumps(scores))
"""
RUN = """
import sys, nbclient, nbformat
for path in sys.argv[1:]:
    notebook = nbformat.read(path, as_version=4)
    nbformat.write(nbclient.execute(notebook, timeout=900, startup_timeout=300), path)
"""


def read(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return notebook


def texts(path):
    return [cell.source.strip() for cell in read(path).cells if cell.id != "update-note"]


def scores(path, names):
    notebook = read_notebook(path)
    results = check_notebook(notebook, exercises_in(notebook))
    return {name: results[name].score for name in names}


def put_in_own_path(folder, path):
    lesson = read(folder / REAL_DATA)
    (cell,) = [cell for cell in lesson.cells if "path.write_text" in cell.source]
    cell.source = cell.source.replace('Path(folder.name) / "flats.csv"', f"Path({str(path)!r})")
    nbformat.write(lesson, folder / REAL_DATA)
    return cell.source


@pytest.fixture(scope="module")
def release(request):
    return request.getfixturevalue(getattr(request, "param", "release_0_1"))


every_release = pytest.mark.parametrize("release", ["release_0_1", "release_0_2"], indirect=True)


@pytest.fixture(scope="module")
def handed_out(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handed_out")
    release.siht_edu("copy", folder)
    return folder


@pytest.fixture
def folder(handed_out, tmp_path):
    return shutil.copytree(handed_out, tmp_path / "mon été")


def test_the_package_remembers_what_the_first_release_handed_out(handed_out):
    for path in lessons(handed_out) + sheets(handed_out):
        notebook = json.loads(path.read_bytes())
        remembered = stamps.handed_out(notebook, path.relative_to(handed_out).as_posix())
        memories = {cell["id"]: stamps.memory(cell) for cell in notebook["cells"]}
        for memory in memories.values():
            memory.pop("prose", None)
        assert remembered == memories


@every_release
@pytest.mark.parametrize("is_saved", [False, True])
def test_a_copy_that_was_at_most_opened_becomes_the_course(folder, is_saved):
    for path in (lessons(folder) + sheets(folder)) * is_saved:
        notebook = read(path)
        notebook.metadata.language_info.version = "3.11.7"
        nbformat.write(notebook, path)
    copy = copy_course(folder)
    assert not copy.kept and not any(copy.merged.values())
    for original in lessons() + sheets():
        assert texts(folder / original.parent.name / original.name) == texts(original)


def test_the_cell_that_overwrote_a_students_file_is_in_sight_but_does_not_run(folder):
    mine = put_in_own_path(folder, "thesis.csv")
    copy_course(folder)
    kinds = {c.cell_type for c in read(folder / REAL_DATA).cells if "thesis.csv" in c.source}
    assert kinds == {"markdown"} and any(mine in text for text in texts(folder / REAL_DATA))


@every_release
@pytest.mark.parametrize(
    "pattern", ["svrg", pytest.param("*", marks=pytest.mark.slow)], ids=["one", "all"]
)
def test_worked_sheets_score_the_same(release, folder, pattern):
    paths = sorted(folder.glob(f"exercises/{pattern}.ipynb"))
    before = json.loads(release.python("-c", WORK, *paths))
    assert not copy_course(folder).kept
    for path in paths:
        assert min(before[path.name].values()) == 0 < max(before[path.name].values())
        assert scores(path, before[path.name]) == before[path.name]
        assert "Ask about this — γ too large?" in texts(path)


@every_release
def test_going_back_to_a_release_and_on_again_loses_nothing(release, folder):
    sheet = read(folder / SHEET)
    next(cell for cell in sheet.cells if cell.id == "svrg-epochs").source = "svrg_epochs = 7"
    nbformat.write(sheet, folder / SHEET)
    copy_course(folder)
    updated = {path: texts(path) for path in lessons(folder) + sheets(folder)}
    release.siht_edu("copy", folder)
    assert "svrg_epochs = 7" in texts(folder / SHEET)
    copy_course(folder)
    assert {path: texts(path) for path in updated} == updated


@pytest.mark.parametrize(("edition", "seed"), [("student", 0), ("self-study", 5)])
def test_homework_saved_over_a_sheet_is_left_as_it_was_set(release_0_1, folder, edition, seed):
    program = (
        "import sys, nbformat; from siht_edu.checks import catalogue, editions; nbformat.write("
        f"editions.sheet_notebook(catalogue.sheet('svrg'), {edition!r}, {seed}), sys.argv[1])"
    )
    release_0_1.python("-c", program, folder / SHEET)
    homework = (folder / SHEET).read_bytes()
    assert [*copy_course(folder).kept] == [SHEET] and (folder / SHEET).read_bytes() == homework


@pytest.mark.slow
def test_notebooks_that_the_release_ran_update_and_run_again(release_0_1, folder):
    before = json.loads(release_0_1.python("-c", WORK, folder / SHEET))["svrg.ipynb"]
    release_0_1.python("-c", RUN, folder / SHEET)
    (thesis := folder / "thesis.csv").write_text("x,rent\n1,2\n")
    put_in_own_path(folder, thesis)
    assert copy_course(folder).merged[REAL_DATA]
    assert scores(folder / SHEET, before) == before
    with executed(folder / REAL_DATA, folder / "notebooks"):
        assert thesis.read_text() == "x,rent\n1,2\n"
