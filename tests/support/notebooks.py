"""Run a lesson in a real kernel, and keep the kernel so that tests can question it."""

import ast
import pickle
import re
from contextlib import contextmanager
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from siht_edu.course.jupyter import ThisPython

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
LESSONS = [path for path in NOTEBOOKS if path.name[0].isdigit()]  # the rest are reference pages
WIDGET = "application/vnd.jupyter.widget-view+json"


class Kernel:
    """Any error, warning or other text on stderr fails the test."""

    def __init__(self, client):
        self._client = client
        self.notebook = client.nb

    def run(self, code, **metadata):
        """Run code as a new last cell, and return its outputs. Editors send `metadata` with it."""
        self.notebook.cells.append(nbformat.v4.new_code_cell(code))
        self._client.kc.session.metadata = metadata
        try:
            return self.run_cell(len(self.notebook.cells) - 1)
        finally:
            self.notebook.cells.pop()

    def run_cell(self, index):
        cell = self._client.execute_cell(self.notebook.cells[index], index)
        outputs = cell.get("outputs", [])
        stderr = "".join(output.text for output in outputs if output.get("name") == "stderr")
        assert not stderr, f"this cell wrote to stderr:\n{cell.source}\n\n{stderr}"
        return outputs

    def __getitem__(self, expression):
        """The value of an expression in the notebook's namespace. It must be picklable."""
        outputs = self.run(f"print(__import__('pickle').dumps(({expression})))")
        printed = "".join(output.get("text", "") for output in outputs)
        return pickle.loads(ast.literal_eval(printed.splitlines()[-1]))

    def says(self, phrase):
        """Whether the prose holds a phrase, wherever its lines break."""
        prose = " ".join(c.source for c in self.notebook.cells if c.cell_type == "markdown")
        prose = re.sub(r"<!--.*?-->", "", prose, flags=re.DOTALL)
        return " ".join(phrase.split()) in " ".join(prose.split())


def notebook_of(sources):
    """A notebook with these code cells, which can import from tests/."""
    sources = [f"import sys; sys.path.append({str(ROOT / 'tests')!r})", *sources]
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


@contextmanager
def executed(notebook, folder):
    """Run a notebook, or the one at a path, to its end in the working directory `folder`."""
    client = NotebookClient(
        nbformat.read(notebook, as_version=4) if isinstance(notebook, Path) else notebook,
        timeout=600,
        startup_timeout=300,
        store_widget_state=False,
        resources={"metadata": {"path": str(folder)}},
    )
    client.create_kernel_manager().kernel_spec_manager = ThisPython()
    with client.setup_kernel():
        kernel = Kernel(client)
        for index in range(len(client.nb.cells)):
            kernel.run_cell(index)
        yield kernel
