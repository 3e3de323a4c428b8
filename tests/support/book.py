"""The book in Chromium, opened from disk with no network.

The tests export one lesson and one sheet. To try every page instead, export the course with
--get-python and give its folder in SIHT_EDU_BOOK.
"""

import os
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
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

# MathJax leaves the source of what it did not recognise, and marks what it could not parse.
RAW_FORMULAS = r"""() => {
    const page = document.querySelector('article').cloneNode(true);
    const errors = [...page.querySelectorAll('.noError, .MathJax_Error, [mathcolor=red]')]
        .map(e => e.textContent);
    page.querySelectorAll('[hidden], script, pre, code, textarea, .MathJax')
        .forEach(e => e.remove());
    return errors.concat(page.textContent.match(/.{0,30}(\$|\\[a-z]{2}).{0,30}/g) ?? []);
}"""
TYPESET = "() => new Promise(done => MathJax.Hub.Queue(() => done()))"


def address(site, notebook):
    return (site / notebook.relative_to(ROOT).with_suffix(".html")).as_uri()


class _NeverCached(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "no-store")  # a test may export again within a second
        super().end_headers()


@contextmanager
def served(site):
    """The address of the site on a web server, below the server's root."""
    handler = partial(_NeverCached, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        finally:
            server.shutdown()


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
            page.evaluate(TYPESET)
        yield page, asked
        assert not errors
        assert {urlsplit(url).netloc for url in asked} <= {"", urlsplit(address).netloc}
    finally:
        context.close()
