"""The book's labs, in Chromium."""

import json

import pytest
from support.book import LESSON, LESSONS, SCREENS, address, reading

from siht_edu.course.book.shots import named_settings
from siht_edu.course.contents import read_notebook

pytestmark = pytest.mark.browser


def picture(lab):
    return lab.locator("img").evaluate("image => image.decode().then(() => image.src)")


def move_every_control(lab):
    lab.scroll_into_view_if_needed()
    first, pictures = picture(lab), set()
    for control in lab.locator("[type=range], select").all():
        values = set()
        for key in ("Home", "End"):
            control.press(key)
            values.add(control.input_value())
            pictures.add(picture(lab))
        assert len(values) == 2, control.get_attribute("id")
        lab.get_by_role("button", name="Reset").click()
        assert picture(lab) == first
    assert pictures - {first}


def reach(lab, film, frame):
    """Set the controls one after another, as a reader of the text would."""
    lab.get_by_role("button", name="Reset").click()
    stops = zip(film["controls"], frame["at"], film["frames"][0]["at"], strict=True)
    for k, (control, at, start) in enumerate(stops):
        box = lab.locator(f"[data-control='{k}']")
        if at != start and control["kind"] == "slider":
            box.get_by_role("textbox").fill(control["texts"][at])
            box.get_by_role("textbox").press("Enter")
        elif at != start and control["kind"] == "choice":
            box.get_by_role("combobox").select_option(index=at)
        elif at != start:
            for _ in range(at - start):
                lab.get_by_role("button", name="New seed").click()
    return picture(lab)


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("notebook", LESSONS, ids=lambda path: path.stem)
def test_labs_respond_and_reach_the_named_settings(browser, site, notebook, screen):
    with reading(browser, address(site, notebook), screen) as (page, _):
        for lab in page.locator(".lab").all():
            move_every_control(lab)
        texts = [cell.source for cell in read_notebook(notebook).cells if cell.cell_type != "code"]
        buttons = page.locator("button.show").all()
        assert len(buttons) == sum(len(named_settings(text)) for text in texts)
        for button in buttons:
            lab = page.locator(f"#{button.get_attribute('data-lab')}")
            film = json.loads(lab.locator("script").text_content())
            frame = film["frames"][int(button.get_attribute("data-frame"))]
            button.click()
            assert picture(lab).endswith(frame["picture"][2:])
            assert reach(lab, film, frame).endswith(frame["picture"][2:])


def test_a_slider_follows_the_mouse_and_says_what_it_cannot_show(browser, site):
    with reading(browser, address(site, LESSON)) as (page, _):
        lab = page.locator(".lab").first
        slider, typed = lab.get_by_role("slider").first, lab.get_by_role("textbox").first
        slider.hover()
        track, values = slider.bounding_box(), []
        page.mouse.down()
        for tenth in range(11):
            page.mouse.move(track["x"] + tenth / 10 * track["width"], track["y"] + 10)
            values.append(float(typed.input_value()))
        page.mouse.up()
        assert values == sorted(values) and len(set(values)) >= 5

        for text, remark in [("1e9", "takes a number from"), ("0,0123", "nearest frame")]:
            typed.fill(text)
            typed.press("Enter")
            assert remark in lab.get_by_role("status").inner_text()
