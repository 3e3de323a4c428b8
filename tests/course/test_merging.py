"""Updates of a small stand-in course. test_upgrading.py updates real copies of the real one."""

import copy
import json
import os
import tempfile
from pathlib import Path

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from siht_edu.course import copy_course, copying

NAME = "notebooks/lesson.ipynb"
WRITER = "path = Path('ours.csv')\nrows = 'a,b'\npath.write_text(rows)\nprint(path)\nprint(rows)"


def code(name, source, **metadata):
    return new_code_cell(source, id=name, metadata=metadata)


def prose(name, source, **metadata):
    return new_markdown_cell(source, id=name, metadata=metadata)


def answer(name, source):
    return code(name, source, tags=["answer"])


class World:
    """A course of one notebook, and a student's copy of it."""

    def __init__(self, folder, patch):
        self.root, self.mine = folder / "course", folder / "mine"
        self.path = self.mine / NAME
        patch.setattr(copying, "course_root", lambda: self.root)

    def release(self, *cells):
        (self.root / NAME).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(new_notebook(cells=list(cells)), self.root / NAME)

    def update(self, *cells):
        self.release(*cells)
        return copy_course(self.mine)

    def read(self):
        notebook = json.loads(self.path.read_bytes())
        assert len({cell["id"] for cell in notebook["cells"]}) == len(notebook["cells"])
        notebook = nbformat.read(self.path, as_version=4)
        nbformat.validate(notebook)
        return notebook

    def work(self, change=lambda cells: None, **sources):
        """Edit and save as Jupyter does, which never leaves the bytes as they were."""
        notebook = self.read()
        notebook.metadata.language_info = {"name": "python", "version": "3.11"}
        for name, source in sources.items():
            next(cell for cell in notebook.cells if cell.id == name).source = source
        change(notebook.cells)
        self.path.write_text(json.dumps(notebook), encoding="utf-8")

    def sources(self, kind=None):
        cells = [cell for cell in self.read().cells if cell.id != "update-note"]
        return [cell.source for cell in cells if kind in (None, cell.cell_type)]

    def files(self):
        return {path: path.read_bytes() for path in self.mine.rglob("*") if path.is_file()}


@pytest.fixture
def world(tmp_path, monkeypatch):
    return World(tmp_path, monkeypatch)


def test_a_lesson_that_was_only_run_follows_the_course_and_says_so(world):
    def run(cells):
        for cell in cells[1::2]:
            cell.outputs, cell.execution_count = [new_output("stream", text="1")], 1

    one, two = prose("one", "## One"), prose("two", "## Two")
    world.update(one, code("a", "print(1)"), two, code("b", "print(1 )"))
    world.work(run)
    before = world.path.read_bytes()
    assert world.update(one, code("a", "print(1)"), two, code("b", "print(2)")).merged == {
        NAME: False
    }
    note, _, a, _, b = world.read().cells
    assert (len(a.outputs), b.source, b.outputs) == (1, "print(2)", [])
    assert "Two" in note.source and "One" not in note.source
    link = note.source.split("](")[1].split(")")[0]
    assert (world.path.parent / link).read_bytes() == before


def test_a_second_run_and_a_run_with_no_news_write_nothing(world):
    world.update(code("a", "1"))
    world.work(a="mine")
    for source in ("1", "2"):
        world.update(code("a", source))
        files = world.files()
        assert not copy_course(world.mine).merged and world.files() == files
    assert len(list((world.mine / "backups").rglob("*.ipynb"))) == 1


def test_notes_move_with_the_cell_above_and_outlive_it(world):
    def annotate(cells):
        for k in (3, 2, 1, 0):
            cells.insert(k, prose(f"note{k}", f"note {k}"))

    world.update(code("a", "a"), code("b", "b"), code("c", "c"))
    world.work(annotate)
    world.update(code("c", "c"), code("new", "new"), code("a", "a"), code("d", "for b"))
    assert world.sources() == ["note 0", "c", "note 3", "new", "a", "note 1", "for b", "note 2"]


def test_an_edit_follows_a_cell_that_was_renumbered_and_retagged(world):
    world.update(code("0", "a", tags=["old"], slide=1), code("1", "b"))
    world.work(lambda cells: cells[0].metadata.tags.append("mine"), **{"0": "my a"})
    world.update(code("0", "new"), code("1", "a", tags=["new"]), code("2", "b"))
    assert world.sources() == ["new", "my a", "b"]
    assert world.read().cells[2].metadata == {"tags": ["new", "mine"]}


