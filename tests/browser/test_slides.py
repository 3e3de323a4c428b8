"""`siht-edu present`, as a lecturer drives it."""

import re
import time
from urllib.parse import urljoin

import nbformat
import pytest
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as text
from PIL import Image
from support.axe import serious_faults
from support.browser import PATIENCE, drag
from support.slides import deck, faults, presenting, wait_until_drawn

from siht_edu.course import lessons

pytestmark = pytest.mark.browser

LAB = """import siht_edu as se

class Words(se.plots.View):
    def draw(self, result):
        self.axes[0].set_title(result)
    def describe(self):
        return self.axes[0].get_title()

def compute(a, b, seed):
    return f"{a} {b} {seed}"

se.labs.Lab(compute, Words, a=se.labs.Slider("a", 0, 100, 50), b=se.labs.Choice("b", ["x", "y"]))"""
TRY = """**Try this.**

1. **Lower it.** <!-- set a=7, seed=2 --> It falls.
2. **Choose y.** <!-- set b="y" -->
3. **Go too far.** <!-- set a=101 -->"""
PICTURES = ["a b.webp", "c.jpeg", "d.BMP"]
CELLS = [
    code("raise SystemExit", metadata={"tags": ["colab"]}),
    text("# A talk\n\nProse on $x^2$, and [another talk](other.ipynb)."),
    text("## 1. Live\n\n<!-- slide: A lab -->"),
    code(LAB),
    text(f"{TRY}\n\n<!-- slide: Code -->"),
    code("def step(x, g):\n    return x - 0.1 * g  # downhill", metadata={"tags": ["slide-code"]}),
    text(
        "> **Predict.** Is it (a) $1$ or (b) $2$?\n\n"
        "<details><summary>Answer</summary>\n\n(b).\n\n</details>"
    ),
    code("from matplotlib import pyplot\n\npyplot.plot([1, 2]);"),
    text("<!-- slide: Long\n" + "- line\n" * 30 + "-->\n\nProse."),
    text("<!-- slide: Wide -->\n\n$$" + "x + " * 80 + "x$$"),
    code("1 / 0"),
    text("<!-- slide: End -->\n\n" + " ".join(f"![Grey](<{name}>)" for name in PICTURES)),
]


def expect(locator):
    from playwright.sync_api import Expect

    patient = Expect()
    patient.set_options(timeout=1000 * PATIENCE)
    return patient(locator)


@pytest.fixture(scope="module")
def talk(folder):
    for name in PICTURES:
        Image.new("RGB", (30, 20), "grey").save(folder / name)
    nbformat.write(nbformat.v4.new_notebook(cells=CELLS), folder / "talk.ipynb")
    nbformat.write(nbformat.v4.new_notebook(cells=[text("# Other")]), folder / "other.ipynb")
    with presenting(folder / "talk.ipynb", folder) as address:
        yield address


@pytest.fixture(scope="module")
def opened(browser, talk):
    with deck(browser, talk) as page:
        yield page


@pytest.fixture
def page(opened):
    """The talk, at its lab."""
    opened.evaluate("() => { location.hash = 2 }")
    expect(opened.locator(".slide.lab")).to_be_visible()
    return opened


def number(page):
    return int(page.inner_text("#count").split("/")[0])


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return number(page)


def test_a_lab_fills_its_slide_and_is_live_and_the_arrows_then_move_on(page):
    picture = page.locator(".siht-picture")
    assert picture.bounding_box()["width"] > 1200 and picture.bounding_box()["height"] > 400
    before = picture.get_attribute("src")
    drag(page, page.locator(".widget-slider").first, -0.2)
    expect(picture).not_to_have_attribute("src", before)
    expect(page.locator(".slide.lab").get_by_text("Lower it.")).to_be_hidden()
    assert press(page, "ArrowRight") == 2
    expect(page.locator(".slide.lab").get_by_text("Lower it.")).to_be_visible()
    assert press(page, *["ArrowRight"] * 3) == 3
    assert press(page, *["ArrowLeft"] * 5) == 1


def test_each_click_sets_the_lab_to_its_own_settings_forwards_and_backwards(page):
    picture = page.locator(".siht-picture")
    for key, settings in [("Down", "7 x 2"), ("Down", "50 y 0"), ("Up", "7 x 2"), ("Up", "50 x 0")]:
        press(page, f"Page{key}")
        expect(picture).to_have_attribute("alt", settings)
        expect(page.locator(".siht-readout input")).to_have_value(settings.split()[0])
        drag(page, page.locator(".widget-slider"), 1.2)
        expect(picture).to_have_attribute("alt", re.compile("^100 "))
    press(page, *["PageDown"] * 3)
    expect(page.locator(".siht-refusal")).to_contain_text("101")


