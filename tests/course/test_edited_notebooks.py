"""Students edit the real lessons and sheets in their own ways, and then take an update."""

import ast
import json
import re
from collections import Counter
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.classes import cell, edited
from support.notebooks import ROOT

from siht_edu.checks import exercises_in, listings
from siht_edu.checks.replay import Replay
from siht_edu.checks.runner import in_this_process
from siht_edu.checks.saved import check_saved, turns_in
from siht_edu.course import merging

# The lines that a student adds, each at a place of its own, and a test that they have all run.
ADDITIONS = [
    (["one = 1"], "one == 1"),
    (["moves = []", "for turn in range(3):\n    moves.append(turn)"], "sum(moves) == 3"),
    (["sizes = [1, 2]", "squares = [size**2 for size in sizes]"], "squares == [1, 4]"),
    (["import math", "def root(z):\n    return math.sqrt(z)"], "root(4) == 2"),
    (["tally = {}", "def count():\n    tally[1] = 1", "count()"], "tally"),
    (["scale = 1", "scale *= 2", "def twice(z):\n    return scale * z"], "twice(1) == 2"),
    (["seen = [{variable} for _ in range(2)]"], "len(seen) == 2"),
]
SHEETS = ["exercises/sgd.ipynb", "exercises/svrg.ipynb", "exercises/siht.ipynb"]
LESSONS = ["notebooks/01_noisy_gradients.ipynb", "notebooks/03_mini_batches.ipynb"]
LESSONS += ["notebooks/05_svrg.ipynb", "notebooks/06_hard_thresholding.ipynb"]


def text(one):
    return "".join(one["source"])


def variables(source):
    assignments = (node for node in ast.parse(source).body if isinstance(node, ast.Assign))
    return [one.id for node in assignments for one in node.targets if isinstance(one, ast.Name)]


def students_version(source, pick):
    """The cell with additions between its statements, and perhaps a changed value."""
    if pick([True, False, False]):
        source = re.sub(r"\b(seed|precision)=(\d)", r"\1=1\2", source, count=1)
    lines, (added, test) = source.split("\n"), pick(ADDITIONS)
    gaps = [0, *(node.end_lineno for node in ast.parse(source).body)]
    places = sorted(pick([*gaps, gaps[-1]]) for _ in added)
    for place, line in reversed([*zip(places, added, strict=True)]):
        variable = pick(["None", *variables("\n".join(lines[:place]))])
        lines.insert(place, line.replace("{variable}", variable))
    return "\n".join(lines), test


def correct(course, label, pick):
    """Change that cell as a release might. The course's own cells go on working."""
    target = cell(course, label)
    lines, kind = text(target).split("\n"), pick(["remark", "addition", "rename", "layout"])
    end = pick([node.end_lineno for node in ast.parse(text(target)).body])
    if kind == "remark":
        lines[end - 1] += "  # corrected"
    elif kind == "addition":
        lines.insert(end, "added_by_the_course = 1")
    target["source"] = (
        ast.unparse(ast.parse(text(target))) if kind == "layout" else "\n".join(lines)
    )
    if kind == "rename" and (own := [name for name in variables(text(target)) if len(name) > 3]):
        name = rf"(?<![\w.\"]){pick(own)}\b(?!=)"
        for other in (one for one in course["cells"] if one["cell_type"] == "code"):
            other["source"] = re.sub(name, "renamed", text(other))


def updated(notebook, course, name):
    return merging.merge(notebook, course, name, "today", "backup").notebook


def status(notebook, name):
    with in_this_process() as start:
        return check_saved(notebook, start, only=[name])[name].status


def failures_down_to(label, notebook):
    ids = [one["id"] for one in notebook["cells"]]
    cells = notebook["cells"][: ids.index(label) + 1]
    with in_this_process() as start:
        replay = Replay([text(one) for one in cells if one["cell_type"] == "code"], start, 1)
        replay.ask_at(len(replay.cells), "parse", "", 0)
    return replay.failures


@pytest.fixture(scope="module")
def copies(release_0_1, release_0_2, tmp_path_factory):
    folders = [tmp_path_factory.mktemp("copy") for _ in range(2)]
    for release, folder in zip((release_0_1, release_0_2), folders, strict=True):
        release.siht_edu("copy", folder)
    return folders