def test_a_deleted_cell_comes_back_only_with_a_correction(world):
    world.update(code("a", "a"), code("b", "b"), code("c", "c"))
    world.work(lambda cells: cells.__delitem__(slice(2)))
    world.update(code("a", "a"), code("b", "corrected"), code("c", "c"))
    assert world.sources() == ["corrected", "c"]


@pytest.mark.parametrize("course", [[code("w", "path = sample()")], []], ids=["changed", "removed"])
@pytest.mark.parametrize("how", ["in place", "copied", "ids dropped"])
def test_an_edited_old_cell_stays_in_sight_and_does_not_run(world, course, how):
    mine = WRITER.replace("ours.csv", "thesis.csv") + "\nprint('```')"
    world.update(prose("top", "top"), code("w", WRITER))
    if how == "copied":
        world.work(lambda cells: cells.append(code("copy", mine)))
    else:
        world.work(lambda cells: how == "in place" or [c.pop("id") for c in cells], w=mine)
    assert world.update(prose("top", "top"), *course).merged == {NAME: True}
    assert world.sources("code") == [cell.source for cell in course]
    assert f"````python\n{mine}\n````" in world.sources("markdown")[-1]


def note(world):
    return world.read().cells[0].source


LOOP = "total = 0\nfor k in range(3):\n    step = k\n    total += step\nprint(total)"


@pytest.mark.parametrize(
    ("mine", "ours", "expected"),
    [
        (("range(3)", "range(5)"), ("print(total)", "total *= 2"), 20),
        (("total = 0", "total = 1"), ("range(3)", "range(5)"), None),
        (("print(total)", "print(total)\ntotal += 1"), ("print(total)", "total *= 2"), 7),
        (("print(total)", "print(total)\ntotal += step"), ("step", "size"), None),
    ],
    ids=["other lines", "neighbours", "added below", "renamed"],
)
def test_a_cell_that_both_changed_is_merged_by_lines_or_kept_whole(world, mine, ours, expected):
    world.update(code("a", LOOP))
    world.work(a=LOOP.replace(*mine))
    assert world.update(code("a", LOOP.replace(*ours))).merged == {NAME: expected is None}
    if expected is None:
        assert world.sources("code") == [LOOP.replace(*ours)]
        assert LOOP.replace(*mine) in world.sources("markdown")[0]
    else:
        exec(*world.sources(), names := {})
        assert names["total"] == expected


def test_a_text_that_both_changed_is_merged_by_lines_too(world):
    world.update(prose("a", "One\n\nfalse\n\nThree"))
    world.work(a="One (why?)\n\nfalse\n\nThree")
    world.update(prose("a", "One\n\ntrue\n\nThree"))
    assert world.sources() == ["One (why?)\n\ntrue\n\nThree"]


def test_after_a_conflict_their_functions_run_on_and_the_note_names_what_cannot(world):
    mine = "import math\ndef root(z): return math.sqrt(z)\nn = 5\nk = 2\ndef times(z): return k * z"
    answers = {"a": "a = root(4)", "b": "b = times(4)", "c": "c = n", "d": "d = e"}
    stubs = [answer(name, f"{name} = None") for name in answers]
    world.update(code("setup", "n = 1"), *stubs)
    world.work(lambda cells: cells.insert(1, code("own", "e = 1 * k")), setup=mine, **answers)
    for n in (2, 3):  # a second update, before they have looked, does not take the warnings away
        world.update(code("setup", f"n = {n}"), *stubs)
        said = "\n".join(world.sources("markdown")) + note(world)
        assert [name for name in answers if f"answer to `{name}`" in said] == ["b", "c", "d"]
        assert "`e = 1 * k` needs `k`" in said and "`b` needs `times`" in said
    course, own, kept, first, *_ = world.sources("code")
    exec(f"{kept}\n{first}", names := {})
    assert (course, own, names["a"], "k" in names) == ("n = 3", "e = 1 * k", 2, False)


