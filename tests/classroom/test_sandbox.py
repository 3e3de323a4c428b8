import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import siht_edu
from siht_edu.classroom import sandbox as module
from siht_edu.classroom.sandbox import sandbox

pytestmark = pytest.mark.sandbox

TRY_EACH = """
import json, os, socket, subprocess, sys, threading
results = []
for code in sys.argv[1:]:
    try:
        results.append(str(eval(code)))
    except (OSError, MemoryError) as error:
        results.append(type(error).__name__)
print(json.dumps(results))
"""


OLD_BWRAP = """#!/bin/sh
case " $* " in
*" --help "*) echo "usage: bwrap [OPTIONS...] [--] COMMAND [ARGS...]" ;;
*" --disable-userns "* | *" --size "*) echo "bwrap: Unknown option" >&2; exit 1 ;;
*) exec {} "$@" ;;
esac
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a script in the place of bwrap."""

    def install(script):
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/bwrap").write_text(script.format(shutil.which("bwrap")))
        (tmp_path / "bin/bwrap").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")

    return install


def inside(*expressions, private=()):
    """The value of each expression in the sandbox, or the name of the error that it raises."""
    with sandbox(private, 2**30) as prefix:
        command = [*prefix, sys.executable, "-c", TRY_EACH, *expressions]
        return json.loads(subprocess.check_output(command))


def test_it_sees_none_of_our_files_and_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LECTURERS_VARIABLE", "1")
    (tmp_path / "diary").write_text("private")
    assert inside(
        f"open({str(tmp_path / 'diary')!r}).read()",
        f"open({__file__!r}).read()",
        f"os.listdir({str(Path(siht_edu.__file__).parent / 'content')!r})",
        "'LECTURERS_VARIABLE' in open('/proc/1/environ').read() + str(os.environ)",
        "sorted(name for name in os.listdir('/proc') if name.isdigit())",
    ) == ["FileNotFoundError", "FileNotFoundError", "[]", "False", "['1', '2']"]


def test_it_cannot_reach_a_server_on_this_machine():
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"socket.create_connection({server.getsockname()}).close()"
        assert eval(connect) is None
        assert inside(connect) == ["ConnectionRefusedError"]


@pytest.mark.parametrize("is_old", [False, True])
def test_it_has_one_process_of_limited_memory_and_a_small_disk(is_old, stand_in):
    if is_old:
        stand_in(OLD_BWRAP)  # without the options that Ubuntu 22.04's lacks
    assert inside("__import__('ctypes').CDLL(None).unshare(0x10000000)") == ["-1"]
    assert inside("os.path.exists('small')", "open('small', 'w').write('')") == ["False", "0"]
    assert inside(
        "len(bytearray(2**30))",
        "os.fork()",
        "subprocess.run('true')",
        "threading.Thread(target=int).start()",
        "open('small', 'wb').write(bytes(2**20))",
        f"open('large', 'wb').write(bytes({module.DISK_BYTES}))",
    ) == ["MemoryError", "OSError", "OSError", "None", str(2**20), "OSError"]


@pytest.mark.skipif(not hasattr(os, "memfd_create"), reason="this build of Python lacks the call")
def test_it_cannot_keep_more_memory_in_an_anonymous_file():
    assert inside("os.memfd_create('more')") == ["OSError"]


def test_where_apparmor_forbids_it_the_message_has_the_profile(stand_in, tmp_path, monkeypatch):
    stand_in("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    (tmp_path / "switch").write_text("1\n")
    monkeypatch.setattr(module, "_APPARMOR_SWITCH", tmp_path / "switch")
    with pytest.raises(ValueError, match=r"(?s)uid map.*profile bwrap /.*userns.*apparmor_parser"):
        inside()


def test_it_finds_the_kernels_that_are_compiled_already():
    script = """
import numpy as np
from numba.core import event

import siht_edu as se

with event.install_recorder("numba:compile") as compiling:
    se.hard_threshold(np.arange(5.0), 2)
print(len(compiling.buffer))
"""
    subprocess.check_output([sys.executable, "-c", script])
    with sandbox([], 2**31) as prefix:
        assert subprocess.check_output([*prefix, sys.executable, "-c", script]) == b"0\n"


def test_only_its_scratch_folder_is_writable():
    mounts = "{line.split()[1] for line in open('/proc/mounts') if ' rw,' in line}"
    assert inside(f"[path for path in {mounts} if not path.startswith('/dev/')]") == ["['/tmp']"]


def test_private_things_inside_what_it_must_see_are_covered(tmp_path, monkeypatch):
    course, archive = tmp_path / "system/course", tmp_path / "system/submissions.zip"
    library = course / "library"
    library.mkdir(parents=True)
    for path in (course / "course.json", archive, library / "module.py"):
        path.write_text("content")
    (tmp_path / "alias").symlink_to("system")  # as /lib is to /usr/lib
    shown = (str(tmp_path / "system"), str(tmp_path / "alias"), str(library))
    monkeypatch.setattr(module, "_SYSTEM", (*module._SYSTEM, *shown))
    assert inside(
        f"os.listdir({str(course)!r})",
        f"os.listdir({str(tmp_path / 'alias/course')!r})",
        f"open({str(library / 'module.py')!r}).read()",
        f"open({str(archive)!r}).read()",
        private=[course, archive],
    ) == ["['library']", "[]", "content", "PermissionError"]


@pytest.mark.parametrize("course", ["", "course"])
def test_an_environment_made_in_or_around_the_course_shows_none_of_it(tmp_path, course):
    venv.create(tmp_path, symlinks=True)
    (packages,) = tmp_path.glob("lib/python*/site-packages")
    (packages / "numpy.py").touch()  # the sandbox's trial run imports it
    secret = tmp_path / course / "course.json"
    secret.parent.mkdir(exist_ok=True)
    secret.write_text("private")
    script = f"""
import pathlib, subprocess, sys
from siht_edu.classroom.sandbox import sandbox
with sandbox([pathlib.Path({str(secret.parent)!r})], 2**30) as prefix:
    look = "import os, sys; print(sys.prefix, sorted(os.listdir(sys.prefix)))"
    subprocess.run([*prefix, sys.executable, "-c", look])
"""
    path = f"{Path(siht_edu.__file__).parents[1]}:{sysconfig.get_path('purelib')}"
    seen = subprocess.check_output(
        [tmp_path / "bin/python", "-c", script], env={"PYTHONPATH": path}
    )
    assert seen.decode().replace("'lib64', ", "") == f"{tmp_path} ['bin', 'lib', 'pyvenv.cfg']\n"
