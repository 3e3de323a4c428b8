"""Which of a notebook's global names a piece of code sets and reads, as Python compiles it."""

import ast
import dis
import warnings
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from siht_edu.checks import cells
from siht_edu.checks.borrowing import code_within

IMPORTS = (ast.Import, ast.ImportFrom)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_ANY_NAME = "*"  # what `from module import *` sets
_FILE = "<cell>"
_READS, _WRITES = ("LOAD_NAME", "LOAD_GLOBAL", "DELETE_NAME"), ("STORE_NAME", "STORE_GLOBAL")
warnings.filterwarnings("ignore", module=_FILE)  # Python warns of a cell's style when it runs it


class Names(NamedTuple):
    reads: frozenset[str] = frozenset()  # what it needs from other code, in its functions too
    imported: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()  # and classes
    variables: frozenset[str] = frozenset()

    @property
    def sets(self) -> frozenset[str]:
        return self.imported | self.functions | self.variables


@lru_cache(maxsize=1024)
def parse(source: str) -> tuple[ast.stmt, ...] | None:
    """The statements of a cell, or None if it is not Python."""
    try:
        return tuple(cells.statements(source, _FILE))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def of_cell(source: str) -> Names:
    return of_statements(*parse(source) or ())


@lru_cache(maxsize=4096)
def of_statements(*statements: ast.stmt) -> Names:
    module = ast.Module(list(statements), [])
    try:
        code = compile(module, _FILE, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, RecursionError):
        return Names()
    sets: set[str] = set()
    reads: set[str] = set()
    for part in code_within(code):  # the cell itself comes first, then its functions
        for step in dis.get_instructions(part):
            if part is code and step.opname in _WRITES:
                sets.add(step.argval)
            elif step.opname in (*_READS, "STORE_GLOBAL") and step.argval not in sets:
                reads.add(step.argval)
    aliases = (alias for node in statements if isinstance(node, IMPORTS) for alias in node.names)
    imported = {alias.asname or alias.name.partition(".")[0] for alias in aliases}
    functions = {node.name for node in statements if isinstance(node, FUNCTIONS)}
    return Names(*map(frozenset, (reads, imported, functions, sets - imported - functions)))


def needed_for(wanted: Iterable[str], pieces: Sequence[Names]) -> list[int]:
    """The positions of the pieces on which the values of the `wanted` names may depend.

    Those are the pieces that set one, and all that these need in turn. A piece that reads a wanted
    variable counts too, since it may change it in place, and so does a call of such a function.
    """
    wanted = {*wanted, _ANY_NAME}
    variables = {name for piece in pieces for name in piece.variables}
    changeable: set[str] = set()
    needed: set[int] = set()
    while True:
        before = len(needed), len(changeable)
        changeable |= wanted & variables
        for k, piece in enumerate(pieces):
            if piece.reads & changeable:
                changeable |= piece.functions
            if piece.sets & wanted or piece.reads & changeable:
                needed.add(k)
                wanted |= piece.reads
        if before == (len(needed), len(changeable)):
            return sorted(needed)
