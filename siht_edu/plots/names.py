"""The names of methods and features, made fit for a figure."""

from collections.abc import Sequence
from itertools import count

from matplotlib.mathtext import MathTextParser

KEY_LENGTH = 36  # characters of a method's name in a key


def shortened(names: Sequence[str], most: int = KEY_LENGTH) -> list[str]:
    """Each name in at most `most` characters. Names that differ still differ.

    >>> shortened(["age", "income in 2019, before any tax", "income in 2020, before any tax"], 16)
    ['age', 'inco…2019, befo…', 'inco…2020, befo…']
    """
    short = {name: name for name in names if len(name) <= most}
    cuts = {name: _without_middle(name, most) for name in names if name not in short}
    for name, cut in cuts.items():
        if alike := [other for other in cuts if other != name and cuts[other] == cut]:
            cut = _around(name, max(_first_difference(name, other) for other in alike), most)
        short[name] = _numbered(cut, list(short.values()), most)
    return [short[name] for name in names]


def _without_middle(name: str, most: int) -> str:
    return f"{name[: (most - 1) // 2]}…{name[-(most // 2) :]}"


def _first_difference(name: str, other: str) -> int:
    return next(k for k in count() if name[k : k + 1] != other[k : k + 1])


def _around(name: str, place: int, most: int) -> str:
    """The start of the name, and the part around `place`, from the start of its word if it fits."""
    head = most // 4
    start = max(name.rfind(" ", 0, place) + 1, place - head)
    cut = name if start <= head else f"{name[:head]}…{name[start:]}"
    return cut if len(cut) <= most else f"{cut[: most - 1]}…"


def _numbered(cut: str, taken: list[str], most: int) -> str:
    endings = (f" #{copy}" for copy in count(2))
    unused = cut
    while unused in taken:
        ending = next(endings)
        unused = cut[: most - len(ending)] + ending
    return unused


def plain_label(name: str) -> str:
    """A label that a legend shows as it is written, though it holds $ or starts with _."""
    return _unhidden(name.replace("$", r"\$"))


def formula_labels(names: Sequence[str]) -> list[str]:
    """Labels as Matplotlib reads them: $...$ is a formula. A formula cannot be cut."""
    return [
        _unhidden(name) if _has_formula(name) else plain_label(short)
        for name, short in zip(names, shortened(names), strict=True)
    ]


def _unhidden(label: str) -> str:
    return f" {label}" if label.startswith("_") else label


def _has_formula(name: str) -> bool:
    try:
        return "$" in name and bool(MathTextParser("path").parse(name))
    except ValueError:
        return False
