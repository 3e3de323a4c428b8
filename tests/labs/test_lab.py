import asyncio
from io import BytesIO
from types import ModuleType

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support.notebooks import WIDGET, executed, notebook_of
from support.toy_lab import WaveView, X, wave, wave_lab

from siht_edu import labs, plots
from siht_edu.labs import Slider
from siht_edu.labs.camera import Camera


def shown(lab):
    lab._ipython_display_()
    return lab.panels[-1]


def pixels(image):
    return np.asarray(Image.open(BytesIO(bytes(image))).convert("RGB")).astype(int)


def drawn_afresh(result, dpi=200, **limits):
    view = WaveView()
    view.draw(result)
    view.figure.set_dpi(200)
    view.figure.get_layout_engine().execute(view.figure)
    view.figure.set_layout_engine("none")
    view.axes[0].set(**limits)
    png = BytesIO()
    view.figure.savefig(png, dpi=dpi)
    return pixels(png.getvalue())


def test_repainting_what_moves_equals_drawing_everything():
    view = WaveView()
    camera = Camera(view)
    for height in (9, 2, 5):
        view.draw(height * np.sin(X))
        sharp, quick = camera.sharp(), camera.quick()
    assert np.mean(abs(pixels(sharp) - drawn_afresh(5 * np.sin(X))) > 60) < 1e-4
    assert abs(pixels(quick) - drawn_afresh(5 * np.sin(X), dpi=100)).mean() < 1
    view.axes[0].set_ylim(-6, 6)
    expected = drawn_afresh(5 * np.sin(X), ylim=(-6, 6))
    assert np.mean(abs(pixels(camera.sharp()) - expected) > 60) < 1e-4


def test_a_drag_never_repaints_the_whole_figure():
    lab = wave_lab()
    panel = shown(lab)
    panel.readouts["height"].value = "2"
    repaints = []
    lab.view.figure.canvas.mpl_connect("draw_event", repaints.append)
    for height in (3, 4, 5):
        panel.readouts["height"].value = str(height)
    assert not repaints


def test_fifty_moves_cost_two_computations_and_the_last_wins(monkeypatch):
    calls = []

    def counted(height, count, shape, seed):
        calls.append(height)
        return wave(height, count, shape, seed)

    async def drag():
        for position in range(-50, 0):
            panel.inputs["height"].value = panel.inputs["height"].max + 1 + position
        await asyncio.sleep(0.01)
        assert bytes(panel.picture.value).startswith(b"\xff\xd8")  # JPEG
        await asyncio.sleep(0.4)
        assert bytes(panel.picture.value).startswith(b"\x89PNG")

    monkeypatch.setattr("siht_edu.labs.lab.PAUSE", 60)  # however slow the machine
    panel = shown(lab := wave_lab(counted))
    asyncio.run(drag())
    assert calls == [0.7, lab.controls["height"].options[-50], 10]


