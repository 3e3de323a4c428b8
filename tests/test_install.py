"""Installs as users make them: no checkout at hand, an empty environment, nothing compiled yet."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from support.servers import api, free_port, running

from siht_edu.course import FIRST_LESSON, lessons, sheets

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("PYTHON", "NUMBA", "MPL", "SIHT_EDU", "VIRTUAL_ENV"))
}
ANSWER = """
import numpy as np

def batch_variance(G, b):
    N = len(G)
    spread = np.sum((G - G.mean(axis=0)) ** 2) / N
    return 0.0 if b == N else spread / b * (N - b) / (N - 1)
"""


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A new git repository with the files of this checkout, as they are now."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    run(folder, "git", "init")
    run(folder, "git", "add", "--all")
    run(folder, "git", *author, "commit", "--no-gpg-sign", "--message", "Everything")
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the source archive, so that it holds only what that holds."""
    folder = tmp_path_factory.mktemp("dist")
    run(repository, sys.executable, "-m", "build", "--outdir", folder)
    return next(folder.glob("*.whl"))


def contents(wheel):
    with ZipFile(wheel) as archive:
        return {file.filename: file.CRC for file in archive.infolist()}


def test_an_install_from_git_gets_the_same_files_as_the_wheel(repository, wheel, tmp_path):
    run(tmp_path, sys.executable, "-m", "pip", "wheel", "--no-deps", f"git+{repository.as_uri()}")
    assert contents(tmp_path / wheel.name) == contents(wheel)
    assert "siht_edu/py.typed" in contents(wheel)


def test_the_course_opens_runs_and_checks_a_sheet(wheel, tmp_path):
    home = tmp_path / "mon été"
    run(tmp_path, sys.executable, "-m", "venv", home / "env")
    scripts = home / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(home, scripts / "python", "-m", "pip", "install", "--no-compile", wheel)

    course = home / "siht-course"
    lab = [scripts / "siht-edu", "lab", "--no-browser", "--port", free_port()]
    with running(lab, home, ENVIRONMENT) as address:
        assert api(address, f"contents/{FIRST_LESSON}")["type"] == "notebook"
        run(course, scripts / "jupyter-execute", "--inplace", FIRST_LESSON)
    assert len(lessons(course) + sheets(course)) == len(lessons(ROOT) + sheets(ROOT))
    cells = nbformat.read(course / FIRST_LESSON, as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)

    sheet = nbformat.read(course / "exercises/variance.ipynb", as_version=4)
    for cell in sheet.cells:
        if cell.metadata.get("nbgrader", {}).get("grade_id") == "batch-variance":
            cell.source = ANSWER
    nbformat.write(sheet, course / "exercises/variance.ipynb")
    report = run(course, scripts / "siht-edu", "check", "exercises/variance.ipynb")
    assert re.search(r"batch-variance +([1-9][\d.]*) */ *\1\b", report), report
