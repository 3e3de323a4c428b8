"""Editors and type checkers see the names that load on first use, as Python does."""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import jedi
import pytest

import siht_edu

ROOT = Path(siht_edu.__file__).parents[1]
PACKAGES = ["siht_edu", "siht_edu.labs", "siht_edu.plots"]


@pytest.mark.parametrize("package", PACKAGES)
def test_an_editor_completes_every_name_that_python_has(package):
    module = import_module(package)
    script = jedi.Script(
        f"import siht_edu\n{package}.",
        project=jedi.Project(ROOT),
        environment=jedi.InterpreterEnvironment(),
    )
    offered = {completion.name for completion in script.complete()}
    assert dir(module) and not set(dir(module)) - offered, "list these in its __init__.py"
    assert all(hasattr(module, name) for name in dir(module))


@pytest.mark.slow
def test_a_type_checker_knows_the_signatures_and_finds_slips(tmp_path):
    right = [
        "import siht_edu as se",
        "data = se.datasets.diabetes()",
        "run: se.Run = se.solve(se.LeastSquares(data.V, data.y), se.SGD())",
        "from siht_edu import SAGA",
        "shown = se.labs.race, se.labs.Slider, se.plots.plot_valley, se.theory.noise_floor",
    ]
    wrong = ["se.slove", "se.solve()", "se.labs.rcae", "se.plots.plot_race()", "se.theory.spread()"]
    (tmp_path / "mine.py").write_text("\n".join(right + wrong))
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "mine.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},  # mypy takes this for an installed package
        capture_output=True,
        text=True,
    )
    flagged = {int(line.split(":")[1]) for line in done.stdout.splitlines() if ": error:" in line}
    assert flagged == set(range(len(right) + 1, len(right + wrong) + 1)), done.stdout + done.stderr


def test_names_load_from_a_zip_of_the_source_and_a_new_lab_needs_only_its_file(tmp_path):
    with ZipFile(tmp_path / "course.zip", "w") as archive:
        for path in ROOT.glob("siht_edu/**/*.py"):
            archive.write(path, path.relative_to(ROOT))
        archive.writestr("siht_edu/labs/gallery/mine.py", "def mine(): return 7")
    code = "import siht_edu as se; assert 'solve' in se.__all__; print(se.labs.mine())"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "course.zip")}
    command = [sys.executable, "-S", "-c", code]  # with no other package at hand
    assert int(subprocess.check_output(command, cwd=tmp_path, env=environment)) == 7
