"""Python for the reader's browser: Pyodide, NumPy and this package, packed as plain scripts.

A page that was opened from disk may load scripts and fetch nothing, so each file is packed in one.
"""

import gzip
import json
import re
import shutil
import subprocess
import sys
import tarfile
from base64 import b64encode
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo
from zlib import crc32

PYODIDE, NUMPY = "314.0.7", "2.6.0"
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"  # what that Pyodide is
FOLDER = "_python"
MISSING = (
    "The book cannot check answers, because Python for the browser (Pyodide and NumPy) is not on "
    "this machine. Export again with --get-python, which downloads it once (12 MB) and needs npm."
)
_PARTS = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
]


def _pyodide(cache: Path) -> Path:
    return cache / f"pyodide-{PYODIDE}.tgz"


def _numpy(cache: Path) -> Path | None:
    return next(cache.glob(f"numpy-{NUMPY}-*{PLATFORM}.whl"), None)


def is_at_hand(cache: Path) -> bool:
    return _pyodide(cache).is_file() and _numpy(cache) is not None


def download(cache: Path) -> None:
    """Fetch whatever `cache` lacks, with the user's own npm and pip and so from their mirrors."""
    if not _pyodide(cache).is_file():
        if not (npm := shutil.which("npm")):
            raise ValueError(
                "npm is needed to download Pyodide. Install Node.js, which brings it; or run "
                f"`npm pack pyodide@{PYODIDE}` on another machine and put the file in {cache}"
            )
        _fetch([npm, "pack", f"pyodide@{PYODIDE}"], "Pyodide", cache)
    if not _numpy(cache):
        wheel = ["--only-binary=:all:", f"--platform={PLATFORM}", f"--python-version={PYTHON}"]
        _fetch([sys.executable, "-m", "pip", "download", f"numpy=={NUMPY}", *wheel], "NumPy", cache)


def _fetch(command: list[str], name: str, cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=cache) as scratch:
        done = subprocess.run(command, cwd=scratch, capture_output=True, errors="replace")
        if done.returncode:
            raise ValueError(f"{name} could not be downloaded:\n{done.stderr.strip()}")
        for path in Path(scratch).iterdir():
            path.replace(cache / path.name)


def write(cache: Path, site: Path) -> list[str]:
    """Pack everything into the site, and return the addresses of the scripts."""
    with tarfile.open(_pyodide(cache)) as archive:
        files = {name: _member(archive, f"package/{name}") for name in _PARTS}
    with ZipFile(str(_numpy(cache))) as wheel:
        needed = [name for name in wheel.namelist() if not re.search(r"/tests/|\.pyi$", name)]
        files["numpy.zip"] = _zipped((name, wheel.read(name)) for name in needed)
    files["siht_edu.zip"] = _zipped(_sources())
    (site / FOLDER).mkdir()
    addresses = []
    for name, content in files.items():
        packed = b64encode(gzip.compress(content, compresslevel=5, mtime=0)).decode()
        script = f"sihtPythonFiles[{json.dumps(name)}] = {json.dumps(packed)};\n"
        (site / FOLDER / f"{name}.js").write_text(script, encoding="ascii")
        addresses.append(f"../{FOLDER}/{name}.js?v={crc32(content):x}")
    return addresses


def _sources() -> Iterator[tuple[str, bytes]]:
    """The package and a stand-in for Numba. The kernels stay out: uncompiled, they are too slow."""
    package = Path(__file__).parents[2]
    for path in sorted(package.rglob("*.py")):
        if not path.is_relative_to(package / "kernels"):
            yield path.relative_to(package.parent).as_posix(), path.read_bytes()
    yield "numba.py", Path(__file__).with_name("plain_numba.py").read_bytes()


def _member(archive: tarfile.TarFile, name: str) -> bytes:
    file = archive.extractfile(name)
    assert file is not None
    return file.read()


def _zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in files:
            archive.writestr(ZipInfo(name), content)  # without a date, so that it stays the same
    return packed.getvalue()
