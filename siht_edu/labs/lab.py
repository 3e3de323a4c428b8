"""A live figure: controls, a function that computes from them, and a view that draws the result."""

import inspect
from asyncio import TimerHandle
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from threading import RLock
from time import monotonic
from typing import Any, Self

import numpy as np
from IPython.display import display
from PIL.Image import Image

from siht_edu.labs.camera import Camera
from siht_edu.labs.controls import Control, Settings
from siht_edu.labs.notebook import call_later, when_cell_runs_again
from siht_edu.labs.panel import Panel
from siht_edu.labs.still import still
from siht_edu.plots.style import DPI
from siht_edu.plots.view import View
from siht_edu.progress import Progress
from siht_edu.validation import one_of, whole_number

REST = 0.3  # seconds without movement before the sharp frame
PAUSE = 0.04  # seconds after a frame within which a move counts as part of a fast drag
_drawing = RLock()  # a kernel may handle widgets on a thread of their own, beside a running cell


class Lab:
    """Shows `make_view().draw(compute(**settings))`, and again whenever a control moves.

    Each keyword is a control for the argument of `compute` with that name. Two more arguments of
    `compute` have a meaning. With `seed`, the lab has a button for a new seed. With `progress`,
    a function of (done, total), it has a progress bar and computes when a slider is released.
    """

    def __init__(
        self, compute: Callable[..., Any], make_view: Callable[[], View], /, **controls: Control
    ) -> None:
        arguments = inspect.signature(compute).parameters
        self.compute, self.make_view, self.controls = compute, make_view, controls
        self.heavy = self._reports = "progress" in arguments
        self._start: Settings = {name: control.value for name, control in controls.items()}
        if "seed" in arguments:
            self._start.setdefault("seed", 0)
        self._settings = dict(self._start)
        self.view = make_view()
        self.panels: list[Panel] = []  # one for each place where the lab is displayed
        self._camera = Camera(self.view)
        self._pending = False
        self._drawn_at = float("-inf")
        self._resting: TimerHandle | None = None
        self._result: Any = None
        self._error: BaseException | None = None
        self._refresh()

    def paced(self, heavy: bool) -> Self:
        """Overrule whether the lab waits for a slider to be released. Call it before showing it."""
        self.heavy = heavy
        return self

    @property
    def settings(self) -> Settings:
        return dict(self._settings)

    @property
    def result(self) -> Any:
        """What `compute` returned for the current settings. If it failed, its error is raised."""
        with _drawing:
            self._redraw()
            if self._error is not None:
                raise self._error
            return self._result

    @property
    def description(self) -> str:
        """The figure in words, as a screen reader gives it."""
        with _drawing:
            _ = self.result
            return self.view.describe()

    def set(self, **settings: Any) -> None:
        """Move controls from Python. If any value is refused, none is changed."""
        settings = self._checked(settings)
        with _drawing:
            self._settings.update(settings)
            for panel in self.panels:
                panel.show_settings(self._settings)
            self._refresh()
            self._sharpen()

    def reset(self) -> None:
        self.set(**self._start)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the figure to a .pdf, .png or .svg file."""
        one_of("the file's suffix", Path(path).suffix.lower(), (".pdf", ".png", ".svg"))
        with _drawing:
            _ = self.result  # never save a picture that is out of date
            self.view.figure.savefig(path, dpi=3 * DPI)

    def frame(self, *, dpi: int = DPI, **settings: Any) -> Image:
        """The figure as it would be after `set(**settings)`, which leaves the lab as it is.

        The image's `info["description"]` is its text alternative.
        """
        settings = self._settings | self._checked(settings)
        with _drawing, np.errstate(all="ignore"):
            camera = self._second_camera
            camera.view.draw(self._computed(settings))
            image = camera.shoot(whole_number("dpi", dpi, 10, 1000))
            image.info["description"] = camera.view.describe()
        return image

    @cached_property
    def _second_camera(self) -> Camera:
        return Camera(self.make_view())

    def _checked(self, settings: Settings) -> Settings:
        checked = {}
        for name, value in settings.items():
            control = self.controls.get(one_of("a setting", name, self._settings))
            checked[name] = control.check(name, value) if control else whole_number(name, value, 0)
        return checked

    def __repr__(self) -> str:
        return f"Lab({', '.join(f'{name}={value!r}' for name, value in self._settings.items())})"

    def _ipython_display_(self) -> None:
        """Display the widgets, and then the still picture that replaces them without a kernel."""
        actions: dict[str, Callable[[], None]] = {"Reset": lambda: self._press(**self._start)}
        if "seed" in self._start:
            actions["New seed"] = lambda: self._press(seed=self._settings["seed"] + 1)
        width = round(self.view.figure.get_figwidth() * DPI)
        with _drawing:
            picture, text = self._camera.sharp(), self.view.describe()
            panel = Panel(self.controls, self._move, self._start_with, actions, width, self.heavy)
            panel.show_settings(self._settings)
            panel.show_limits(self._settings)
            panel.show_picture(picture, "png")
            panel.show_description(text)
            panel.show_error(self._error)
            self.panels.append(panel)
            when_cell_runs_again(lambda: self._close(panel))
        widget = {"version_major": 2, "version_minor": 0, "model_id": panel.root.model_id}
        view = {"application/vnd.jupyter.widget-view+json": widget, "text/plain": repr(self)}
        display(view, raw=True)
        data, metadata = still(picture, width, text, panel.name)
        display(data, raw=True, metadata=metadata)

    def _close(self, panel: Panel) -> None:
        self.panels.remove(panel)
        panel.close()

    def _press(self, **settings: Any) -> None:
        with suppress(Exception):  # the panels show it
            self.set(**settings)

    def _start_with(self, settings: Settings) -> None:
        """Take these settings, with every other control at its start."""
        self._press(**self._start | self._checked(settings))

    def _move(self, name: str, value: Any) -> None:
        """Note a reader's move. However many arrive, one redraw is pending, and the last wins.

        A lone move is answered at once. In a fast drag we return first, because the browser sends
        its next value only then, and can send it while we draw.
        """
        with _drawing:
            if value == self._settings[name]:
                return
            self._settings[name] = value
            if self._pending:
                return
            self._pending = True
            if self.heavy or monotonic() - self._drawn_at < PAUSE:
                call_later(0.001, self._redraw)
            else:
                self._redraw()

    def _redraw(self) -> None:
        with _drawing, suppress(Exception):  # the panels show it
            if not self._pending:
                return
            if self._resting is not None:
                self._resting.cancel()
            self._refresh(self._camera.quick)
            self._drawn_at = monotonic()
            self._resting = call_later(REST, self._sharpen)

    def _sharpen(self) -> None:
        with _drawing:
            if self.panels and self._error is None and not self._pending:
                picture, text = self._camera.sharp(), self.view.describe()
                for panel in self.panels:
                    panel.show_description(text)
                    panel.show_picture(picture, "png")
                    if len(self.panels) > 1:
                        panel.show_settings(self._settings)

    def _refresh(self, shoot: Callable[[], bytes] | None = None) -> None:
        self._pending, self._error = False, None
        try:
            with np.errstate(all="ignore"):  # readers are invited to make runs overflow
                self._result = self._compute()
                self.view.draw(self._result)
                picture = shoot() if shoot else None
            for panel in self.panels:
                if picture:
                    panel.show_picture(picture, "jpeg")
                panel.show_limits(self._settings)
        except BaseException as error:  # an interrupt also leaves the picture out of date
            self._error = error
            raise
        finally:
            for panel in self.panels:
                panel.show_error(self._error)
                panel.show_progress(None)

    def _compute(self) -> Any:
        if not self.heavy:
            return self._computed(self._settings)
        with Progress(1.0, "Computing") as bar:

            def report(done: float, total: float) -> None:
                for panel in self.panels:
                    panel.show_progress(done / total)
                if not self.panels:
                    bar.update(done / total)

            report(0, 1)
            return self._computed(self._settings, report)

    def _computed(self, settings: Settings, report: Callable[..., None] = lambda *_: None) -> Any:
        return self.compute(**settings, **({"progress": report} if self._reports else {}))
