"""Runs in the kernel of an exported notebook, and makes it put out what the book needs."""

import json
from base64 import b64encode
from collections.abc import Callable, Sequence
from copy import deepcopy
from io import BytesIO
from pathlib import Path

from IPython import get_ipython
from IPython.core.pylabtools import retina_figure
from IPython.display import display
from matplotlib import pyplot
from matplotlib.figure import Figure

import siht_edu
from siht_edu import checks
from siht_edu.course.book import filming, stacking
from siht_edu.course.book.shots import Settings
from siht_edu.labs import Lab
from siht_edu.plots.style import Picture

LAB = "application/vnd.siht-edu.lab+json"  # the output that stands for a lab
TURN = "application/vnd.siht-edu.turn+json"  # the cell goes on with this turn's model answer
NARROW = "application/vnd.siht-edu.narrow+json"  # a figure as it is laid out for a phone

_shown: list[tuple[Lab, Settings]] = []


def watch() -> None:
    formatter = get_ipython().display_formatter.ipython_display_formatter
    formatter.for_type(Lab, _note_lab)
    formatter.for_type(Figure, _show_figure)
    for module in (siht_edu, checks):
        vars(module)["your_turn"] = _model_turn


def film_shown(number: int, named: Sequence[Settings], folder: str) -> None:
    lab, start = _shown[number]
    found = filming.film(lab, start, named, Path(folder))
    Path(folder, f"lab-{number}.json").write_text(json.dumps(found), encoding="utf-8")


def _note_lab(lab: Lab) -> None:
    """A lab that is displayed leaves its number in the output, and no widgets."""
    display({LAB: {"number": len(_shown)}}, raw=True)
    _shown.append((lab, lab.settings))


def _model_turn(
    name: str, make: Callable[..., object] | None = None, /, **settings: object
) -> object:
    """Stands in for `your_turn`. It gives the model answer, whatever the notebook holds."""
    answer = checks.exercise(name).model_answer
    display({TURN: {"name": name}}, raw=True)
    return make(answer, **settings) if make else answer


def _show_figure(figure: Figure) -> None:
    """Display a figure as a notebook does, with a second picture for a phone."""
    if isinstance(figure, Picture):
        data, metadata = figure._repr_mimebundle_()
        pyplot.close(figure)  # or pyplot would show it again at the end of the cell
    elif drawn := retina_figure(figure, base64=True):
        data, metadata = {"image/png": drawn[0]}, {"image/png": drawn[1]}
    else:
        return  # it is empty
    data |= {"text/plain": repr(figure), NARROW: _for_a_phone(figure) or {}}
    display(data, metadata=metadata, raw=True)


def _for_a_phone(figure: Figure) -> dict[str, object] | None:
    if not stacking.can_stack(figure):
        return None
    try:
        copy, picture = deepcopy(figure), BytesIO()  # later cells may draw on in the original
        pyplot.close(copy)
        is_stacked = stacking.stack(copy)
        copy.savefig(picture, format="webp", dpi=1.5 * filming.DPI, bbox_inches=copy.bbox_inches)
    except Exception:  # a figure of an unusual make: a phone shows it small, but whole
        return None
    encoded = b64encode(picture.getvalue()).decode()
    return {"picture": encoded, "size": filming.size(copy), "stacked": is_stacked}
