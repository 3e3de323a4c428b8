"""The book in Chromium, opened from disk with no network.

The tests export one lesson and one sheet. To try every page instead, export the course with
--get-python and give its folder in SIHT_EDU_BOOK.
"""

import os
from contextlib import contextmanager
from urllib.parse import urlsplit

from support.browser import PATIENCE
from support.notebooks import ROOT

from siht_edu.course import lessons, sheets

WHOLE = os.environ.get("SIHT_EDU_BOOK")
LESSON, SHEET = ROOT / "notebooks/02_sgd.ipynb", ROOT / "exercises/svrg.ipynb"
NOTEBOOKS = lessons(ROOT) + sheets(ROOT) if WHOLE else [LESSON, SHEET]
LESSONS = [path for path in NOTEBOOKS if path.parent.name == "notebooks"]
SCREENS = {
    "laptop": {"viewport": {"width": 1280, "height": 720}},
    "phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "color_scheme": "dark"},
}


def address(site, notebook):
    return (site / notebook.relative_to(ROOT).with_suffix(".html")).as_uri()


@contextmanager
def reading(browser, address, screen="laptop", formulas=False):
    """A page without errors, and the list of what it has asked for."""
    context = browser.new_context(offline=address.startswith("file:"), **SCREENS[screen])
    try:
        page, asked, errors = context.new_page(), [], []
        page.set_default_timeout(1000 * PATIENCE)
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        if not formulas:  # they take seconds
            page.route("**/MathJax.js*", lambda route: route.abort())
        page.goto(address)
        if formulas:
            page.evaluate("() => new Promise(done => MathJax.Hub.Queue(() => done()))")
        yield page, asked
        assert not errors
        assert {urlsplit(url).netloc for url in asked} <= {"", urlsplit(address).netloc}
    finally:
        context.close()
