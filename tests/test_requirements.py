"""The bounds in pyproject.toml. `.ci/elsewhere.py lowest` runs the course on the lower ones."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
ALLOWED = {
    needed.name: needed.specifier
    for needed in map(
        Requirement, PROJECT["dependencies"] + EXTRAS["classroom"] + EXTRAS["present"]
    )
}

# Modules that their libraries do not document, though their names have no underscore.
UNDOCUMENTED = (
    "nbconvert.filters.markdown_mistune",
    "numba.core",
    "sphinx.util.docutils",
    "voila.app",
)
# Whose names these are. None stands for a documented protocol, or for Python itself.
OWNERS = {"_cache": "numba", "_kernel_dirs_default": "jupyter-client"}
OWNERS |= dict.fromkeys(["_asdict", "_field_defaults", "_fields", "_make", "_replace"])
OWNERS |= dict.fromkeys(["_exit", "_getframe", "_lru_cache_wrapper"])


def is_private(name):
    return name.startswith("_") and not name.endswith("_")


def private_uses(sources):
    """The libraries whose insides these sources use, and any private name of an unknown owner."""
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    imported = {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
    imported |= {
        f"{n.module}.{a.name}" for n in nodes if isinstance(n, ast.ImportFrom) for a in n.names
    }
    libraries = {
        name.partition(".")[0]
        for name in imported
        if name.startswith(UNDOCUMENTED) or any(map(is_private, name.split(".")))
    }
    in_classes = [part for n in nodes if isinstance(n, ast.ClassDef) for part in n.body]
    ours = {part.name for part in in_classes if isinstance(part, ast.FunctionDef)}
    ours |= {ast.unparse(part.target) for part in in_classes if isinstance(part, ast.AnnAssign)}
    ours |= {ast.unparse(part.targets[0]) for part in in_classes if isinstance(part, ast.Assign)}
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    stored = [node for node in attributes if isinstance(node.ctx, ast.Store)]
    ours |= {node.attr for node in stored if ast.unparse(node.value) == "self"}
    # A name that we use and never define is a library's. So is a method that we never call.
    names = filter(is_private, ours ^ {node.attr for node in attributes})
    return {OWNERS.get(name, name) for name in names} - {None} | libraries - {"siht_edu"}


def test_each_library_whose_insides_we_use_has_an_upper_bound():
    sources = [path.read_text(encoding="utf-8") for path in ROOT.glob("siht_edu/**/*.py")]
    bounded = {name for name, bounds in ALLOWED.items() if any(b.operator == "<" for b in bounds)}
    assert private_uses(sources) - bounded == set()


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("from matplotlib._api import check_shape", {"matplotlib"}),
        ("axes._get_lines.get_next_color()", {"_get_lines"}),
        ("class Mine(Theirs):\n def _hook(self): ...", {"_hook"}),
        ("class Mine:\n def f(self, other): self._n = other._n", set()),
    ],
)
def test_a_new_use_of_a_private_name_is_noticed(source, found):
    assert private_uses([source]) == found


def test_colab_has_versions_that_we_allow_but_for_its_widgets():
    pins = re.findall(r"^(\S+)==(\S+)", (ROOT / ".ci/colab-pins.txt").read_text(), re.MULTILINE)
    has = {canonicalize_name(name): version for name, version in pins}
    outside = {name for name in has.keys() & ALLOWED.keys() if has[name] not in ALLOWED[name]}
    assert outside == {"ipywidgets"}
