"""Answering in the book, in Chromium."""

import json
import shutil
from html import escape

import nbformat
import pytest
from bs4 import BeautifulSoup
from support.answers import slip_cells
from support.axe import serious_faults
from support.book import NOTEBOOKS, SHEET, address, reading, served
from support.classes import edited
from support.notebooks import ROOT
from support.styles import HEAVY_STYLES, STYLES

from siht_edu import checks
from siht_edu.checks import listings
from siht_edu.cli import main

pytestmark = pytest.mark.browser

NUMBER, FORMULA, UPDATE = "svrg-epochs", "best-control-variate", "svrg-last-iterate"
PROOF = "common-hessian-proof"
PAGE = f"exercises/{SHEET.stem}.html"


def solution(name):
    return listings.solution(checks.exercise(name))


def small_course(root, folder):
    """Three exercises and a proof from the sheet under `root`, and a lesson of one line."""
    sheet = nbformat.read(root / SHEET.relative_to(ROOT), as_version=4)
    kept = ("sheet", NUMBER, FORMULA, UPDATE, PROOF)
    sheet.cells = [c for c in sheet.cells if c.id.split("--")[0] in kept and c.id != "sheet--total"]
    lesson = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# A lesson")])
    for name, notebook in [(f"exercises/{SHEET.name}", sheet), ("notebooks/00_one.ipynb", lesson)]:
        (folder / name).parent.mkdir(parents=True)
        nbformat.write(notebook, folder / name)
    return folder


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return small_course(ROOT, tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def book(course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    assert main(["export", str(folder), "--from", str(course), "--get-python"]) == 0
    return folder


def box(page, name):
    return page.locator(f".answer[data-name='{name}']")


def text(page, name):
    return box(page, name).get_by_role("textbox")


def texts(page):
    return [each.input_value() for each in page.locator(".answer textarea").all()]


def statuses(page):
    return [box(page, name).get_attribute("data-status") for name in (NUMBER, FORMULA, UPDATE)]


def total(page):
    return page.locator(".total").last.inner_text()


def press_check(page, name, source):
    page.evaluate("Python.SECONDS = 300")
    text(page, name).fill(source)
    text(page, name).press("Shift+Enter")


def check(page, name, source):
    press_check(page, name, source)
    return checked(page, name)


def checked(page, name):
    box(page, name).locator(".check[aria-disabled=false]").wait_for()
    page.locator(".total:not([aria-busy=true])").last.wait_for()
    return box(page, name)


def download(page, path):
    with page.expect_download() as saving:
        page.get_by_role("button", name="Download").last.click()
    assert saving.value.suggested_filename == SHEET.name
    saving.value.save_as(path)
    nbformat.validate(nbformat.read(path, as_version=4))
    return checks.read_notebook(path)


def load(page, content, replace=None):
    """Load a file, and return what the page says. It may ask only if `replace` is given."""
    asked = []

    def reply(dialog):
        asked.append(dialog.message)
        dialog.accept() if replace else dialog.dismiss()

    page.on("dialog", reply)
    page.locator("#loaded").evaluate("place => place.replaceChildren()")
    with page.expect_file_chooser() as choosing:
        page.get_by_role("button", name="Load answers").click()
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    choosing.value.set_files({"name": "<b>.ipynb", "mimeType": "text/plain", "buffer": content})
    page.locator("#loaded p").first.wait_for()
    page.remove_listener("dialog", reply)
    assert len(asked) == (replace is not None)
    return page.locator("#loaded").inner_text()


def start_again(page, name):
    page.once("dialog", lambda dialog: dialog.accept())
    box(page, name).get_by_role("button", name="Start again").click()


def about(site, notebook):
    page = site / notebook.relative_to(ROOT).with_suffix(".html")
    return json.loads(BeautifulSoup(page.read_bytes(), "html.parser").find(id="about").string)


@pytest.fixture(scope="module")
def verdict_in_page(browser, site):
    """A function that marks one answer of any notebook, with the page's Python."""
    with reading(browser, address(site, SHEET)) as (page, _):
        page.evaluate("Python.SECONDS = 300")
        scripts = about(site, SHEET)["python"]
        page.evaluate("scripts => { window.python = new Python(scripts) }", scripts)

        def verdict(notebook, name):
            request = [json.dumps(notebook), [name]]
            return page.evaluate("request => python.check(...request)", request)["verdicts"][name]

        yield verdict


def test_model_answers_slips_and_stubs_get_the_same_result_as_in_python(verdict_in_page, site):
    same, different = 0, []
    for found in (about(site, notebook) for notebook in NOTEBOOKS):
        for answer in (each for each in found["answers"] if each["points"] is not None):
            task = checks.exercise(answer["name"])
            untouched = f"{listings.stub(task)}\n# a remark"
            for source in [listings.solution(task), untouched, *slip_cells(task).values()]:
                verdict = verdict_in_page(edited(found["notebook"], {task.name: source}), task.name)
                result = checks.check_source(task, source)
                is_same = (verdict["status"], verdict["score"]) == (result.status, result.score)
                if is_same and escape(result.slip) in verdict["html"]:
                    same += 1
                else:
                    different.append((result, verdict))
    print(f"{same} the same, {len(different)} different")
    assert same and not different


def test_every_style_gets_the_verdict_that_it_gets_elsewhere(verdict_in_page):
    styles = STYLES | {"parallel": HEAVY_STYLES["parallel"]}
    found = {
        name: verdict_in_page(style.notebook(), style.task.name)["status"]
        for name, style in styles.items()
    }
    assert found == {name: style.saved or style.live for name, style in styles.items()}


def test_the_total_is_that_of_the_notebook_that_is_handed_in(browser, book, tmp_path):
    leaning = solution(UPDATE).replace("):\n", "):\n    helper()\n", 1)
    with reading(browser, (book / PAGE).as_uri()) as (page, asked):
        assert not [url for url in asked if "_python" in url]
        assert "<i><i>" in check(page, NUMBER, f"{solution(NUMBER)}\nprint('<i>' * 2)").inner_text()
        assert not box(page, FORMULA).get_by_role("status").inner_text()
        check(page, FORMULA, f"def helper(): pass\n{solution(FORMULA)}")
        assert "<i>" not in check(page, UPDATE, leaning).inner_text()
        assert total(page) == "3 of 3 right, 5 of 5 points"

        text(page, PROOF).fill("Because $x < y$, é.")
        assert total(page) == "3 of 3 right, 5 of 5 points"
        text(page, FORMULA).fill(solution(FORMULA))
        page.reload()
        assert "last check" in total(page)
        check(page, FORMULA, solution(FORMULA))
        assert statuses(page) == ["right", "right", "crashed"]
        page.reload()
        assert total(page) == "2 of 3 right, 3 of 5 points"
        assert not serious_faults(page)
        handed_in = download(page, tmp_path / SHEET.name)

    results = checks.check_notebook(handed_in, checks.exercises_in(handed_in))
    assert [result.score for result in results.values()] == [1, 2, 0]
    proof = checks.sheet(SHEET.stem).questions[0]
    assert checks.answer_to(handed_in, proof).text == "Because $x < y$, é."


def test_an_endless_loop_or_a_crash_costs_only_its_own_answer(browser, book):
    with reading(browser, (book / PAGE).as_uri()) as (page, _):
        page.clock.install()
        text(page, NUMBER).fill("import os\nos._exit(1)")
        endless = "import js\n    js.console.log('looping')\n    while True: pass"
        text(page, FORMULA).fill(f"def best_control_variate(G, A):\n    {endless}")
        with page.expect_console_message(lambda message: message.text == "looping"):
            press_check(page, UPDATE, solution(UPDATE))
        assert statuses(page) == ["", "", "right"]
        page.clock.fast_forward("10:00")
        checked(page, UPDATE)
        assert statuses(page) == ["stopped", "stopped", "right"]


@pytest.fixture(scope="module")
def ipad(browser, book):
    """One served page for several tests, since Python takes seconds to start."""
    with served(book) as host, reading(browser, f"{host}/{PAGE}") as (page, _):
        page.evaluate(
            """() => {
                Object.defineProperty(navigator, "maxTouchPoints", { value: 5 });
                navigator.storage.persist = async () => (window.wasAskedToLast = true);
            }"""
        )
        yield page


def test_an_njit_answer_is_checked_and_the_reader_is_warned(ipad):
    compiled = check(ipad, UPDATE, f"from numba import njit\n@njit\n{solution(UPDATE)}")
    assert compiled.get_attribute("data-status") == "right"
    assert compiled.locator(".uses-numba").is_visible()
    assert ipad.locator(".uses-numba:visible").count() == 1


@pytest.mark.parametrize("lacking", ["import scipy", "se.LeastSquares"])
def test_a_missing_package_is_named_as_the_cause(ipad, lacking):
    assert check(ipad, NUMBER, f"{lacking}\nsvrg_epochs = 1").locator(".needs-package").is_visible()
    assert ipad.locator(".needs-package:visible").count() == 1


def test_python_can_tell_an_ipad_from_a_mac(ipad):
    said = check(ipad, NUMBER, "import js\nprint('points:', js.navigator.maxTouchPoints)")
    assert "points: 5" in said.get_by_role("status").inner_text()


def test_the_browser_is_asked_to_keep_answers(ipad):
    text(ipad, PROOF).fill("Because.")
    assert ipad.evaluate("window.wasAskedToLast")


def test_the_keyboard_indents_and_can_leave_an_answer(browser, book):
    with reading(browser, (book / PAGE).as_uri()) as (page, _):
        text(page, NUMBER).fill("")
        page.keyboard.type("if x:\ny\n")
        page.keyboard.press("Tab")
        assert text(page, NUMBER).input_value() == "if x:\n    y\n        "
        page.keyboard.press("Escape")
        page.keyboard.press("Tab")
        assert page.locator(":focus").inner_text() == "Check"


def test_two_books_on_one_disk_keep_their_own_answers(browser, book, tmp_path):
    first, second = book / PAGE, shutil.copytree(book, tmp_path / "100% été") / PAGE
    with reading(browser, first.as_uri()) as (page, _):
        blank = texts(page)
        text(page, NUMBER).fill("first")
        page.goto(second.as_uri())
        assert texts(page) == blank
        text(page, NUMBER).fill("second")
        start_again(page, NUMBER)
        page.goto(first.as_uri())
        assert text(page, NUMBER).input_value() == "first"


def test_answers_from_the_last_release_are_kept(browser, course, book, release_0_2, tmp_path):
    old_course, top = small_course(release_0_2.root, tmp_path / "course"), tmp_path / "host"
    release_0_2.siht_edu("export", top / "2026", "--from", old_course, "--get-python")
    shutil.copytree(top / "2026", top / "still-old")
    shutil.copytree(book, top / "2027")
    with served(top) as host, reading(browser, f"{host}/2027/{PAGE}") as (page, _):
        blank = texts(page)
        page.goto(f"{host}/2026/{PAGE}")
        check(page, NUMBER, solution(NUMBER))
        text(page, FORMULA).fill("unfinished = 'é'")
        text(page, PROOF).fill("Because $x < y$.")
        typed, old_download = texts(page), download(page, tmp_path / SHEET.name)

        assert main(["export", str(top / "2026"), "--from", str(course)]) == 0
        page.goto(f"{host}/2026/index.html")
        assert "1/3" in page.locator(".done").first.inner_text()
        page.goto(f"{host}/2026/{PAGE}")
        assert texts(page) == typed and statuses(page)[0] == "right"
        start_again(page, FORMULA)
        page.reload()
        assert texts(page) == [typed[0], blank[1], *typed[2:]]
        page.goto(f"{host}/still-old/{PAGE}")
        assert texts(page) == typed

        page.goto(f"{host}/2027/{PAGE}")
        assert texts(page) == blank
        load(page, old_download)
        assert texts(page) == typed


def as_editors_save(notebook):
    """The notebook from JupyterLab, from Colab, and from an editor that keeps only the text."""
    lab = json.loads(nbformat.writes(nbformat.from_dict(notebook)))
    bare = [{**cell, "id": None, "metadata": {}} for cell in lab["cells"]]
    colab = [
        {**new, "metadata": {"id": old["id"]}} for new, old in zip(bare, lab["cells"], strict=True)
    ]
    return [lab, {"cells": colab}, {"cells": bare}]


def test_a_notebook_is_loaded_and_nothing_is_lost_in_silence(browser, book, tmp_path):
    with reading(browser, (book / PAGE).as_uri()) as (page, _):
        text(page, FORMULA).fill("one = 1\ntwo = 'é'")
        text(page, PROOF).fill("Because\n$x < y$.")
        saved, notebook = texts(page), download(page, tmp_path / SHEET.name)
        for edition in as_editors_save(notebook):
            start_again(page, FORMULA)
            start_again(page, PROOF)
            load(page, edition)
            assert texts(page) == saved and not page.locator("#loaded pre").count()

        start_again(page, PROOF)
        text(page, NUMBER).fill("only here")
        text(page, FORMULA).fill("newer")
        load(page, notebook, replace=False)
        assert texts(page) == ["only here", "newer", *saved[2:]]
        notebook["cells"].insert(3, nbformat.v4.new_code_cell("helper = '<i>'"))
        assert "helper = '<i>'" in load(page, notebook, replace=True)
        assert not serious_faults(page)

        other = (ROOT / "exercises/sgd.ipynb").read_bytes()
        for wrong in (b"\x89PNG", b"null", {"cells": [None]}, other):
            assert "<b>.ipynb is not" in load(page, wrong)
        page.reload()
        assert texts(page) == ["only here", *saved[1:]]
