"""The book's pages and its search, in Chromium."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from support.axe import serious_faults
from support.book import LESSON, NOTEBOOKS, SCREENS, address, reading
from support.browser import screenshot

pytestmark = pytest.mark.browser

# MathJax leaves the source of what it did not recognise, and marks what it could not parse.
RAW_FORMULAS = r"""() => {
    const page = document.querySelector('article').cloneNode(true);
    const errors = [...page.querySelectorAll('.noError, .MathJax_Error, [mathcolor=red]')]
        .map(e => e.textContent);
    page.querySelectorAll('script, pre, code, textarea, .MathJax').forEach(e => e.remove());
    return errors.concat(page.textContent.match(/.{0,30}(\$|\\[a-z]{2}).{0,30}/g) ?? []);
}"""


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_page_is_light_readable_and_accessible(browser, site, notebook, screen):
    with reading(browser, address(site, notebook), screen, formulas=True) as (page, asked):
        files = {Path(url2pathname(urlsplit(url).path)) for url in asked if url.startswith("file:")}
        assert sum(path.stat().st_size for path in files) < 2e6
        assert not page.evaluate(RAW_FORMULAS)
        assert "The lesson goes on without your code" not in page.inner_text("article")
        screenshot(page, f"book-{notebook.stem}-{screen}")

        page.eval_on_selector_all("details", "folds => folds.forEach(fold => fold.open = true)")
        page.evaluate("() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        width = SCREENS[screen]["viewport"]["width"]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not serious_faults(page)
        for image in page.locator(".picture img").all():
            assert image.bounding_box()["width"] >= 0.74 * int(image.get_attribute("width"))
            assert len(image.get_attribute("alt").split()) > 5


def test_search_finds_a_lesson_from_disk(browser, site):
    with reading(browser, (site / "index.html").as_uri()) as (page, _):
        assert not serious_faults(page)
        page.get_by_placeholder("Search").fill("schedules")
        page.keyboard.press("Enter")
        page.locator(f"ul.search a[href*='{LESSON.stem}']").first.click()
        assert "SGD" in page.locator("h1").inner_text()
