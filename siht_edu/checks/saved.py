"""The results of a saved sheet or lesson, for the command, the standing and the book alike."""

import re
from collections.abc import Callable, Collection

from siht_edu.checks import catalogue, listings
from siht_edu.checks.cells import defines
from siht_edu.checks.exercises import Exercise, as_printed
from siht_edu.checks.notebooks import HEADING, Cell, Notebook, cells_of, seed_of
from siht_edu.checks.replay import Place
from siht_edu.checks.result import Result
from siht_edu.checks.runner import cells_needed, mark


def check_saved(
    notebook: Notebook, start: Callable[[], Place | None], only: Collection[str] | None = None
) -> dict[str, Result]:
    """The result of each exercise or *Your turn* in the notebook, or `only` of those named."""
    return mark(*what_to_run(notebook, only), start, only=only)


def what_to_run(
    notebook: Notebook, only: Collection[str] | None = None
) -> tuple[list[Cell], list[Exercise]]:
    """A sheet runs from the top. A lesson is long, so only the cells run that its turns need."""
    cells = cells_of(notebook)
    if turns := turns_in(notebook):
        turns = [task for task in turns if only is None or task.name in only]
        return cells_needed(cells, turns), turns
    return cells, exercises_in(notebook)


def turns_in(notebook: Notebook) -> list[Exercise]:
    """The *Your turn* exercises of a lesson, known by their cells' ids or by their checks."""
    cells = cells_of(notebook)
    if any(HEADING.match(cell.source) for cell in cells):
        return []
    code = "\n".join(cell.source for cell in cells if cell.is_code)
    named = {*re.findall(r'your_turn\(\s*"([\w-]+)"', code), *(cell.label for cell in cells)}
    return [catalogue.exercise(name) for name in catalogue.turn_names() if name in named]


def exercises_in(notebook: Notebook) -> list[Exercise]:
    """The course's exercises on this sheet, each on the data that the sheet prints."""
    cells = cells_of(notebook)
    named = [cell.label.partition("--")[0] for cell in cells]
    code = [cell.source for cell in cells if cell.is_code]
    if not any("--" in cell.label for cell in cells):  # some editors drop ids and metadata
        named = re.findall(r'exercise\("([\w-]+)"', "\n".join(code))
    if not named and not any(HEADING.match(cell.source) for cell in cells):  # pasted answers
        for name in catalogue.exercise_names():
            named += [name for source in code if defines(source, name.replace("-", "_"))]
    private = {cell.label.partition("--")[0] for cell in cells if listings.NO_CHECK in cell.source}
    ours = set(catalogue.exercise_names()) - private
    seed = seed_of(notebook)
    names = [name for name in dict.fromkeys(named) if name in ours]
    return [as_printed(catalogue.exercise(name, seed), notebook) for name in names]
