"""Python for the reader's browser: its download, and what runs in it, here without a browser."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from support.notebooks import ROOT

from siht_edu import checks
from siht_edu.checks import listings
from siht_edu.course.book import marking, runtime

NUMBA_CODE = """
import numpy as np
import numba as nb
from numba import float64, int64, jit, njit, prange, types, vectorize
from numba.extending import register_jitable
from numba.typed import Dict, List
from siht_edu.checks import jitable

@jitable
def given(x): return x + 1

@register_jitable
def helper(x): return 2 * x

@njit(float64(float64[:], int64), fastmath=True)
def signed(x, k): return float64(k) + given(x[k])

@nb.jit("f8(f8)", nopython=True)
def spelt(x): return helper(x)

@vectorize([float64(float64)])
def clipped(x): return x if x > 1 else 0.0

@njit()
def gathered(x):
    items, table = List.empty_list(float64), Dict.empty(int64, types.float64)
    out = np.zeros(3, nb.int64)
    for k in prange(len(x)):
        items.append(signed(x, k))
        table[k] = spelt(x[k])
        out[k] = items[k] + table[k]
    return out

x = np.array([0.5, 1.5, 2.5])
print(gathered(x), clipped(x), gathered.__name__, spelt.py_func.__name__, jit(lambda: 1)())
"""


def test_the_stand_in_for_numba_computes_what_numba_does(tmp_path):
    source = Path(marking.__file__).with_name("plain_numba.py")
    (tmp_path / "numba.py").write_bytes(source.read_bytes())
    run = [sys.executable, "-c", NUMBA_CODE]
    # By hand: out[k] is k + 3 x[k] + 1, rounded down.
    assert subprocess.check_output(run, cwd=tmp_path, text=True).strip() == (
        "[ 2  6 10] [0.  1.5 2.5] gathered spelt 1"
    )


def test_a_step_that_was_lost_while_one_answer_was_checked_is_not_run_for_the_total():
    notebook = json.loads((ROOT / "exercises/svrg.ipynb").read_bytes())
    tasks = checks.exercises_in(notebook)[:3]
    solutions = {task.name: listings.solution(task) for task in tasks}
    for cell in notebook["cells"]:
        cell["source"] = solutions.get(cell["id"], cell["source"])
    steps = []
    marking.check(json.dumps(notebook), [tasks[1].name], running=steps.append)
    call, steps = [step for step in steps if step][-1], []

    verdicts = json.loads(marking.check(json.dumps(notebook), None, {call: "time"}, steps.append))
    assert [verdicts[task.name]["status"] for task in tasks] == ["right", "stopped", "right"]
    assert call not in steps


def test_the_download_runs_no_module_that_an_environment_may_lack(tmp_path, monkeypatch):
    """uv makes environments without pip, and installs only what the project declares."""
    commands = []
    monkeypatch.setattr(runtime, "_fetch", lambda command, *_: commands.append(command))
    (tmp_path / f"pyodide-{runtime.PYODIDE}.tgz").touch()
    runtime.download(tmp_path)
    modules = {command[2] for command in commands if command[:2] == [sys.executable, "-m"]}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert modules and modules <= {Requirement(line).name for line in project["dependencies"]}
