"""Answering in the book, in Chromium."""

import json
from functools import partial
from html import escape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import nbformat
import pytest
from bs4 import BeautifulSoup
from support.answers import slip_cells
from support.axe import serious_faults
from support.book import NOTEBOOKS, SHEET, address, reading
from support.notebooks import ROOT

from siht_edu import checks
from siht_edu.checks import listings

pytestmark = pytest.mark.browser


def test_model_answers_and_slips_get_the_same_result_as_in_python(browser, site):
    same, unable, different = 0, [], []
    with reading(browser, address(site, SHEET)) as (page, _):
        page.evaluate("Python.SECONDS = 300")
        page.evaluate(
            "scripts => { window.python = new Python(scripts) }", about(site, SHEET)["python"]
        )
        for name, notebook in checked_answers(site):
            task = checks.exercise(name)
            for source in [listings.solution(task), *slip_cells(task).values()]:
                request = {"name": name, "notebook": notebook, "sources": [source]}
                verdict = page.evaluate("request => python.check(request, () => {})", request)
                result = checks.check_source(task, source)
                marks = verdict.get("status"), verdict.get("score")
                if verdict.get("needsPackage"):
                    unable.append(name)
                elif (
                    marks == (result.status, result.score)
                    and escape(result.slip) in verdict["html"]
                ):
                    same += 1
                else:
                    different.append((result, verdict))
    print(f"{same} the same, {len(different)} different, {len(unable)} cannot run: {unable}")
    assert same and not different


def about(site, notebook):
    page = site / notebook.relative_to(ROOT).with_suffix(".html")
    return json.loads(BeautifulSoup(page.read_bytes(), "html.parser").find(id="about").string)


def checked_answers(site):
    for found in (about(site, notebook) for notebook in NOTEBOOKS):
        names = [answer["name"] for answer in found["answers"] if answer["points"] is not None]
        yield from ((name, json.dumps(found["notebook"])) for name in names)


def check(page, name, source):
    box = page.locator(f".answer[data-name='{name}']")
    box.get_by_role("textbox").fill(source)
    box.get_by_role("textbox").press("Shift+Enter")
    box.locator(".check[aria-disabled=false]").wait_for()
    return box


def test_a_sheet_is_worked_reloaded_and_handed_in(browser, site, tmp_path):
    number, formula, update = checks.exercises_in(checks.read_notebook(SHEET))[:3]
    with reading(browser, address(site, SHEET)) as (page, asked):
        assert not [url for url in asked if "_python" in url]
        printing = f"{listings.solution(number)}\nprint('<i>' * 2)"
        assert "<i><i>" in check(page, number.name, printing).get_by_role("status").inner_text()
        box = check(
            page, formula.name, f"from numba import njit\n@njit\n{listings.solution(formula)}"
        )
        assert box.locator(".needs-package").is_visible()

        page.evaluate("Python.SECONDS = 1")
        assert "Stopped" in check(page, formula.name, "while True: pass").inner_text()
        page.evaluate("Python.SECONDS = 300")
        box = check(page, update.name, listings.solution(update))
        assert box.get_attribute("data-status") == "right"
        assert not serious_faults(page)

        page.locator(f".answer[data-name='{formula.name}'] textarea").fill("typed = 'é'")
        page.locator(".answer.words textarea").first.fill("Because $x < y$.")
        page.reload()
        earned = number.points + update.points
        assert page.locator(".total").last.inner_text().startswith("2 of")
        assert f" {earned:g} of " in page.locator(".total").last.inner_text()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").last.click()
        assert download.value.suggested_filename == SHEET.name
        download.value.save_as(tmp_path / SHEET.name)

    nbformat.validate(nbformat.read(tmp_path / SHEET.name, as_version=4))
    handed_in = checks.read_notebook(tmp_path / SHEET.name)
    results = checks.check_notebook(handed_in, checks.exercises_in(handed_in))
    assert sum(result.score for result in results.values()) == earned
    assert checks.answer_cell(handed_in, formula) == "typed = 'é'"
    written = [
        checks.answer_to(handed_in, each).text for each in checks.sheet(SHEET.stem).questions
    ]
    assert written[0] == "Because $x < y$." and not any(written[1:])


def test_the_keyboard_indents_and_can_leave_an_answer(browser, site):
    with reading(browser, address(site, SHEET)) as (page, _):
        box = page.locator(".answer.checked").first
        box.get_by_role("textbox").fill("")
        page.keyboard.type("if x:\ny\n")
        page.keyboard.press("Tab")
        assert box.get_by_role("textbox").input_value() == "if x:\n    y\n        "
        page.keyboard.press("Escape")
        page.keyboard.press("Tab")
        assert page.locator(":focus").inner_text() == "Check"


def test_answers_are_checked_on_a_web_server_too(browser, site):
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}/{site.name}/exercises/{SHEET.stem}.html"
            with reading(browser, url) as (page, _):
                task = checks.exercises_in(checks.read_notebook(SHEET))[0]
                box = check(page, task.name, listings.solution(task))
                assert box.get_attribute("data-status") == "right"
        finally:
            server.shutdown()
