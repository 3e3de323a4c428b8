"""A lab with a keyboard and a screen reader."""

import nbformat
import pytest
from support.browser import opened, settled_picture
from support.notebooks import notebook_of

pytestmark = pytest.mark.browser

_LABS = {
    "light": "wave_lab()",
    "heavy": "wave_lab(lambda progress, seed, **settings: wave(**settings, seed=seed))",
}


@pytest.mark.parametrize("kind", _LABS)
def test_every_control_has_a_name_and_answers_to_keys(browser, server, folder, kind):
    from playwright.sync_api import expect

    cell = f"from support.toy_lab import wave, wave_lab\n{_LABS[kind]}"
    nbformat.write(notebook_of([cell]), folder / "course" / f"{kind}.ipynb")
    with opened(browser, server, f"{kind}.ipynb") as page:
        lab = page.locator(".siht-lab")

        def tab_to(role, name):
            page.keyboard.press("Tab")
            control = lab.get_by_role(role, name=name, exact=True)
            expect(control).to_be_focused()
            return control

        def shows(words):
            settled_picture(lab)
            expect(lab.get_by_role("img", name=words)).to_be_visible()

        shows("peak 0.70")
        lab.get_by_role("textbox", name="height <i>h</i>, as a number").focus()
        height = tab_to("slider", "height <i>h</i>")
        page.keyboard.press("End")
        shows("peak 9.95")
        expect(height).to_have_attribute("aria-valuetext", "10")

        box, count = tab_to("textbox", "count, as a number"), tab_to("slider", "count")
        for key, value in [("Left", "2"), ("Down", "1"), ("Right", "2"), ("Up", "3")]:
            page.keyboard.press(f"Arrow{key}")
            settled_picture(lab)
            expect(box).to_have_value(value)
            expect(count).to_have_attribute("aria-valuetext", value)

        tab_to("combobox", "shape")
        page.keyboard.press("ArrowDown")
        shows("wave goes from 10 to")
        tab_to("button", "Reset")
        page.keyboard.press("Enter")
        shows("peak 0.70")
        tab_to("button", "New seed")
        page.keyboard.press("Space")
        shows("wave goes from 0.59 to")
