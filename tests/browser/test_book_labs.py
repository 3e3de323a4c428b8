"""The book's labs, in Chromium."""

import json
import re

import pytest
from support.book import LESSON, LESSONS, SCREENS, address, reading

from siht_edu.checks import exercise, listings
from siht_edu.course.book.shots import named_settings
from siht_edu.course.contents import read_notebook

pytestmark = pytest.mark.browser


def picture(lab):
    return lab.locator("img").evaluate("image => image.decode().then(() => image.currentSrc)")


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


def controls(lab):
    """What each control reads."""
    return [each.input_value() for each in lab.locator("[type=text], select").all()]


def type_in(box, text):
    box.fill(text)
    box.press("Enter")


def follow(lab, film, before, after):
    """Go from one frame's setting to another's as a reader would, one control at a time."""
    for k, control in enumerate(film["controls"]):
        if before["at"][k] == (at := after["at"][k]):
            continue
        box, expected = lab.locator(f"[data-control='{k}']"), controls(lab)
        if control["kind"] == "seed":
            for _ in control["texts"]:
                if not shows(lab, after):
                    lab.get_by_role("button", name="New seed").click()
        elif control["kind"] == "slider":
            type_in(box.get_by_role("textbox"), control["texts"][at])
        else:
            box.get_by_role("combobox").select_option(index=at)
        others = [j for j in range(len(expected)) if j != k]
        assert [controls(lab)[j] for j in others] == [expected[j] for j in others]
        assert lab.locator("img").is_visible()


def shows(lab, frame):
    names = tuple(frame[kind][2:] for kind in ("picture", "narrow") if kind in frame)
    return lab.locator("img").is_visible() and picture(lab).endswith(names)


def drag(page, slider, read):
    """What `read` gives while the mouse takes a slider from one end to the other."""
    slider.hover()
    track, readings = slider.bounding_box(), []
    page.mouse.move(track["x"] + 1, track["y"] + 10)
    page.mouse.down()
    for part in range(21):
        page.mouse.move(track["x"] + part / 20 * track["width"], track["y"] + 10)
        readings.append(read())
    page.mouse.up()
    return readings


def open_solutions(page):
    for summary in page.locator("summary", has_text="Solution").all():
        summary.click()


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("notebook", LESSONS, ids=lambda path: path.stem)
def test_labs_respond_and_each_try_this_follows_from_the_last(browser, site, notebook, screen):
    with reading(browser, address(site, notebook), screen) as (page, _):
        open_solutions(page)
        texts = [cell.source for cell in read_notebook(notebook).cells if cell.cell_type != "code"]
        assert page.locator("button.show").count() == sum(map(len, map(named_settings, texts)))
        for lab in page.locator(".lab").all():
            move_every_control(lab)
            film = json.loads(lab.locator("script").text_content())
            start = before = film["frames"][0]
            for button in page.locator(f"button.show[data-lab={lab.get_attribute('id')}]").all():
                after = film["frames"][int(button.get_attribute("data-frame"))]
                follow(lab, film, before, after)
                assert shows(lab, after)
                lab.get_by_role("button", name="Reset").click()
                follow(lab, film, start, after)
                assert shows(lab, after)
                lab.get_by_role("button", name="Reset").click()
                button.click()
                assert shows(lab, after)
                before = after


def test_a_drag_moves_one_way_and_moves_nothing_else(browser, site):
    with reading(browser, address(site, LESSON)) as (page, _):
        lab = page.locator(".lab").first
        for noise in ("1", "0", "0.123"):  # the start, a named value, and one without frames
            type_in(lab.get_by_role("textbox").last, noise)
            others = controls(lab)[1:]
            readings = drag(page, lab.get_by_role("slider").first, lambda: controls(lab))
            steps = [float(step) for step, *_ in readings]
            assert steps == sorted(steps) and len(set(steps)) >= 3
            assert all(rest == others for _, *rest in readings)
        lab.get_by_role("button", name="New seed").click()
        assert controls(lab) == readings[-1]


def test_a_setting_without_a_frame_stays_and_gets_words_in_place_of_a_picture(browser, site):
    with reading(browser, address(site, LESSON)) as (page, _):
        lab = page.locator(".lab").first
        typed, start = lab.get_by_role("textbox").first, controls(lab)
        type_in(typed, "0,01234")
        assert controls(lab) == ["0.01234", *start[1:]]
        assert not lab.locator("img").is_visible()
        type_in(typed, re.findall(r"\d\.\d+", lab.get_by_role("status").inner_text())[0])
        assert lab.locator("img").is_visible()

        before = controls(lab)
        type_in(typed, "many")
        assert controls(lab) == before and "many" in lab.get_by_role("status").inner_text()


def test_a_turns_figure_waits_for_the_solution_or_a_right_answer(browser, site):
    with reading(browser, address(site, LESSON)) as (page, _):
        first, second = (page.locator(f"img[alt*='your {x}']") for x in ("schedule", "average"))
        assert first.count() == second.count() == 1  # the model answer's curves are in them
        page.locator("summary", has_text="Hint 1").first.click()
        assert not first.is_visible()
        page.locator("summary", has_text="Solution").first.click()
        first.wait_for()
        assert not second.is_visible()

        answer = page.locator(".answer[data-name=update-average]")
        answer.locator("textarea").fill(listings.solution(exercise("update-average")))
        answer.get_by_role("button", name="Check").click()
        second.wait_for()


@pytest.mark.parametrize("notebook", LESSONS, ids=lambda path: path.stem)
def test_a_phone_shows_each_figure_whole_and_large_enough_to_read(browser, site, notebook):
    with reading(browser, address(site, notebook), "phone") as (page, _):
        open_solutions(page)
        for image in page.locator("figure img").all():
            image.scroll_into_view_if_needed()
            image.evaluate("image => image.decode()")
            box = image.bounding_box()
            assert box["x"] >= 0 and box["x"] + box["width"] <= 390
            source = image.locator("xpath=preceding-sibling::source")
            drawn_for = (source if source.count() else image).get_attribute("width")  # 100 an inch
            assert box["width"] / int(drawn_for) >= 0.8  # so type of 10 points has 11 pixels