def test_python_and_widgets_follow_each_other():
    lab = wave_lab()
    panel, twin = shown(lab), shown(lab)
    lab.set(height=2.5, shape="cos")
    assert (panel.readouts["height"].value, panel.inputs["shape"].label) == ("2.5", "cos")
    panel.readouts["count"].value = "7.0"
    panel.buttons["New seed"].click()
    assert lab.settings == {"height": 2.5, "count": 7, "shape": "cos", "seed": 1}
    np.testing.assert_array_equal(lab.result, 2.5 * np.cos(7 * X + 1))
    assert twin.readouts["count"].value == "7"
    assert "limit 0.143" in twin.limits["height"].value
    twin.buttons["Reset"].click()
    assert lab.settings == {"height": 0.7, "count": 3, "shape": "sin", "seed": 0}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hight": 1}, "'height', 'count'"),
        ({"count": 5, "height": 11}, "height .* at most 10"),
        ({"height": float("nan")}, "height"),
        ({"count": 2.5}, "count must be a whole number"),
        ({"shape": "tan"}, "'sin', 'cos'"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_refused_setting_changes_nothing(settings, message):
    lab = wave_lab()
    before = lab.settings
    with pytest.raises(ValueError, match=message):
        lab.set(**settings)
    assert lab.settings == before


def test_an_error_shows_as_text_and_no_stale_result_escapes(tmp_path):
    lab = wave_lab()
    panel = shown(lab)
    panel.readouts["count"].value = "13"
    assert "ValueError: &lt;b&gt;unlucky" in panel.error.value
    with pytest.raises(ValueError, match="unlucky"):
        lab.save(tmp_path / "stale.png")
    panel.readouts["count"].value = "14"
    assert panel.error.value == ""
    assert lab.result.max() > 0


def test_saves_the_current_figure(tmp_path):
    lab = wave_lab()
    shown(lab)
    for name, height in [("a", 1), ("b", 8)]:
        lab.set(height=height)
        lab.save(tmp_path / f"{name}.png")
    assert (tmp_path / "a.png").read_bytes() != (tmp_path / "b.png").read_bytes()
    lab.save(str(tmp_path / "a.pdf"))
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(ValueError, match=r"\.pdf"):
        lab.save(tmp_path / "a.docx")


def test_a_frame_is_the_figure_at_other_settings_and_leaves_the_lab_alone():
    lab = wave_lab()
    before = bytes(shown(lab).picture.value), lab.settings, lab.description
    frame = lab.frame(dpi=200, height=5, shape="cos")
    assert np.mean(abs(np.asarray(frame) - drawn_afresh(5 * np.cos(3 * X))) > 60) < 1e-4
    assert "peak 5.00" in frame.info["description"]
    assert (bytes(shown(lab).picture.value), lab.settings, lab.description) == before
    with pytest.raises(ValueError, match="at most 10"):
        lab.frame(height=11)


def test_a_heavy_lab_reports_progress_and_runs_on_release():
    seen = []

    def slow(height, count, shape, progress):
        for done in (1, 2):
            progress(done, 4)
            seen.extend((p.progress.value, p.progress.layout.visibility) for p in panels)
        return wave(height, count, shape, 0)

    panels = []
    panels.append(panel := shown(wave_lab(slow)))
    panel.readouts["height"].value = "2"
    assert seen == [(0.25, "visible"), (0.5, "visible")]
    assert panel.progress.layout.visibility == "hidden"
    assert not panel.inputs["height"].continuous_update
    assert list(panel.buttons) == ["Reset"]


@given(st.floats(1e-6, 1e3), st.floats(1.5, 1e6), st.floats(0, 1), st.booleans())
def test_a_slider_reaches_its_ends_and_its_start_on_an_even_scale(low, ratio, fraction, log):
    high = low * ratio
    value = min(high, low * ratio**fraction if log else low + fraction * (high - low))
    slider = Slider("γ", low, high, value, log=log)
    assert (slider.options[0], slider.options[-1]) == (low, high)
    if 0.01 < fraction < 0.99:
        assert slider.options[slider.position(value)] == value
    assert slider.fraction(value) == pytest.approx(fraction, abs=1e-9)


def test_a_slider_of_whole_numbers_reaches_each():
    assert Slider("b", 1, 12, 4).options == list(range(1, 13))
    assert set(Slider("b", 1, 12, 4, log=True).options) == set(range(1, 13))


@pytest.mark.parametrize(("typed", "value"), [("2e-1", 0.2), ("0,5", 0.5), (" 10 ", 10)])
def test_a_typed_value_is_read(typed, value):
    lab = wave_lab()
    readout = shown(lab).readouts["height"]
    readout.value = typed
    assert lab.settings["height"] == float(readout.value) == value


@pytest.mark.parametrize(
    ("name", "typed", "allowed"),
    [("height", typed, "0.01 to 10") for typed in ("-1", "500", "<i>much", "nan", "inf", "")]
    + [("count", typed, "1 to 500") for typed in ("6.7", "1,000", "0", "inf")],
)
def test_a_refused_value_leaves_the_setting_and_names_the_range(name, typed, allowed):
    lab = wave_lab()
    panel, before = shown(lab), lab.settings
    panel.readouts[name].value = typed
    assert lab.settings == before and float(panel.readouts[name].value) == before[name]
    assert allowed in panel.refusal.value and "<i>" not in panel.refusal.value
    panel.inputs[name].value += 50
    assert panel.refusal.value == ""


def test_the_ends_can_be_typed_as_they_are_named():
    slider = Slider("γ", 1 / 300, 2 / 3, 0.1)
    assert (slider.parse("0.003333"), slider.parse("0,6667")) == (1 / 300, 2 / 3)


@pytest.mark.parametrize("numbers", [(0.0, 1.0, 0.5), (2.0, 1.0, 1.5), (1.0, 2.0, 3.0)])
def test_an_impossible_slider_is_refused(numbers):
    with pytest.raises(ValueError, match="'step'"):
        Slider("step", *numbers, log=True)


def test_running_a_cell_again_piles_nothing_up(tmp_path):
    cell = "from support.toy_lab import wave_lab\nlab = wave_lab()\ndisplay(lab)"
    census = """[
        sum(isinstance(thing, kind) for thing in gc.collect() * [] + gc.get_objects())
        for kind in (ipywidgets.Widget, matplotlib.figure.Figure)
    ]"""
    with executed(notebook_of(["import gc, ipywidgets, matplotlib.figure"]), tmp_path) as kernel:
        widgets, still = kernel.run(cell, cellId="a")
        assert WIDGET in widgets.data and WIDGET not in still.data and "image/png" in still.data
        before = kernel[census]
        for sent in [{"cellId": "a"}, {"colab": {"cell_id": "a"}}, {"cellId": "a"}]:
            kernel.run("for at in range(50): lab.panels[0].inputs['height'].value = 49 - at")
            assert kernel["lab.settings['height']"] == 0.01
            assert len(kernel.run(cell, **sent)) == 2
        kernel.run("import asyncio; await asyncio.sleep(0.5)")
        assert kernel[census] == before
        kernel.run("display(lab)", cellId="b")
        assert kernel["len(lab.panels)"] == 2  # another cell closes nothing


def test_source_shows_the_python_behind_a_compiled_function():
    from numba import njit

    assert labs.source(njit(wave)).data.startswith("````python\ndef wave(height")
    with pytest.raises(ValueError, match="Python source"):
        labs.source(np.sin)


@pytest.mark.parametrize("package", [labs, plots])
def test_every_public_name_loads_and_no_module_hides_it(package):
    names = dir(package)
    assert {"race", "plot_timings"} & set(names)
    for name in 2 * names:  # the second time, its module has been imported
        assert not isinstance(getattr(package, name), ModuleType)