@pytest.mark.parametrize(
    "names", [SHEETS, pytest.param(LESSONS, marks=pytest.mark.slow)], ids=["sheets", "lessons"]
)
def test_each_answer_keeps_its_verdict_or_the_note_names_it(copies, names):
    outcomes = Counter()

    @settings(max_examples=60)
    @given(st.randoms(use_true_random=False))
    def update(random):
        pick, name = random.choice, random.choice(names)
        course = json.loads((ROOT / name).read_bytes())
        released = [json.loads((folder / name).read_bytes()) for folder in copies]
        theirs = pick([merging.stamped(deepcopy(course)), *released[names == LESSONS :]])
        task = pick(turns_in(theirs)[:1] or exercises_in(theirs))
        ids = [one["id"] for one in theirs["cells"]]
        above = [one["id"] for one in theirs["cells"][: ids.index(task.name)] if "outputs" in one]
        label = pick([one for one in above if re.fullmatch(r"sheet--setup|\d\d-\d\d", one)][:3])
        source, test = students_version(handed_out := text(cell(theirs, label)), pick)
        answer = f"assert {test}\n{listings.solution(task)}"
        theirs = edited(theirs, {label: source, task.name: answer})
        assert status(theirs, task.name) == "right"

        correct(course, label, pick)
        merged = updated(theirs, course, name)
        is_named = f"`{task.name}`" in text(merged["cells"][0])
        is_right = status(merged, task.name) == "right"
        assert is_right or is_named
        assert not failures_down_to(label, merged)
        in_sight = "\n".join(map(text, merged["cells"])).split("\n")
        assert set(source.split("\n")) - set(handed_out.split("\n")) <= set(in_sight)
        outcomes[is_right, is_named] += 1

    update()
    assert outcomes[True, False] and outcomes[False, True]


@pytest.mark.parametrize("line", ["import numpy as np", "precision=4"])
def test_a_loop_added_to_the_setup_cell_runs_on_when_another_line_changes(line):
    name = "exercises/sgd.ipynb"
    course = json.loads((ROOT / name).read_bytes())
    theirs = merging.stamped(deepcopy(course))
    setup = text(cell(course, "sheet--setup"))
    loop = "moves = []\nfor k in range(3317):\n    moves.append(21 / 729)"
    answers = {"sheet--setup": f"{setup}\n{loop}", "epochs-spent": "epochs_spent = sum(moves)"}
    corrected = re.sub(rf"{line}.*", r"\g<0>; corrected = True", setup)
    merged = updated(edited(theirs, answers), edited(course, {"sheet--setup": corrected}), name)
    assert text(cell(merged, "sheet--setup")) == f"{corrected}\n{loop}"
    assert status(merged, "epochs-spent") == "right"
    assert "epochs-spent" not in text(merged["cells"][0])


@pytest.mark.parametrize(
    ("name", "label", "edits"),
    [
        (
            "02_sgd",
            "02-05",
            {
                "for gamma": "mine = []\nfor gamma",
                '    print(f"': '    mine.append(floor)\n    print(f"',
                ':9.3f}")': ':9.3f}")\nratio = mine[0] / mine[1]',
            },
        ),
        (
            "05_svrg",
            "05-05",
            {':g}")': ':g}")\nlosses = [problem.value(x) for x in path]\nbest = min(losses)'},
        ),
        (
            "03_mini_batches",
            "03-09",
            {"run = se": "ends = [x[0] for x in path]\nlow = min(ends)\nrun = se"},
        ),
    ],
)
def test_a_cell_that_conflicts_is_kept_whole_and_no_part_of_it_runs(copies, name, label, edits):
    name = f"notebooks/{name}.ipynb"
    theirs, course = (json.loads((root / name).read_bytes()) for root in (copies[0], ROOT))
    source = text(cell(theirs, label))
    for old, new in edits.items():
        assert source.count(old) == 1
        source = source.replace(old, new)
    merged = updated(edited(theirs, {label: source}), course, name)
    running, ours = ([text(c) for c in n["cells"] if "outputs" in c] for n in (merged, course))
    assert running == ours
    assert any(source in text(one) for one in merged["cells"])