def test_a_picture_of_any_format_is_shown_but_no_other_file_is_served(page, talk):
    widths = page.locator("#deck img[alt=Grey]").evaluate_all("all => all.map(i => i.naturalWidth)")
    assert widths == [30] * len(PICTURES)
    assert page.request.get(urljoin(talk, "/voila/files/server.log")).status == 403


def test_a_slider_reached_by_tab_takes_the_arrows_but_not_the_clicker(page):
    page.keyboard.press("Escape")
    assert press(page, "Tab", "Tab") == 2
    handle = page.locator("[role=slider]").first
    expect(handle).to_be_focused()
    position = float(handle.get_attribute("aria-valuenow"))
    assert press(page, "ArrowRight") == 2
    moved = float(handle.get_attribute("aria-valuenow"))
    assert moved > position
    assert press(page, "PageUp") == 1
    assert float(handle.get_attribute("aria-valuenow")) == moved


def test_the_scrolling_page_has_the_prose_and_the_same_lab(page):
    page.keyboard.press("p")
    expect(page.locator("#page .siht-picture")).to_be_visible()
    expect(page.locator("#page p:has-text('Prose on') mjx-container")).to_be_visible()
    assert "import siht_edu" not in page.inner_text("body")
    with page.context.expect_page() as other:
        page.get_by_role("link", name="another talk").click(modifiers=["ControlOrMeta"])
    wait_until_drawn(other.value)
    assert other.value.get_by_role("heading").all_inner_texts() == ["Other"]
    other.value.goto("about:blank")
    other.value.close()
    page.get_by_role("button", name="Slides").click()
    expect(page.locator("#deck .siht-picture")).to_be_attached()


def test_the_notes_follow_the_slides(page):
    with page.expect_popup() as popup:
        page.keyboard.press("n")
    expect(popup.value.get_by_text("It falls.")).to_be_in_viewport()
    press(page, "End")
    expect(popup.value.get_by_role("heading", name="A talk")).not_to_be_in_viewport()
    press(page, "Home")
    expect(popup.value.get_by_role("heading", name="A talk")).to_be_in_viewport()
    popup.value.close()


def test_overflows_and_errors_are_found_and_a_long_slide_can_be_read(page):
    assert faults(page) == [
        "slide 7 (Long) is too tall",
        "slide 8 (Wide) is too wide",
        "slide 9 (This cell failed) shows an error",
    ]
    page.evaluate("() => { location.hash = 7 }")
    expect(page.get_by_role("heading", name="Long")).to_be_visible()
    assert press(page, "PageDown") == 7
    while number(page) == 7:
        last_line = page.locator(".slide:visible li").last.bounding_box()
        press(page, "PageDown")
    assert last_line["y"] < 680


def test_no_slide_nor_the_page_has_a_serious_fault_of_access(page):
    kinds = page.locator(".slide").evaluate_all("all => all.map(slide => slide.className)")
    for slide in {kind: number for number, kind in enumerate(kinds, start=1)}.values():
        page.evaluate("slide => { location.hash = slide }", slide)
        expect(page.locator(".slide").nth(slide - 1)).to_be_visible()
        assert serious_faults(page) == {}, slide
    page.keyboard.press("p")
    assert serious_faults(page) == {}


def test_reloading_ends_the_kernel_and_keeps_the_slide_and_its_settings(page, folder):
    config = page.locator("#jupyter-config-data").text_content()
    kernel = re.search(r'"kernelId": "(.*?)"', config)[1]
    press(page, "PageDown", "PageDown")
    page.reload()
    wait_until_drawn(page)
    assert number(page) == 2
    expect(page.locator(".siht-picture")).to_have_attribute("alt", "50 y 0")
    deadline = time.monotonic() + 60  # an abandoned kernel would be ended only after 120 s
    while f"Kernel shutdown: {kernel}" not in (log := (folder / "server.log").read_text()):
        assert time.monotonic() < deadline, log
        time.sleep(0.2)
    assert not re.search(r"403 (POST|DELETE)|Culling '", log)


def test_the_slides_need_the_token(browser, talk):
    with browser.new_page() as page:
        page.goto(talk.partition("?")[0])
        assert "/login" in page.url


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SIHT_EDU_COURSE", raising=False)
        with presenting("0", tmp_path_factory.mktemp("course")) as address:
            yield address


@pytest.mark.parametrize("lesson", [path.stem for path in lessons() if path.stem[0].isdigit()])
def test_no_slide_of_a_lesson_overflows(browser, course, lesson):
    with deck(browser, course.replace(lessons()[0].stem, lesson)) as page:
        assert faults(page) == []
