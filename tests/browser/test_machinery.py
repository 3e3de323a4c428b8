"""What only a browser can show of a lab: its layout, and how it behaves in a drag."""

import nbformat
import pytest
from support.browser import drag, opened, run_all, screenshot, settled_picture
from support.notebooks import notebook_of

pytestmark = pytest.mark.browser

_WATCH_HEIGHT = """lab => {
    window.heights = new Set();
    new ResizeObserver(() => heights.add(lab.offsetHeight)).observe(lab);
}"""


def ask(page, expression):
    return page.evaluate(
        """async expression => {
            const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
            const request = {code: '', silent: true, user_expressions: {answer: expression}};
            const reply = await kernel.requestExecute(request).done;
            return reply.content.user_expressions.answer.data['text/plain'];
        }""",
        expression,
    )


@pytest.mark.parametrize(("theme", "density"), [("light", 1), ("dark", 2)])
def test_a_lab_is_steady_and_follows_the_reader(browser, server, folder, theme, density):
    cell = "from support.toy_lab import wave_lab\nlab = wave_lab()\nlab"
    nbformat.write(notebook_of([cell]), folder / "course" / "toy.ipynb")
    screen = {"color_scheme": theme, "device_scale_factor": density}
    with opened(browser, server, "toy.ipynb", **screen) as page:
        lab = page.locator(".siht-lab")
        start = settled_picture(lab)
        assert ask(page, "lab.settings['height'], lab.settings['count']") == "(0.7, 3)"
        assert lab.get_by_text("height <i>h</i>").is_visible()
        assert lab.evaluate("lab => lab.parentElement.scrollWidth <= lab.parentElement.clientWidth")
        screenshot(page, f"toy-{theme}")

        lab.evaluate(_WATCH_HEIGHT)
        height = lab.locator(".widget-slider").first
        drag(page, height, 1.1, steps=50)
        assert settled_picture(lab) != start
        assert ask(page, "lab.settings['height']") == "10.0"
        assert page.evaluate("heights.size") == 1

        ask(page, "lab.set(height=1 / 3, count=3)")
        settled_picture(lab)
        assert ask(page, "lab.settings['height'] == 1 / 3") == "True"
        handle = height.locator(".noUi-handle").bounding_box()
        mark = lab.locator(".siht-limit div[style*=border-left]").bounding_box()
        assert handle["x"] + handle["width"] / 2 == pytest.approx(mark["x"], abs=4)

        lab.get_by_role("button", name="Reset").click()
        assert settled_picture(lab) == start
        readout = lab.locator(".siht-readout input").last
        readout.fill("13")
        readout.press("Enter")
        assert "ValueError: <b>unlucky</b>" in lab.get_by_role("alert").inner_text()
        screenshot(lab, f"toy-{theme}-error")

        ask(page, "globals().update(old=lab)")
        run_all(page)
        assert page.locator(".jp-OutputArea img:visible").count() == 1
        assert ask(page, "len(old.panels), len(lab.panels)") == "(0, 1)"


def test_a_heavy_lab_shows_the_value_while_held_and_runs_on_release(browser, server, folder):
    cell = """
import time
from support.toy_lab import wave, wave_lab

def slow(height, count, shape, progress):
    for done in range(10):
        progress(done, 10)
        time.sleep(0.2)
    return wave(height, count, shape, 0)

lab = wave_lab(slow)
lab"""
    nbformat.write(notebook_of([cell]), folder / "course" / "heavy.ipynb")
    with opened(browser, server, "heavy.ipynb") as page:
        lab = page.locator(".siht-lab")
        start = settled_picture(lab)
        lab.locator(".noUi-handle").first.hover()
        page.mouse.down()
        page.mouse.move(1200, 300, steps=5)
        assert lab.locator(".widget-readout:visible").all_inner_texts() == ["10.0"]
        assert ask(page, "lab.settings['height']") == "0.7"
        screenshot(lab, "toy-held")
        page.mouse.up()
        lab.locator(".siht-progress").wait_for()
        assert settled_picture(lab) != start
        assert lab.locator(".siht-progress").is_hidden()
