"""The design, as tests: each layer of the package imports only from the layers before it."""

import ast
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import siht_edu

PACKAGE = Path(siht_edu.__file__).parent
LAYERS = [
    "lazy",
    "kernel_cells",
    "formulas",
    "kernels",
    "validation",
    "progress",
    "operators",
    "problems",
    "methods",
    "runs",
    "theory",
    "datasets",
    "plots",
    "labs",
    "colab",
    "checks",
    "content",
    "course",
    "classroom",
    "cli",
]


def imports(node, package, scope=()):
    """Each dotted name imported under `node`, with the classes and functions around the import."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, scope) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = resolve_name("." * node.level + (node.module or ""), package)
        yield from ((f"{module}.{alias.name}", scope) for alias in node.names)
    elif isinstance(node, ast.ClassDef | ast.FunctionDef):
        scope = (*scope, node.name)
    for child in ast.iter_child_nodes(node):
        yield from imports(child, package, scope)


def breaches(layer, source, package):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for name, scope in imports(ast.parse(source), package):
        top, used, *_ = (*name.split("."), "")
        used = used if used in LAYERS else "checks"  # the flat namespace reaches that far
        draws_itself = (layer, used) == ("runs", "plots") and scope[1:] == ("plot",)
        if top == "siht_edu" and used not in allowed and not draws_itself:
            yield name
        if layer == "plots" and top in ("ipywidgets", "ipympl"):
            yield name


def test_every_part_of_the_package_has_its_place():
    parts = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {Path(part).stem for part in parts} - {"__init__", "__main__"} <= set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_before_it(layer):
    found = []
    for path in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]:
        package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
        source = path.read_text(encoding="utf-8")
        found += [f"{path.name} imports {name}" for name in breaches(layer, source, package)]
    assert not found


@pytest.mark.parametrize(
    ("layer", "source", "is_breach"),
    [
        ("runs", "from siht_edu.methods import SGD", False),
        ("runs", "class Run:\n def plot(self):\n  from siht_edu import plots", False),
        ("runs", "class Run:\n def table(self):\n  from siht_edu import plots", True),
        ("runs", "from ..theory import bounds", True),
        ("theory", "import siht_edu as se", True),
        ("cli", "import siht_edu as se", False),
        ("plots", "def draw():\n import ipywidgets", True),
    ],
)
def test_the_rule_catches_what_it_should(layer, source, is_breach):
    assert any(breaches(layer, source, f"siht_edu.{layer}")) == is_breach


def loaded_by(code):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {code}"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_importing_the_package_loads_no_layer():
    loaded = loaded_by("import siht_edu")
    assert {name for name in loaded if name.startswith("siht_edu")} == {
        "siht_edu",
        "siht_edu.kernel_cells",
        "siht_edu.lazy",
    }


def test_help_loads_neither_numba_nor_matplotlib():
    loaded = loaded_by("from siht_edu.cli import main; main(['--help'])")
    assert "siht_edu.cli.lab" in loaded
    assert not loaded & {"numba", "matplotlib", "numpy"}


def import_graph(sources):
    """For each module, those that it imports: anywhere in it, but for a result's `plot()`."""
    graph = {}
    for module, (package, source) in sources.items():
        graph[module] = set()
        for name, scope in imports(ast.parse(source), package):
            while name and name not in sources:  # a name within a module
                name = name.rpartition(".")[0]
            if name and name != module and scope[1:] != ("plot",):
                graph[module].add(name)
    return graph


def test_no_modules_import_each_other_in_a_circle():
    sources = {}
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        module = ".".join(parts).removesuffix(".__init__")
        sources[module] = ".".join(parts[:-1]), path.read_text(encoding="utf-8")
    TopologicalSorter(import_graph(sources)).prepare()  # its CycleError lists the circle


def test_a_circle_is_found_inside_a_function_too():
    sources = {"p.a": ("p", "from p import b"), "p.b": ("p", "def f():\n from .a import x")}
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(sources)).prepare()
