"""One exercise, answered in the many styles in which students write."""

from typing import NamedTuple

from siht_edu.checks import Sheet, exercise, sheet_notebook

TASK, NUMBER = exercise("batch-variance"), exercise("epochs-spent")
FORMULA = "G.var(axis=0).sum() * (len(G) - b) / (b * max(len(G) - 1, 1))"
RIGHT = f"def batch_variance(G, b):\n    return {FORMULA}"
WRONG = "def batch_variance(G, b):\n    return G.var(axis=0).sum() / b"
HELPER, ONE = "def one():\n    return 1", f"{RIGHT} * one()"
EPOCHS = "3317 * 21 / 729"


class Style(NamedTuple):
    answer: str
    live: str = "right"  # the status in the student's kernel
    saved: str = ""  # the status everywhere else, if that is another
    above: tuple[str, ...] = ()  # cells of their own
    below: tuple[str, ...] = ()  # under the check, and run before it
    deleted: str = ""  # a cell that they ran first, and then deleted
    needs_file: bool = False  # only a check in their own folder finds helper.py

    @property
    def task(self):
        return NUMBER if NUMBER.answer_name in self.answer else TASK

    def notebook(self):
        notebook = sheet_notebook(Sheet("small", "Small", exercises=[TASK, NUMBER]), "student")
        at = [cell.id for cell in notebook.cells].index(self.task.name)
        notebook.cells[at].source = self.answer
        notebook.cells[at + 2 : at + 2] = _own_cells("below", self.below)
        notebook.cells[at:at] = _own_cells("above", self.above)
        return notebook


def _own_cells(label, sources):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    return [cell | {"id": f"{label}-{k}", "source": source} for k, source in enumerate(sources)]


def having(line, above=""):
    return f"{above}\ndef batch_variance(G, b):\n    {line}\n    return {FORMULA}".strip()


STYLES = {
    "slip": Style(WRONG, "wrong"),
    "edge": Style(RIGHT.replace("max(len(G) - 1, 1)", "(len(G) - 1)"), "partly right"),
    "error": Style(having("G[99]"), "crashed"),
    "input": Style(having("input('go on?')"), "crashed"),
    "exit": Style(having("if b < 0: exit()")),
    "debugging": Style(having("display(G); breakpoint(); import pdb; pdb.set_trace()")),
    "magics": Style(f"%%time\n%pwd\n{RIGHT}"),
    "lambda": Style(
        f"from functools import partial\nbatch_variance = partial(lambda G, b: {FORMULA})"
    ),
    "class": Style(
        f"class V:\n    def __call__(self, G, b):\n        return {FORMULA}\nbatch_variance = V()"
    ),
    "cache": Style(
        having("f(b)", "import functools\n@functools.cache\ndef f(n): return n and f(0)")
    ),
    "eval": Style(having("eval(TEXT)"), above=("TEXT = 'one()'", HELPER)),
    "file-and-lock": Style(
        having(
            "with lock: print(b, file=log)",
            "import os, threading\nlock, log = threading.Lock(), open(os.devnull, 'w')",
        )
    ),
    "names-reused": Style(f"{RIGHT}\nbatch_variance = batch_variance(np.eye(3), 2)\nse = 0.5"),
    "star-import": Style(f"{RIGHT} * sqrt(1)", above=("from math import *",)),
    "helper-below": Style(ONE, below=(HELPER,)),
    "filled-list": Style(
        f"{RIGHT} * sum(moves)", above=("moves = []", "for k in range(2):\n    moves.append(k)")
    ),
    "number": Style("epochs_spent = steps * 21 / 729", above=("steps = 3317",)),
    # In these the kernel holds something that the notebook does not.
    "run": Style(ONE, saved="crashed", above=("%run helper.py",)),
    "deleted-helper": Style(ONE, saved="crashed", deleted=HELPER),
    "own-module": Style(f"from helper import one\n{ONE}", saved="crashed", needs_file=True),
    "last-output": Style("epochs_spent = _", saved="crashed", above=(EPOCHS,)),
    "out-of-order": Style("epochs_spent = total", saved="crashed", below=(f"total = {EPOCHS}",)),
    "generator": Style(having("next(rest)", "rest = (k for k in range(999))"), "crashed", "right"),
}
# These need more than NumPy, and take seconds.
HEAVY_STYLES = {
    "pyplot": Style(having("plt.plot(G); plt.show()", "import matplotlib.pyplot as plt")),
    "parallel": Style(
        """from numba import njit, prange
@njit(parallel=True)
def batch_variance(G, b):
    total = 0.0
    for j in prange(G.shape[1]):
        total += np.var(G[:, j].copy())
    return total * (len(G) - b) / (b * max(len(G) - 1, 1))
batch_variance(np.ones((3, 2)), 1)"""
    ),
}
