"""Names that a package loads on first use, so that a script pays only for what it touches.

The package imports them under `if TYPE_CHECKING:`, which editors read and Python skips. This
module reads the same lines. The library `lazy_loader` does the like, but a browser that checks
answers has NumPy alone.
"""

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module


def attach(
    package: str, folder: str = "", prefix: str = ""
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of a package.

    Each file NAME.py in its `folder` also gives it the function `prefix + NAME`, listed or not.
    """

    @cache
    def homes() -> dict[str, str]:
        files = _modules_in(f"{package}.{folder}") if folder else []
        return {prefix + name: f"{package}.{folder}.{name}" for name in files} | _listed(package)

    def load(name: str) -> object:
        if name == "__all__":
            return list(homes())
        if name not in homes():
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        home = homes()[name]
        is_module = home == package
        value = import_module(f"{home}.{name}") if is_module else getattr(import_module(home), name)
        setattr(sys.modules[package], name, value)
        return value

    return load, lambda: list(homes())


def _listed(package: str) -> dict[str, str]:
    """Each name that the package imports inside an `if`, and the module that it comes from."""
    import ast

    source = sys.modules[package].__loader__.get_source(package)  # type: ignore[union-attr]
    blocks = [node.body for node in ast.parse(source).body if isinstance(node, ast.If)]
    lines = [line for block in blocks for line in block if isinstance(line, ast.ImportFrom)]
    return {alias.name: str(line.module) for line in lines for alias in line.names}


def _modules_in(package: str) -> list[str]:
    from pkgutil import iter_modules

    return [found.name for found in iter_modules(import_module(package).__path__)]
