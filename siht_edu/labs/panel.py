"""The widgets of one displayed lab: controls and buttons above, then the picture and any error."""

import ast
import json
from collections.abc import Callable, Mapping
from html import escape
from importlib.resources import files
from typing import Any

import ipywidgets
from traitlets import CInt

from siht_edu.labs.controls import Control, Settings, Slider, written
from siht_edu.labs.still import hiding
from siht_edu.plots.style import COLORS

_ALERT = COLORS["vermilion"]  # legible on light and dark backgrounds
_STYLE, _SCRIPT = (
    files("siht_edu.labs").joinpath(name).read_text(encoding="utf-8")
    for name in ("panel.css", "panel.js")
)


class _QuietSlider(ipywidgets.IntSlider):
    """Does not send each position back to the browser, where it would queue before the picture."""

    value = CInt(0).tag(sync=True, echo_update=False)


class Panel:
    def __init__(
        self,
        controls: Mapping[str, Control],
        on_move: Callable[[str, Any], None],
        on_request: Callable[[Settings], None],
        actions: Mapping[str, Callable[[], None]],
        width: int,
        heavy: bool,
    ) -> None:
        self._controls, self._on_move = controls, on_move
        self._following = False  # true while Python, not the reader, moves the widgets
        self._shown: Settings = {}
        self._widgets: list[Any] = []
        self.inputs: dict[str, Any] = {}
        self.readouts: dict[str, Any] = {}
        self.limits: dict[str, Any] = {}
        self.buttons = {label: self._button(label, action) for label, action in actions.items()}
        self.picture = self._place(ipywidgets.Image(), "picture", width="100%", margin="0")
        self.description = self._place(ipywidgets.HTML(), "description", display="none")
        self.error = self._place(ipywidgets.HTML(), "error")
        self.refusal = self._place(ipywidgets.HTML(), "refusal")
        # A script on the page, such as that of the slides, sets the lab through this box.
        self.request = self._place(ipywidgets.Text(), "request", display="none")
        self.request.observe(lambda edit: self._requested(edit.new, on_request), "value")
        self.progress = self._place(
            ipywidgets.FloatProgress(max=1.0), "progress", width="99%", height="10px"
        )
        self.progress.layout.visibility = "hidden"
        self.progress.layout.display = None if heavy else "none"

        cells = [self._cell(name, continuous=not heavy) for name in controls]
        buttons = ipywidgets.HBox(list(self.buttons.values()))
        cells.append(self._place(buttons, "buttons", margin="12px 0 4px auto"))
        top = self._place(ipywidgets.HBox(cells), "controls", flex_flow="row wrap")
        self.name = f"siht-{top.model_id}"
        # An HTML widget runs no script element, but it does run a handler.
        script = escape(f"(lab => {{{_SCRIPT}}})(this.closest('.siht-lab'))")
        style = ipywidgets.HTML(f'<style onload="{script}">{_STYLE}{hiding(self.name)}</style>')
        unseen = [self._place(style, "style", display="none"), self.description, self.request]
        body = ipywidgets.VBox(
            [top, self.refusal, self.progress, self.picture, self.error, *unseen]
        )
        self.root = self._place(body, "lab", width="100%", max_width=f"{width}px")

    def show_settings(self, settings: Settings) -> None:
        for name, value in settings.items():
            if name in self.inputs:
                self._show(name, value, move=True)

    def show_limits(self, settings: Settings) -> None:
        for name, strip in self.limits.items():
            mark = self._controls[name].mark(settings)
            strip.value = _limit_strip(*mark) if mark else ""

    def show_picture(self, image: bytes, kind: str) -> None:
        with self.picture.hold_sync():
            self.picture.format, self.picture.value = kind, image

    def show_description(self, text: str) -> None:
        self.description.value = escape(text)

    def show_error(self, error: BaseException | None) -> None:
        cause = f"{type(error).__name__}: {error}"
        self.error.value = "" if error is None else _alert("The picture is out of date.", cause)

    def show_progress(self, fraction: float | None) -> None:
        self.progress.value = round(fraction or 0.0, 2)
        self.progress.layout.visibility = "hidden" if fraction is None else "visible"

    def close(self) -> None:
        for widget in self._widgets:
            for part in (widget.layout, getattr(widget, "style", None), widget):
                if part is not None:
                    part.close()

    def _place(self, widget: Any, role: str, **layout: str) -> Any:
        with widget.layout.hold_sync():
            for key, value in layout.items():
                setattr(widget.layout, key, value)
        self._widgets.append(widget)
        return widget.add_class(f"siht-{role}")

    def _button(self, label: str, action: Callable[[], None]) -> Any:
        button = ipywidgets.Button(description=label)
        button.on_click(lambda _: action())
        return self._place(button, "button", width="auto")

    def _show(self, name: str, value: Any, move: bool) -> None:
        self._shown[name], self._following = value, True
        self.refusal.value = ""
        try:
            if move:
                self.inputs[name].value = self._controls[name].position(value)
            if name in self.readouts:
                self.readouts[name].value = written(value)
        finally:
            self._following = False

    def _moved(self, name: str, position: int) -> None:
        if not self._following:
            value = self._controls[name].options[position]
            self._on_move(name, value)
            self._show(name, value, move=False)

    def _typed(self, name: str, slider: Slider, text: str) -> None:
        if self._following:
            return
        try:
            value = slider.parse(text)
        except ValueError as error:
            self._show(name, self._shown[name], move=False)
            self.refusal.value = _alert("Nothing was changed.", str(error))
        else:
            self._on_move(name, value)
            self._show(name, value, move=True)

    def _requested(self, text: str, on_request: Callable[[Settings], None]) -> None:
        """`text` is a count and the settings, as in `3, {'step': 0.1}`."""
        try:
            on_request(ast.literal_eval(text)[1])
        except (TypeError, ValueError) as error:
            self.refusal.value = _alert("Nothing was changed.", str(error))

    def _cell(self, name: str, continuous: bool) -> Any:
        control = self._controls[name]
        values = escape(json.dumps([written(option) for option in control.options]))
        label = ipywidgets.HTML(
            f'<div style="line-height:28px" data-values="{values}">{escape(control.label)}</div>'
        )
        top = [self._place(label, "label", margin="0 8px", flex="1 1 auto")]
        below = []
        if isinstance(control, Slider):
            if continuous:
                widget = _QuietSlider(max=len(control.options) - 1, readout=False)
            else:
                widget = ipywidgets.SelectionSlider(
                    options=_named(control), continuous_update=False
                )
            readout = self.readouts[name] = ipywidgets.Text(continuous_update=False)
            readout.observe(lambda edit: self._typed(name, control, edit.new), "value")
            top.append(self._place(readout, "readout", width="76px", flex="none", margin="0 8px"))
            if control.limit is not None:
                self.limits[name] = self._place(ipywidgets.HTML(), "limit", margin="-8px 8px 0")
                below.append(self.limits[name])
        else:
            widget = ipywidgets.Dropdown(options=_named(control))
        widget.observe(lambda move: self._moved(name, move.new), "value")
        self.inputs[name] = self._place(widget, "input", width="auto", margin="0 2px")
        cell = ipywidgets.VBox([self._place(ipywidgets.HBox(top), "heading"), widget, *below])
        flex = "1 1 225px" if isinstance(control, Slider) else "0 1 180px"
        return self._place(cell, "control", flex=flex, max_width="430px", margin="0 10px 4px 0")


def _named(control: Control) -> list[tuple[str, int]]:
    return [(str(option), position) for position, option in enumerate(control.options)]


def _limit_strip(fraction: float, caption: str) -> str:
    """A bar under the part of the track that lies beyond the limit."""
    left = 100 * fraction
    side = f"right:{100 - left:.1f}%" if left > 50 else f"left:{left:.1f}%"
    return (
        f'<div style="position:relative;height:22px;color:{_ALERT};font-size:12px">'
        f'<div style="margin-left:{left:.1f}%;border-top:4px solid"></div>'
        f'<div style="position:absolute;top:0;left:{left:.1f}%;height:20px;border-left:2px solid">'
        f'</div><div style="position:absolute;top:4px;{side};padding:0 6px;line-height:16px;'
        f'white-space:nowrap;color:var(--jp-widgets-color)">{escape(caption)}</div></div>'
    )


def _alert(heading: str, text: str) -> str:
    return (
        f'<div role="alert" style="border-left:4px solid {_ALERT};padding:4px 8px;'
        f'line-height:1.4;white-space:pre-wrap"><b>{heading}</b> {escape(text)}</div>'
    )