def test_their_copy_of_a_cell_is_left_alone_unless_it_holds_a_withdrawn_line(world):
    part, whole = LOOP.removesuffix("\nprint(total)"), LOOP.replace("= 0", "= 1")
    world.update(code("a", LOOP))
    world.work(lambda cells: cells.extend([code("part", part), code("whole", whole)]))
    world.update(code("a", f"{part}\nshow(total)"))
    assert world.sources()[1:] == [part, whole.replace("print", "show")]


def test_what_the_course_drops_stays_where_their_cells_use_it(world):
    setup = "import os, json\nimport math\ndef g(): return math.pi\ndef f(): return g()\ndef h(): 0"
    world.update(code("setup", setup), answer("a", "x = None"))
    world.work(lambda cells: cells.append(code("mine", "y = json.dumps(1)")), a="x = f()")
    for release in range(2):
        world.update(code("setup", f"n = {release}"), answer("a", "x = None"))
        exec("\n".join(world.sources("code")), names := {})
        assert (round(names["x"], 2), names["y"], "h" in names) == (3.14, "1", False)
        assert len(world.sources()) == 5


def test_a_note_in_corrected_prose_keeps_its_picture(world):
    picture = {"p.png": {"image/png": "AAAA"}}
    world.update(prose("a", "false"))
    world.work(lambda cells: cells[0].update(attachments=picture), a="false ![](attachment:p.png)")
    world.update(prose("a", "true"))
    _, new, mine = world.read().cells
    assert new.source == "true" and mine.attachments == picture and "false ![]" in mine.source


def test_an_answer_runs_on_whatever_happens_to_its_stub(world):
    world.update(answer("a", "x = None"))
    world.work(a="x = 7")
    world.update(answer("a", "x = None  # your answer"))
    assert world.sources() == ["x = 7"]
    world.update(answer("a", "x, y = None, None"))
    assert world.sources("code") == ["x = 7"] and "x, y = None" in world.sources()[0]
    world.update(code("b", "b"))  # a downgrade, to before there was such an exercise
    assert world.sources("code") == ["b", "x = 7"]
    world.update(answer("a", "x = None"), code("b", "b"))
    assert world.sources("code") == ["x = 7", "b"]


def test_an_answer_that_was_cut_and_pasted_is_known_by_its_nbgrader_name(world):
    marks = {"grade_id": "a", "solution": True}
    world.update(code("a", "x = None", nbgrader=marks))
    world.work(lambda cells: cells[0].update(id="pasted"), a="x = 7")
    world.update(code("a", "x = None  # here", nbgrader=marks))
    assert world.sources() == ["x = 7"]


@pytest.mark.parametrize(("data", "is_flagged"), [("N = 1", False), ("N = 2", True)])
def test_an_answer_to_other_data_is_flagged_and_loses_its_saved_mark(world, data, is_flagged):
    rest = answer("n", "n = None"), code("n--check", "check(n)")
    world.update(prose("n--task", "Find\n```python\nN = 1\n```"), *rest)
    world.work(lambda cells: cells[2].outputs.append(new_output("stream", text="Right")), n="n = 1")
    world.update(prose("n--task", f"Compute\n```python\n{data}\n```"), *rest)
    *_, above, mine, check = world.read().cells
    assert data in world.sources()[0] and mine.source == "n = 1" and "N = 1" in above.source
    assert (above.id != "n--task") == (not check.outputs) == is_flagged


def test_a_dead_widget_gives_way_to_its_picture(world):
    view = {"application/vnd.jupyter.widget-view+json": {"model_id": "x"}, "text/plain": "Lab"}
    outputs = [new_output("display_data", data) for data in (view, view | {"image/png": "AAAA"})]
    world.update(code("a", "lab"))
    world.work(lambda cells: cells[0].update(outputs=outputs))
    world.update(code("a", "lab"), code("b", "b"))
    assert [set(out.data) for out in world.read().cells[1].outputs] == [{"text/plain", "image/png"}]


def test_a_tab_left_open_can_save_over_the_update_and_is_merged_again(world):
    world.update(code("a", "wrong"), answer("b", "x = None"))
    in_the_tab = world.path.read_bytes()
    world.update(code("a", "right"), answer("b", "x = None"))
    world.path.write_bytes(in_the_tab)
    world.work(b="x = 7")
    copy_course(world.mine)
    assert world.sources() == ["right", "x = 7"]


