import os
import shutil

import pytest
from hypothesis import settings
from support import release

# The tests already use every core; BLAS threads on top would only fight for them.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "Agg")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or hundreds of processes compile the package

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("sandbox") and not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")


@pytest.fixture(scope="session")
def release_0_1(tmp_path_factory):
    return release.unpack("0.1.0", tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def release_0_2(tmp_path_factory):
    return release.unpack("0.2.0", tmp_path_factory.mktemp("release"))
