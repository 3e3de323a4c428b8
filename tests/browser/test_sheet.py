"""A student works on a sheet in JupyterLab, and makes mistakes."""

import subprocess

import pytest
from support.browser import opened, screenshot
from support.servers import SIHT_EDU

pytestmark = pytest.mark.browser

HEAD = "def batch_variance(G, b):\n    N = len(G)\n    sigma2 = G.var(axis=0).sum()\n"
SPIN = "from numba import njit\n@njit\ndef spin(b):\n    while b: b = b % 5 + 1\n    return b\n"
ATTEMPTS = [
    ("crashed", f"{HEAD}    return sigma / b", "line 4: return sigma / b"),
    ("stopped", f"{SPIN}{HEAD}    return spin(b)", "out of time"),
    ("borrowed", "batch_variance = se.theory.batch_variance", "package's own"),
    ("wrong", f"{HEAD}    return sigma2 / b", "variance with replacement"),
    ("half", f"{HEAD}    return sigma2 / b * (N - b) / (N - 1)", "only one sample"),
    ("right", f"{HEAD}    return sigma2 / b * (N - b) / max(N - 1, 1)", "Right: 2 of 2"),
]


def cell(page, name):
    index = page.evaluate(
        "id => jupyterapp.shell.currentWidget.content.widgets.findIndex(c => c.model.id === id)",
        name,
    )
    return page.locator(".jp-Notebook .jp-Cell").nth(index)


def attempt(page, name, code, reply):
    cell(page, name).locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(code)
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")
    cell(page, f"{name}--check").locator(".jp-OutputArea").get_by_text(reply).wait_for()


def test_a_sheet_is_worked_saved_and_scored(browser, server, folder):
    with opened(browser, server, "exercises/variance.ipynb") as page:
        cell(page, "harmful-strata--check").get_by_text("Not attempted").wait_for()
        borrowed = "finite_population_factor = 2 * se.theory.batch_factor(5, 2)"
        attempt(page, "finite-population-factor", borrowed, "package's own")
        for label, code, reply in ATTEMPTS:
            attempt(page, "batch-variance", code, reply)
            cell(page, "batch-variance--task").evaluate("cell => cell.scrollIntoView()")
            screenshot(page, f"sheet-{label}")
        cell(page, "sheet--total").locator(".cm-content").click()
        page.keyboard.press("Control+Enter")
        cell(page, "sheet--total").get_by_text("Total: 2 of").scroll_into_view_if_needed()
        screenshot(page, "sheet-total")
        first, second = (cell(page, f"batch-variance--{hint}") for hint in ("hints", "hint-2"))
        first.locator("summary").dblclick()
        assert "Hint 2" not in first.inner_text()
        assert second.inner_text().strip().endswith("Hint 2")
        page.evaluate("() => jupyterapp.commands.execute('docmanager:save').then(() => {})")
    command = [*SIHT_EDU, "check", str(folder / "course" / "exercises" / "variance.ipynb")]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "total 2 /" in " ".join(report.split())


def test_a_check_says_at_once_that_its_helper_was_deleted(browser, server):
    with opened(browser, server, "exercises/sgd.ipynb") as page:
        cell(page, "epochs-spent--task").click()
        page.evaluate(
            "() => jupyterapp.commands.execute('notebook:insert-cell-below').then(() => {})"
        )
        helper = page.evaluate("jupyterapp.shell.currentWidget.content.activeCell.model.id")
        cell(page, helper).locator(".cm-content").click()
        page.keyboard.insert_text("steps = 3317")
        page.keyboard.press("Shift+Enter")
        attempt(page, "epochs-spent", "epochs_spent = steps * 21 / 729", "Right: 1 of 1")
        assert "NameError" not in cell(page, "epochs-spent--check").inner_text()

        cell(page, helper).locator(".cm-content").click()
        for key in ("Escape", "d", "d"):
            page.keyboard.press(key)
        attempt(page, "epochs-spent", "epochs_spent = 21 * steps / 729", "'steps' is not defined")
        screenshot(page, "sheet-once-saved")
        assert "Right: 1 of 1" in cell(page, "epochs-spent--check").inner_text()
