"""Checks that need more than .venv. What they install is kept in ~/.cache/siht-edu-ci.

.venv/bin/python .ci/elsewhere.py windows [PYTEST ARGUMENTS]   on a Windows Python, under Wine
.venv/bin/python .ci/elsewhere.py colab [PYTEST ARGUMENTS]     with the versions that Colab has
.venv/bin/python .ci/elsewhere.py lowest [PYTEST ARGUMENTS]    with the lowest versions we allow
.venv/bin/python .ci/elsewhere.py workflows                    actionlint, on GitHub's workflows
"""

import ast
import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import rattler

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "siht-edu-ci")
RELEASES = {"0.1.0": "fa8fe95", "0.2.0": "9a82933"}
PROJECT = ROOT / "pyproject.toml"
PYTEST = ["-m", "pytest", "-p", "no:cacheprovider"]
ON_TWO_CORES = ["-n2", "--dist=worksteal"]

# What depends on the system: processes and their limits, paths, encodings and compiled calls.
ON_WINDOWS = [
    "tests/lessons/test_00_start_here.py::test_numpy_gives_the_kernels_iterates",
    "tests/checks/test_runner.py",
    "tests/checks/test_live.py",
    "tests/checks/test_one_verdict.py::test_the_check_follows_edits_that_are_not_saved_or_not_run",
    "tests/cli/test_compare.py::test_one_error_ends_in_a_command_that_can_be_typed_as_it_stands",
    "tests/cli/test_output.py",
    "tests/course/test_copying.py",
    "tests/course/test_lab.py",
    "tests/course/test_upgrading.py::test_a_copy_that_was_at_most_opened_becomes_the_course",
    "tests/datasets/test_bundled.py",
    "tests/datasets/test_reading.py",
    "tests/test_start.py",
]

# One use of each library, from the user's end.
ON_LOWEST = [
    "tests/lessons/test_00_start_here.py::test_numpy_gives_the_kernels_iterates",
    "tests/course/test_export.py::test_nothing_is_loaded_from_elsewhere_and_every_link_arrives",
    "tests/browser/test_machinery.py::test_a_lab_is_steady_and_follows_the_reader[light-1]",
    "tests/browser/test_slides.py::test_a_lab_fills_its_slide_and_is_live_and_the_arrows_then_move_on",
    "tests/classroom/test_grading.py::test_a_small_class_gets_exactly_the_expected_table",
    "tests/classroom/test_pages.py::test_what_jupyter_typesets_is_typeset",
    "tests/datasets/test_bundled.py",
    "tests/datasets/test_reading.py",
    "tests/course/test_merging.py::test_a_cell_that_both_changed_is_merged_by_lines_or_kept_whole",
    "tests/test_progress.py",
]


def run(*command: object, **settings: str) -> None:
    """Output goes through a pipe, since Python under Wine cannot start with a file for it."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(map(str, command), cwd=ROOT, env=os.environ | settings, **streams) as job:
        for line in job.stdout:
            print(line.decode(errors="replace").rstrip(), flush=True)
    if job.returncode:
        sys.exit(job.returncode)


def uv(*arguments: object) -> None:
    """Run uv, which is much quicker than pip, with the index and certificates that pip uses."""
    listed = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    of_pip = dict(line.split("=", 1) for line in listed.splitlines())
    settings = {
        variable: ast.literal_eval(of_pip[key])
        for name, variable in (("index-url", "UV_DEFAULT_INDEX"), ("cert", "SSL_CERT_FILE"))
        for section in ("global", "install", ":env:")  # the last one counts
        if (key := f"{section}.{name}") in of_pip
    }
    run(sys.executable, "-m", "uv", "--quiet", "--cache-dir", CACHE / "uv", *arguments, **settings)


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
    needs = ["hypothesis", "nbgrader", "pytest", "pytest-xdist"]
    needs += ["rpds-py==0.18.0"]  # later builds, like Python 3.12, do not load in Debian 12's Wine
    wine = {
        "WINEPREFIX": str(CACHE / "windows/wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d;mscoree=d;mshtml=d",
    }

    def install(folder: Path) -> None:
        options = ["--python-platform=windows", "--python-version=3.11", "--only-binary=:all:"]
        options += ["--python", sys.executable, f"--target={folder}/Lib/site-packages"]
        uv("pip", "install", *options, "-r", PROJECT, *needs)
        run("winecfg", "-v", "win10", **wine)

    folder = environment("windows", "python=3.11", "win-64", [PROJECT.read_text(), *needs], install)
    (folder / "Lib/site-packages/siht_edu.pth").write_text(f"Z:{ROOT}", encoding="utf-8")
    # Compiled kernels go to a folder of their own: those in the checkout are for Linux.
    settings = wine | {"NUMBA_CACHE_DIR": f"Z:{folder}/compiled", "WINEPATH": f"Z:{folder}"}
    settings["SIHT_EDU_RELEASE_ZIPS"] = f"Z:{folder}"  # that Python has no git
    for release, commit in RELEASES.items():
        run("git", "archive", "--output", folder / f"{release}.zip", commit)
    tests = arguments or [*ON_TWO_CORES, *ON_WINDOWS]
    run("wine", folder / "python.exe", *PYTEST, *tests, **settings)


def colab(arguments: list[str]) -> None:
    pins, tools = ROOT / ".ci/colab-pins.txt", ["pip", "pytest-xdist"]

    def install(folder: Path) -> None:
        uv("pip", "install", "--python", folder / "bin/python", "-r", pins, *tools)

    folder = environment("colab", "python=3.13", "", [pins.read_text(), *tools], install)
    pytest = [folder / "bin/python", "-P", *PYTEST, "-c", os.devnull, "--rootdir", ROOT]
    pytest += [ROOT / ".ci/test_on_colab.py"]
    run(*pytest, "-k", "first_cell")  # this installs the course for the others
    run(*pytest, "-k", "not first_cell", *(arguments or ON_TWO_CORES), OMP_NUM_THREADS="1")


def lowest(arguments: list[str]) -> None:
    folder = CACHE / "lowest"
    python = folder / "bin/python"
    uv("venv", "--allow-existing", "--python", sys.executable, folder)
    wanted = ["--resolution=lowest-direct", "--only-binary=:all:", "--upgrade", "--exact"]
    wanted += ["-r", PROJECT, "--extra=classroom", "--extra=present", "--extra=test"]
    wanted += ["notebook>=7.2"]  # nbgrader needs it, and its newest would raise JupyterLab too
    wanted += [f"playwright=={version('playwright')}"]
    uv("pip", "install", "--python", python, *wanted)
    uv("pip", "install", "--python", python, "--no-deps", "--editable", ROOT)
    tests = arguments or [*ON_TWO_CORES, "-m", "", ".ci/test_on_lowest.py", *ON_LOWEST]
    run(python, *PYTEST, *tests, NUMBA_CACHE_DIR=str(folder / "compiled"))


def workflows(arguments: list[str]) -> None:
    folder = environment("actionlint", "actionlint", "", [], lambda folder: None)
    run(folder / "bin/actionlint", *arguments)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of many processes compiles NumPy
    checks = {check.__name__: check for check in (windows, colab, lowest, workflows)}
    if sys.argv[1:2] and sys.argv[1] in checks:
        checks[sys.argv[1]](sys.argv[2:])
    else:
        sys.exit(__doc__)
