"""Checks that need more than .venv. What they install is kept in ~/.cache/siht-edu-ci.

.venv/bin/python .ci/elsewhere.py windows [PYTEST ARGUMENTS]   on a Windows Python, under Wine
.venv/bin/python .ci/elsewhere.py colab [PYTEST ARGUMENTS]     with the versions that Colab has
.venv/bin/python .ci/elsewhere.py workflows                    actionlint, on GitHub's workflows
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path

import rattler

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "siht-edu-ci")
RELEASES = {"0.1.0": "fa8fe95", "0.2.0": "9a82933"}
STUDENTS_SIDE = [
    "tests/checks",
    "tests/cli",
    "tests/course/test_copying.py",
    "tests/course/test_lab.py",
    "tests/course/test_merging.py",
    "tests/course/test_upgrading.py",
    "tests/datasets",
    "tests/kernels",
    "tests/lessons/test_00_start_here.py",
    "tests/methods/test_iterates.py",
    "tests/test_start.py",
]


def run(*command: object, **settings: str) -> None:
    """Output goes through a pipe, since Python under Wine cannot start with a file for it."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(map(str, command), cwd=ROOT, env=os.environ | settings, **streams) as job:
        for line in job.stdout:
            print(line.decode(errors="replace").rstrip(), flush=True)
    if job.returncode:
        sys.exit(job.returncode)


def environment(
    name: str, spec: str, platform: str, needs: list[str], install: Callable[[Path], None]
) -> Path:
    """A folder with conda-forge's `spec`, completed by `install`. New `needs` renew it."""
    folder, wanted = CACHE / name, "\n".join([spec, *needs])
    stamp = folder / "installed"
    if not stamp.exists() or stamp.read_text() != wanted:
        shutil.rmtree(folder, ignore_errors=True)
        asyncio.run(from_conda_forge(spec, platform, folder))
        install(folder)
        stamp.write_text(wanted)
    return folder


async def from_conda_forge(spec: str, platform: str, folder: Path) -> None:
    target = rattler.Subdir(platform) if platform else rattler.Subdir.current()
    system = [] if platform else rattler.VirtualPackage.detect()
    packages = await rattler.solve(
        ["conda-forge"], [spec], platforms=[target, "noarch"], virtual_packages=system
    )
    await rattler.install(packages, folder, platform=target, show_progress=False)


def windows(arguments: list[str]) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needs = [*project["dependencies"], "hypothesis", "nbgrader", "pytest", "pytest-xdist"]
    needs += ["colorama", "tzdata"]  # Windows needs these, but pip goes by the system it runs on
    needs += ["rpds-py==0.18.0"]  # later builds, like Python 3.12, do not load in Debian 12's Wine
    wine = {
        "WINEPREFIX": str(CACHE / "windows/wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d;mscoree=d;mshtml=d",
    }

    def install(folder: Path) -> None:
        options = ["--platform=win_amd64", "--python-version=3.11", "--only-binary=:all:"]
        options += ["--quiet", "--no-compile", "--no-warn-conflicts"]
        packages = folder / "Lib/site-packages"
        run(sys.executable, "-m", "pip", "install", *options, "--target", packages, *needs)
        run("winecfg", "-v", "win10", **wine)

    folder = environment("windows", "python=3.11", "win-64", needs, install)
    (folder / "Lib/site-packages/siht_edu.pth").write_text(f"Z:{ROOT}", encoding="utf-8")
    # Compiled kernels go to a folder of their own: those in the checkout are for Linux.
    settings = wine | {"NUMBA_CACHE_DIR": f"Z:{folder}/compiled", "WINEPATH": f"Z:{folder}"}
    settings["SIHT_EDU_RELEASE_ZIPS"] = f"Z:{folder}"  # that Python has no git
    for version, commit in RELEASES.items():
        run("git", "archive", "--output", folder / f"{version}.zip", commit)
    pytest = [
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        *(arguments or ["-n2", "--dist=worksteal", *STUDENTS_SIDE]),
    ]
    run("wine", folder / "python.exe", *pytest, **settings)


def colab(arguments: list[str]) -> None:
    pins = ROOT / ".ci/colab-pins.txt"

    def install(folder: Path) -> None:
        run(folder / "bin/python", "-m", "ensurepip")
        run(folder / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile", "-r", pins)

    folder = environment("colab", "python=3.13", "", [pins.read_text()], install)
    pytest = ["-m", "pytest", "-c", os.devnull, "--rootdir", ROOT, "-p", "no:cacheprovider"]
    run(folder / "bin/python", "-P", *pytest, ROOT / ".ci/test_on_colab.py", *arguments)


def workflows(arguments: list[str]) -> None:
    folder = environment("actionlint", "actionlint", "", [], lambda folder: None)
    run(folder / "bin/actionlint", *arguments)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of many processes compiles NumPy
    checks = {check.__name__: check for check in (windows, colab, workflows)}
    if sys.argv[1:2] and sys.argv[1] in checks:
        checks[sys.argv[1]](sys.argv[2:])
    else:
        sys.exit(__doc__)
