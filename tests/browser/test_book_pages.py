"""The book's pages and its search, in Chromium."""

from itertools import product
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from support.axe import serious_faults
from support.book import (
    LESSON,
    NOTEBOOKS,
    RAW_FORMULAS,
    SCREENS,
    SHEET,
    TYPESET,
    WHOLE,
    address,
    reading,
    served,
)
from support.browser import screenshot

from siht_edu.cli import main

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(
    ("notebook", "screen"),
    [*product(NOTEBOOKS, SCREENS)] if WHOLE else [(LESSON, "phone"), (SHEET, "laptop")],
    ids=lambda value: getattr(value, "stem", value),
)
def test_a_page_is_light_readable_and_accessible(browser, site, notebook, screen):
    with reading(browser, address(site, notebook), screen, formulas=True) as (page, asked):
        files = {Path(url2pathname(urlsplit(url).path)) for url in asked if url.startswith("file:")}
        assert sum(path.stat().st_size for path in files) < 2e6
        assert not page.evaluate(RAW_FORMULAS)
        assert "The lesson goes on without your code" not in page.inner_text("article")
        screenshot(page, f"book-{notebook.stem}-{screen}")

        page.eval_on_selector_all("details", "folds => folds.forEach(fold => fold.open = true)")
        page.evaluate("() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        page.evaluate(TYPESET)
        width = SCREENS[screen]["viewport"]["width"]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not serious_faults(page)
        for image in page.locator(".picture img").all():
            assert len(image.get_attribute("alt").split()) > 5


TEXT = r"""
# Matrices

$\newcommand{\ones}{\mathbf{1}}$ An opening that says nothing.

## How large is $A$ here?

$$\operatorname{trace} A = \frac{\beta}{2}$$

The **trace** adds the diagonal of $\beta\ones$, and `<i>` stays text.

<style>h1 { --trace: kept }</style>

| Word | Meaning |
|---|---|
| Schedules | Steps that fall |

```python
unrelated = 1
shuffle(rows)
```
"""


@pytest.fixture(scope="module")
def small_site(tmp_path_factory):
    course = tmp_path_factory.mktemp("searched")
    (course / "notebooks").mkdir()
    nbformat.write(new_notebook(cells=[new_markdown_cell(TEXT)]), course / "notebooks/00 é.ipynb")
    assert main(["export", str(course / "site"), "--from", str(course)]) == 0
    return course / "site"


@pytest.fixture(params=["disk", "server"])
def searching(request, browser, small_site):
    with served(small_site) as on_server:
        top = on_server if request.param == "server" else small_site.as_uri()
        with reading(browser, f"{top}/search.html", formulas=True) as (page, _):
            yield page


def search(page, query):
    """The results, once they are typeset."""
    page.get_by_placeholder("Search").fill(query)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.locator(".search-summary:not(:empty)").wait_for()
    page.evaluate(TYPESET)
    return page.locator("ul.search > li")


def test_a_page_opened_from_a_result_is_whole(searching):
    page = searching
    for word, marks in {"trace": ["trace"], "beta": [], "frac": []}.items():
        search(page, word).get_by_role("link").click()
        page.wait_for_url("**/notebooks/*")
        page.evaluate(TYPESET)
        assert not page.evaluate(RAW_FORMULAS)
        assert page.locator("article .MathJax").count() == 4
        assert page.locator("article mark").all_inner_texts() == marks
        assert "How large" in page.locator(":target h2").inner_text()
        style = "title => getComputedStyle(title).getPropertyValue('--trace')"
        assert page.locator("h1").evaluate(style) == "kept"


def test_results_quote_what_the_author_wrote(searching):
    page = searching
    for query, (start, end) in {
        "trace": ("The trace adds the diagonal of", ", and <i> stays text."),
        "schedule": ("Schedules", "Steps that fall"),
        "shuffle": ("shuffle(rows)", "shuffle(rows)"),
        "how large is": ("The trace", "stays text."),
    }.items():
        quoted = search(page, query).locator("p").first.inner_text()
        assert quoted.startswith(start) and quoted.endswith(end)
        assert not page.evaluate(RAW_FORMULAS)
    assert not serious_faults(page)
    # Every page has a button with this word, but only the opening page speaks of it.
    assert search(page, "download").locator("a[href*=notebooks]").count() == 0
