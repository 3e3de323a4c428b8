import os
import shutil
from pathlib import Path

import pytest
from support.book import NOTEBOOKS, WHOLE
from support.browser import chromium, jupyterlab

from siht_edu.cli import main


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("jupyter")


@pytest.fixture(scope="module")
def server(folder):
    with jupyterlab(folder) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The exported book. The workers of one run share it, and the first to ask exports it."""
    from filelock import FileLock

    if WHOLE:
        return Path(WHOLE).resolve()
    own = tmp_path_factory.getbasetemp()
    course = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "mon été"
    with FileLock(course.with_suffix(".lock")):
        if not (course / "exported").exists():
            for path in NOTEBOOKS:
                (course / path.parent.name).mkdir(parents=True, exist_ok=True)
                shutil.copy(path, course / path.parent.name)
            command = ["export", str(course / "site"), "--from", str(course), "--get-python"]
            assert main(command) == 0
            (course / "exported").touch()
    return course / "site"
