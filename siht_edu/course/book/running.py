"""Run a notebook and film its labs, unless the cache holds the results of the same code."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

import siht_edu.course
from siht_edu.course.book import watching
from siht_edu.course.book.shots import Settings, named_settings
from siht_edu.course.contents import FOLDERS
from siht_edu.course.jupyter import ThisPython

_WATCHING = f"__import__('importlib').import_module({watching.__name__!r})"
_RECORDERS = ("running", "watching", "filming", "shots", "stacking")
_LIBRARIES = ("numpy", "numba", "scipy", "matplotlib", "pandas", "scikit-learn")


@dataclass(frozen=True)
class Recording:
    """A folder with what one notebook put out, and with the frames of its labs."""

    folder: Path

    def outputs(self) -> list[list[dict[str, Any]]]:
        """The outputs of each code cell."""
        return json.loads((self.folder / "outputs.json").read_bytes())

    def film(self, number: int) -> dict[str, Any]:
        return json.loads((self.folder / f"lab-{number}.json").read_bytes())


def surroundings(root: Path) -> str:
    """A digest of what outputs depend on besides their notebook: the package, and data files."""
    package = Path(siht_edu.course.__file__).parents[1]
    files = [path for name in FOLDERS for path in _visible(root / name) if path.suffix != ".ipynb"]
    files += [path for path in _visible(package) if "course" not in path.relative_to(package).parts]
    files += [Path(__file__).with_name(f"{name}.py") for name in _RECORDERS]
    digest = sha256(repr([version(name) for name in _LIBRARIES]).encode())
    for path in files:
        digest.update(path.name.encode() + sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _visible(folder: Path) -> Iterable[Path]:
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
            yield path


class Script:
    """All that matters of a notebook when it is run: its code, and the settings that it names."""

    def __init__(self, path: Path, notebook: NotebookNode) -> None:
        self.path = path
        self.cells: list[NotebookNode] = []
        self.named: list[list[Settings]] = []  # by the text after each code cell
        for cell in notebook.cells:
            if cell.cell_type == "code":
                tags = cell.metadata.get("tags", [])
                if "your-turn" in tags:  # the model answer is used, so this one may be half written
                    tags = [*tags, "raises-exception"]
                self.cells.append(new_code_cell(cell.source, metadata={"tags": tags}))
                self.named.append([])
            elif cell.cell_type == "markdown" and (named := self._named_in(cell.source)):
                if not self.cells:
                    raise self._no_lab(named)
                self.named[-1] += named

    def _named_in(self, text: str) -> list[Settings]:
        try:
            return named_settings(text)
        except ValueError as error:
            raise ValueError(f"{self.path.name}: {error}") from None

    def _no_lab(self, named: list[Settings]) -> ValueError:
        return ValueError(f"{self.path.name}: no lab stands above the setting {named[0]}")

    def digest(self, surroundings: str) -> str:
        code = [(cell.source, cell.metadata.tags) for cell in self.cells]
        return sha256(repr([surroundings, self.path.name, code, self.named]).encode()).hexdigest()

    def record(self, recording: Recording, stop: Event) -> None:
        """Run in a scratch copy of the course, so that what a lesson writes is left nowhere."""
        with TemporaryDirectory(dir=recording.folder.parent, prefix=".") as scratch:
            for name in FOLDERS:
                if (original := self.path.parents[1] / name).is_dir():
                    shutil.copytree(original, Path(scratch, name))
            taken = Path(scratch, "recording")
            taken.mkdir()
            try:
                outputs = self._run(Path(scratch, self.path.parent.name), taken, stop)
            except CellExecutionError as error:
                reason = re.sub(r"\s+", " ", error.evalue)
                raise ValueError(f"{self.path.name} stopped at {error.ename}: {reason}") from error
            except DeadKernelError as error:
                raise ValueError(f"{self.path.name} stopped: its kernel died") from error
            (taken / "outputs.json").write_text(json.dumps(outputs), encoding="utf-8")
            if not recording.folder.exists():  # another export may have been quicker
                taken.rename(recording.folder)

    def _run(self, place: Path, taken: Path, stop: Event) -> list[Any]:
        if not self.cells:
            return []
        # Under another backend than the kernel's own, figures would not reach the notebook.
        environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
        environment.setdefault("OPENBLAS_NUM_THREADS", "1")  # each core has a notebook already
        kernel = AsyncKernelManager(kernel_spec_manager=ThisPython())
        client = NotebookClient(new_notebook(), kernel, store_widget_state=False)

        def execute(cell: NotebookNode) -> list[Any]:
            if stop.is_set():
                raise InterruptedError
            client.nb.cells.append(cell)
            return client.execute_cell(cell, len(client.nb.cells) - 1).outputs

        with client.setup_kernel(cwd=place, env=environment, stderr=DEVNULL, cleanup_kc=True):
            execute(new_code_cell(f"{_WATCHING}.watch()"))
            outputs = [execute(cell) for cell in self.cells]
            for number, named in self._named_by_lab(outputs).items():
                execute(new_code_cell(f"{_WATCHING}.film_shown{number, named, str(taken)!r}"))
        return outputs

    def _named_by_lab(self, outputs: list[Any]) -> dict[int, list[Settings]]:
        """A setting belongs to the nearest lab above the text that names it."""
        labs: dict[int, list[Settings]] = {}
        for shown, named in zip(outputs, self.named, strict=True):
            for output in shown:
                if lab := output.get("data", {}).get(watching.LAB):
                    labs[lab["number"]] = []
            if named and not labs:
                raise self._no_lab(named)
            if named:
                labs[max(labs)] += named
        return labs
