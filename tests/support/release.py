"""Earlier releases, run from git's history, so that tests hold us to what they really wrote."""

import io
import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

COMMITS = {"0.1.0": "fa8fe95", "0.2.0": "9a82933"}


@dataclass(frozen=True)
class Release:
    root: Path

    def python(self, *arguments, cwd=None):
        """Run Python with the release as `siht_edu`, and return its output. It must succeed."""
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=cwd or self.root,
            env={**os.environ, "PYTHONPATH": str(self.root), "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def siht_edu(self, *arguments, cwd=None):
        return self.python("-P", "-m", "siht_edu", *arguments, cwd=cwd)


def unpack(version, folder):
    """Put a release in `folder`. Tests get these as fixtures, such as `release_0_2`."""
    zips = os.environ.get("SIHT_EDU_RELEASE_ZIPS")  # a folder, for a Python that has no git
    with zipfile.ZipFile(Path(zips, f"{version}.zip") if zips else _archive(version)) as archive:
        archive.extractall(folder)
    return Release(folder)


def _archive(version):
    command = ["git", "archive", "--format=zip", COMMITS[version]]
    try:
        return io.BytesIO(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    except (FileNotFoundError, subprocess.CalledProcessError):
        pytest.skip(f"needs git and a full clone, with commit {COMMITS[version]}")
