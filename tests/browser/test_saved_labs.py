"""A lab whose kernel is gone: after a restart, and on the next day's server."""

import nbformat
import pytest
from support.browser import jupyterlab, opened, run_all, screenshot
from support.notebooks import notebook_of

pytestmark = pytest.mark.browser


def shows_a_still(page):
    from playwright.sync_api import expect

    outputs = page.locator(".jp-OutputArea-child:visible")
    expect(outputs).to_contain_text(["Run All Cells"], timeout=30_000)
    expect(outputs).to_have_count(1, timeout=30_000)
    assert outputs.locator("img").evaluate("image => image.naturalWidth") > 800
    assert page.locator(".jupyter-widgets:visible").count() == 0


def is_live(page):
    from playwright.sync_api import expect

    expect(page.locator(".siht-picture")).to_be_visible(timeout=30_000)
    expect(page.locator(".siht-still")).to_be_hidden()


def test_a_lab_without_its_kernel_shows_its_figure_and_how_to_make_it_live(browser, tmp_path):
    notebook = notebook_of(["from support.toy_lab import wave_lab\nwave_lab()"])
    with jupyterlab(tmp_path) as server:
        nbformat.write(notebook, tmp_path / "course" / "toy.ipynb")
        with opened(browser, server, "toy.ipynb") as page:
            is_live(page)
            page.evaluate("() => jupyterapp.shell.currentWidget.context.save()")
            page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
            shows_a_still(page)
            screenshot(page, "toy-restarted")
    with jupyterlab(tmp_path) as server, opened(browser, server, "toy.ipynb", run=False) as page:
        page.get_by_text("model not found").wait_for(state="attached")
        shows_a_still(page)
        screenshot(page, "toy-reopened")
        run_all(page)
        is_live(page)
