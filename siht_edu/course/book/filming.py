"""Film a lab: its pictures at many settings, for a wide screen and for a phone."""

from collections.abc import Sequence
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from siht_edu.course.book import shots, stacking
from siht_edu.course.book.shots import Settings
from siht_edu.labs import Lab
from siht_edu.labs.camera import Camera
from siht_edu.labs.controls import Control, Slider

MOST_FRAMES, MOST_SECONDS = 80, 8.0  # for one lab, in CPU time; the essential frames may exceed it
DPI = 125


def film(lab: Lab, start: Settings, named: Sequence[Settings], folder: Path) -> dict[str, Any]:
    """Write the lab's frames into `folder`, and return all that a page needs to play them."""
    options = {name: list(control.options) for name, control in lab.controls.items()}
    lab.set(**start)
    phone, is_stacked = _phone_camera(lab)
    wide = Camera(lab.view)
    tried: list[Settings] = []
    taken: list[tuple[Settings, dict[str, Any]]] = []

    def take(settings: Settings) -> None:
        if settings in tried:
            return
        tried.append(settings)
        try:
            lab.set(**settings)
            frame = {"picture": _shoot(wide, folder), "alt": lab.description}
            if phone:
                phone.view.draw(lab.result)
                frame["narrow"] = _shoot(phone, folder)
            taken.append((settings, frame))
        except Exception as error:  # a lab may refuse a corner of its range
            if settings in [start, *(start | wanted for wanted in named)]:
                raise ValueError(f"the lab has no picture at {settings}: {error}") from error

    began = process_time()
    with np.errstate(all="ignore"):  # readers are invited to make runs overflow
        for settings in shots.essential(start, options, named):
            take(settings)
        for settings in shots.further(start, options, named):
            if len(tried) >= MOST_FRAMES or process_time() - began > MOST_SECONDS:
                break
            take(settings)

    filmed = [settings for settings, _ in taken]
    stops = {name: _stops(lab.controls.get(name), [at[name] for at in filmed]) for name in start}
    for settings, frame in taken:
        frame["at"] = [values.index(settings[name]) for name, values in stops.items()]
        frame["marks"] = [_mark(lab.controls.get(name), stops[name], settings) for name in stops]
    return {
        "controls": [_control(name, lab.controls.get(name), stops[name]) for name in stops],
        "frames": [frame for _, frame in taken],
        "named": [filmed.index(start | wanted) for wanted in named],
        "size": size(lab.view.figure),
        "narrow": phone and {"size": size(phone.view.figure), "stacked": is_stacked},
    }


def size(figure: Figure) -> list[int]:
    """The width and the height in a page's pixels."""
    return [round(100 * inches) for inches in figure.get_size_inches()]


def _phone_camera(lab: Lab) -> tuple[Camera | None, bool]:
    """A camera on a second view that is laid out for a phone, and whether its panels moved."""
    view = lab.make_view()
    if not stacking.can_stack(view.figure):
        return None, False
    try:
        view.draw(lab.result)
        return Camera(view), stacking.stack(view.figure)
    except Exception:  # a figure of an unusual make: a phone shows it small, but whole
        return None, False


def _shoot(camera: Camera, folder: Path) -> str:
    """Write the picture, and return the name of its file."""
    camera.shoot(DPI).save(encoded := BytesIO(), "webp", quality=75, method=2)
    name = f"{sha256(encoded.getvalue()).hexdigest()[:16]}.webp"
    (folder / name).write_bytes(encoded.getvalue())
    return name


def _stops(control: Control | None, values: list[Any]) -> list[Any]:
    """The values that were filmed, in the control's order. The seed has no control."""
    if control is None or isinstance(control, Slider):
        return sorted(set(values))
    return [option for option in control.options if option in values]


def _control(name: str, control: Control | None, stops: list[Any]) -> dict[str, Any]:
    kind = "seed" if control is None else "slider" if isinstance(control, Slider) else "choice"
    texts = [f"{value:.6g}" if isinstance(value, float) else str(value) for value in stops]
    return {"kind": kind, "label": control.label if control else name, "texts": texts}


def _mark(
    control: Control | None, stops: list[Any], settings: Settings
) -> tuple[float, str] | None:
    """Where a slider's limit lies on a track with evenly spaced stops, and its label."""
    if not isinstance(control, Slider) or not (mark := control.mark(settings)):
        return None
    places = [control.fraction(value) for value in stops]
    return round(float(np.interp(mark[0], places, np.linspace(0, 1, len(stops)))), 3), mark[1]
