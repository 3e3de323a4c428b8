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
    if WHOLE:
        return Path(WHOLE).resolve()
    course = tmp_path_factory.mktemp("mon été")
    for path in NOTEBOOKS:
        (course / path.parent.name).mkdir()
        shutil.copy(path, course / path.parent.name)
    assert main(["export", str(course / "site"), "--from", str(course), "--get-python"]) == 0
    return course / "site"
