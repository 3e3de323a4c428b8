"""The book in Firefox and in WebKit, which is Safari's engine."""

import pytest
from support import engines
from support.book import LESSON, NOTEBOOKS, RAW_FORMULAS, SHEET, TYPESET, WHOLE, address, served
from support.engines import until

from siht_edu import checks
from siht_edu.checks import listings

pytestmark = pytest.mark.browser

# The source of each formula that the reader could see, if it is not drawn.
UNDRAWN = """return [...document.querySelectorAll('article script[type^="math/tex"]')]
    .filter(source => !source.closest('[hidden], details:not([open])'))
    .filter(source => !document.getElementById(`${source.id}-Frame`)?.offsetWidth)
    .map(source => source.text)"""


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def driver(request):
    with getattr(engines, request.param)() as driver:
        yield driver


def find(within, selector):
    return within.find_element("css selector", selector)


def assert_typeset(driver):
    driver.execute_script(f"return ({TYPESET})()")
    assert not driver.execute_script(f"return ({RAW_FORMULAS})()")
    assert not driver.execute_script(UNDRAWN)


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_page_is_typeset_and_its_sliders_move(driver, site, notebook):
    driver.get(address(site, notebook))
    assert_typeset(driver)
    driver.execute_script(
        """document.querySelectorAll('details').forEach(fold => fold.open = true);
        return new Promise(done => requestAnimationFrame(() => setTimeout(done)))"""
    )
    assert_typeset(driver)

    for lab in driver.find_elements("css selector", ".lab:has([type=range])"):
        slider, before = find(lab, "[type=range]"), find(lab, "img").get_attribute("src")
        left, right = "\ue012", "\ue014"  # WebDriver's arrow keys
        slider.send_keys(right if slider.get_property("value") == "0" else left)
        image = f"document.querySelector('#{lab.get_attribute('id')} img')"
        driver.execute_script(f"{image}.scrollIntoView()")
        until(driver, f"{image}.complete")
        assert find(lab, "img").get_attribute("src") != before
        assert find(lab, "img").get_property("naturalWidth")


def test_a_search_from_the_index_leads_to_a_typeset_lesson(driver, site):
    driver.get((site / "index.html").as_uri())
    find(driver, ".sidebar-search").send_keys("gamma schedules\ue007")  # ends with Enter
    until(driver, "document.querySelector('.search-summary')?.textContent")
    assert_typeset(driver)
    result = find(driver, f"ul.search li:has(a[href*='{LESSON.stem}'])")
    assert "schedule" in find(result, "p").text.lower()
    find(result, "a").click()
    until(driver, "!location.pathname.endsWith('search.html') && document.readyState == 'complete'")
    assert_typeset(driver)
    assert "SGD" in find(driver, "h1").text


@pytest.mark.parametrize("place", ["disk", "server"] if WHOLE else ["server"])
def test_an_answer_is_checked_and_survives_a_reload(driver, site, place):
    task = checks.exercises_in(checks.read_notebook(SHEET))[0]
    box = f".answer[data-name='{task.name}']"
    with served(site) as on_server:
        driver.get(
            f"{on_server if place == 'server' else site.as_uri()}/exercises/{SHEET.stem}.html"
        )
        assert_typeset(driver)
        driver.execute_script("window.eval('Python.SECONDS = 300')")  # in the page's own scope
        text = find(driver, f"{box} textarea")
        driver.execute_script("arguments[0].value = arguments[1]", text, listings.solution(task))
        text.send_keys(" ")
        typed = text.get_property("value")
        find(driver, f"{box} .check").click()
        until(driver, f'document.querySelector("{box} .check[aria-disabled=false]")')
        assert find(driver, box).get_attribute("data-status") == "right", find(driver, box).text

        driver.refresh()
        assert find(driver, f"{box} textarea").get_property("value") == typed
        assert find(driver, box).get_attribute("data-status") == "right"
