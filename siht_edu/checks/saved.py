"""The verdicts on a saved sheet or lesson, for the command, the standing and the book alike."""

from collections.abc import Callable, Collection

from siht_edu.checks import catalogue
from siht_edu.checks.notebooks import Notebook, cells_of
from siht_edu.checks.replay import Place
from siht_edu.checks.result import Result
from siht_edu.checks.runner import mark
from siht_edu.checks.totals import exercises_in


def check_saved(
    notebook: Notebook, start: Callable[[], Place | None], only: Collection[str] | None = None
) -> dict[str, Result]:
    """The result of each exercise or *Your turn* in the notebook, or `only` of those named."""
    cells = cells_of(notebook)
    turns = [catalogue.exercise(c.label) for c in cells if c.label in catalogue.turn_names()]
    return mark(cells, turns or exercises_in(notebook), start, only=only)