def test_a_save_during_the_merge_is_not_overwritten(world, monkeypatch):
    world.update(code("a", "wrong"), answer("b", "x = None"))
    world.work()
    merge = copying.merging.merge
    with monkeypatch.context() as patch:
        patch.setattr(copying.merging, "merge", lambda *a: (world.work(b="x = 7"), merge(*a))[1])
        assert NAME in world.update(code("a", "right"), answer("b", "x = None")).kept
    copy_course(world.mine)
    assert world.sources() == ["right", "x = 7"]


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError("No space left on device")])
@pytest.mark.parametrize("survived", range(3))
def test_an_update_cut_short_at_any_write_is_finished_by_the_next(
    world, monkeypatch, survived, failure
):
    world.update(code("a", "wrong"), answer("b", "x = None"))
    world.work(b="x = 7")
    before, writes, replace = world.path.read_bytes(), iter(range(survived)), Path.replace

    def failing(*paths):
        if next(writes, None) is None:
            raise failure
        replace(*paths)

    with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, OSError)):
        patch.setattr(Path, "replace", failing)
        world.update(code("a", "right"), answer("b", "x = None"))
    assert before in world.files().values() and "x = 7" in world.sources()
    copy_course(world.mine)
    assert world.sources() == ["right", "x = 7"] and len(world.files()) == 3


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'{"cells": [{"cell_ty',
        b"\xff\x00\xfe",
        b"[]",
        b'{"cells": [3], "metadata": {}}',
        b'{"cells": [], "metadata": {"siht_edu_copy": {"format": 99}}}',
        json.dumps(new_notebook(cells=[code("z", "my own project")])).encode(),
    ],
    ids=["empty", "cut", "binary", "list", "odd cell", "later format", "their own"],
)
def test_a_file_that_cannot_be_merged_is_left_and_named(world, content):
    world.update(code("a", "a"))
    world.path.write_bytes(content)
    assert NAME in str(world.update(code("a", "b"))) and world.path.read_bytes() == content


def test_the_merge_needs_no_record_and_keeps_a_private_file_private(world):
    world.update(code("a", "wrong"), answer("b", "x = None"))
    world.work(b="x = 7")
    world.path.chmod(0o600)
    (world.mine / copying.RECORD).unlink()
    world.update(code("a", "right"), answer("b", "x = None"))
    assert world.sources() == ["right", "x = 7"]
    if os.name != "nt":
        assert {path.stat().st_mode & 0o777 for path in world.mine.rglob("*.ipynb")} == {0o600}


EVENTS = ["edit", "note", "save", "update", "add", "correct", "remove", "move", "downgrade"]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(EVENTS), st.integers(0, 50)), min_size=8, max_size=20))
def test_after_any_history_all_work_is_in_sight_and_no_withdrawn_code_runs(history):
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        world = World(Path(scratch), patch)
        course = [code("a", "ours(-1)"), answer("b", "stub(-2)"), prose("c", "ours(-3)")]
        first, written = copy.deepcopy(course), []
        world.update(*course)
        for time, (event, k) in enumerate([*history, ("update", 0)]):
            theirs = world.read().cells
            if event == "edit":
                written.append(f"mine({time})")
                cell = theirs[k % len(theirs)]
                world.work(**{cell.id: f"{cell.source}\n{written[-1]}"})
            elif event == "note":
                written.append(f"mine({time})")
                world.work(lambda c, k=k: c.insert(k % len(c), new_code_cell(written[-1])))
            elif event == "save":
                world.work()
            elif event == "add":
                course.insert(k % len(course), code(f"new{time}", f"ours({time})"))
            elif event == "correct":
                cell = course[k % len(course)]
                cell.source = f"{cell.source[:4]}({time})"
            elif event == "remove" and len(course) > 1:
                del course[k % len(course)]
            elif event == "move":
                course.append(course.pop(k % len(course)))
            elif event == "downgrade":
                course = copy.deepcopy(first)
            elif event == "update":
                assert not world.update(*course).kept
                lines = "\n".join(cell.source for cell in world.read().cells).split("\n")
                assert all(lines.count(line) == 1 for line in written)
                ours = [cell.id for cell in course]
                assert [cell.id for cell in world.read().cells if cell.id in ours] == ours
                running = "\n".join(world.sources("code")).split("\n")
                assert [line for line in running if line.startswith("ours")] == [
                    cell.source for cell in course if cell.source[:4] == "ours" and cell.id != "c"
                ]
