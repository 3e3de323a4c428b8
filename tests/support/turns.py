"""Do a *Your turn* in a lesson that has already run, and read what it draws."""

import numpy as np

from siht_edu.checks import catalogue, listings
from siht_edu.labs import Slider


def take_turn(lesson, name):
    """Run the model answer, and then the cell that checks and uses it."""
    (check,) = (cell for cell in lesson.notebook.cells if cell.id == f"{name}--check")
    lesson.run(f"{listings.solution(catalogue.exercise(name))}\n{check.source}")


def drawn(shown):
    """The points of every line, the levels of contours and the images in a figure or a lab."""
    figure = shown.view.figure if hasattr(shown, "view") else shown
    parts = []
    for ax in figure.axes:
        parts += [line.get_xydata() for line in ax.lines]
        parts += [one.levels for one in ax.collections if hasattr(one, "levels")]
        parts += [image.get_array() for image in ax.images]
    return [np.asarray(part, dtype=float) for part in parts]


def move_every_control(lab):
    """Each slider's two ends must give different pictures, and each choice must give one."""
    start = lab.settings
    for name, control in lab.controls.items():
        options, pictures = list(control.options), set()
        for value in (options[0], options[-1]) if isinstance(control, Slider) else options:
            lab.set(**start | {name: value})
            pictures.add(lab.frame().tobytes())
        assert len(pictures) > 1, f"{name} does nothing"
