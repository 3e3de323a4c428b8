"""A lab in a frame whose height follows its content, which is how Colab shows each output."""

import nbformat
import pytest
from support.browser import opened, screenshot, settled_picture
from support.notebooks import notebook_of

pytestmark = pytest.mark.browser

TALL_LAB = """
from support.toy_lab import wave_lab
lab = wave_lab()
lab.view.figure.set_figheight(7)
lab"""

_COPY_INTO_FRAME = """async lab => {
    const frame = document.body.appendChild(document.createElement('iframe'));
    frame.style = 'position: fixed; top: 0; width: 1100px; z-index: 999; background: white';
    const inside = frame.contentDocument;
    const styles = [...document.querySelectorAll('head style')].map(style => style.outerHTML);
    inside.write(`<!doctype html>${styles.join('')}<main>${lab.outerHTML}</main>`);
    inside.close();
    await inside.querySelector('.siht-picture').decode();
    for (let round = 0; round < 20; round++)
        frame.style.height = `${inside.querySelector('main').offsetHeight}px`;
}"""


def test_a_lab_is_whole_in_such_a_frame_and_fits_the_window_in_jupyterlab(browser, server, folder):
    nbformat.write(notebook_of([TALL_LAB]), folder / "course" / "tall.ipynb")
    with opened(browser, server, "tall.ipynb") as page:
        page.set_viewport_size({"width": 1280, "height": 720})
        lab = page.locator(".siht-lab")
        settled_picture(lab)
        room = page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
        assert lab.bounding_box()["height"] <= room
        assert lab.evaluate("lab => lab.scrollHeight <= lab.clientHeight")

        lab.evaluate(_COPY_INTO_FRAME)
        picture = page.frame_locator("body > iframe").locator(".siht-picture")
        screenshot(page, "output-frame")
        shape = picture.evaluate("image => image.naturalHeight / image.naturalWidth")
        box = picture.bounding_box()
        assert box["height"] == pytest.approx(shape * box["width"], abs=2) and box["height"] > room
