"""Install the course into .venv, beside this file, and open it or test it.

python3 start.py [DIR] [OPTIONS]    open the course; everything goes on to `siht-edu lab`
python3 start.py test [OPTIONS]     run the tests; the options go on to pytest
"""

import os
import platform
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

# An old Python must get as far as this message, so the file uses no recent syntax.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"The course needs Python 3.11 or newer, and this is Python {sys.version.split()[0]}.\n"
        "Install a newer one (https://www.python.org/downloads/) and run start.py with that."
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LONGEST_ROOT = 97  # Windows allows 259 characters, and JupyterLab's deepest file adds 162


def step(command: list, advice: str) -> None:
    if subprocess.call(command, cwd=ROOT) != 0:
        sys.exit(f"start.py: {advice}")


def check_path_length() -> None:
    """Windows refuses long paths unless told otherwise, and pip would stop half-way."""
    if sys.platform != "win32" or len(str(ROOT)) <= LONGEST_ROOT:
        return
    import winreg

    settings = r"SYSTEM\CurrentControlSet\Control\FileSystem"
    with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, settings) as key:
        if winreg.QueryValueEx(key, "LongPathsEnabled")[0]:
            return
    sys.exit(
        f"start.py: this folder's path has {len(str(ROOT))} characters, and on Windows the install "
        f"needs it to have at most {LONGEST_ROOT}.\nMove the folder to a shorter path, such as "
        "C:\\siht_edu, and run start.py there."
    )


def pip_install(requirement: str) -> None:
    """Take wheels only, even if that means older versions: few students have a compiler."""
    command = [PYTHON, "-m", "pip", "install", "--only-binary=:all:", "--editable", requirement]
    complaints = b""
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE) as pip:
        for line in pip.stderr:
            complaints += line
            sys.stderr.buffer.write(line)
            sys.stderr.flush()
    if pip.returncode == 0:
        return
    if b"Retrying (" in complaints:
        sys.exit("start.py: pip could not reach its packages. Check your network, and try again.")
    if b"No matching distribution" in complaints or b"ResolutionImpossible" in complaints:
        sys.exit(
            "start.py: a package named above has no ready-made build for this Python on this "
            f"machine ({platform.system()}, {platform.machine()}), so trying again will not help.\n"
            f"Delete {VENV} and run start.py with a 64-bit Python 3.13, which has the most builds. "
            "If this is one, use the course on Colab: see docs/hosting.md."
        )
    sys.exit("start.py: the install failed; pip's reason is above. Mend that, and try again.")


def install(extra: str = "") -> None:
    """Install the project into .venv, unless neither it nor its place has changed since."""
    stamp = VENV / f"installed-{extra or 'course'}"
    wanted = os.fsencode(ROOT) + b"\n" + (ROOT / "pyproject.toml").read_bytes()
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return
    check_path_length()
    print("Installing into .venv. The first time takes a few minutes.", flush=True)
    if not PYTHON.exists():
        step(
            [sys.executable, "-m", "venv", "--clear", "--without-pip", VENV],
            f"could not create {VENV}.",
        )
    step(
        [PYTHON, "-m", "ensurepip"],
        "could not set up pip. On Debian and Ubuntu, run: sudo apt install python3-venv",
    )
    pip_install(f".[{extra}]" if extra else ".")
    stamp.write_bytes(wanted)


def hand_over(*arguments: str) -> None:
    """Become the environment's Python, so that Ctrl-C and the exit status are its own."""
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows cannot replace a process
    sys.exit(subprocess.call(command))


def main(arguments: list) -> None:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
    elif arguments[:1] == ["test"]:
        install("test")
        os.chdir(ROOT)
        hand_over("-m", "pytest", "-n", "logical", *arguments[1:])
    else:
        install()
        os.environ.setdefault("SIHT_EDU_COURSE", str(ROOT / "siht-course"))
        hand_over("-m", "siht_edu", "lab", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
