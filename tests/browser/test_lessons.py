"""The course in JupyterLab in Chromium: lesson 00 with the mouse, and every notebook's formulas.

With SIHT_EDU_SCREENSHOTS set to a folder, every lesson is driven and photographed.
"""

import nbformat
import pytest
from support.browser import SCREENSHOTS, drag, opened, screenshot, settled_picture
from support.notebooks import LESSONS, NOTEBOOKS, ROOT, notebook_of

pytestmark = pytest.mark.browser

# Text that is left when formulas and code are taken out of the prose, and what MathJax refused.
_UNRENDERED = r"""() => [...document.querySelectorAll('.jp-RenderedMarkdown')].flatMap(cell => {
    const refused = [...cell.querySelectorAll('mjx-merror, mjx-mtext[style*="red"]')]
        .map(error => error.closest('mjx-container').textContent || error.outerHTML);
    const prose = cell.cloneNode(true);
    prose.querySelectorAll('mjx-container, code, pre').forEach(part => part.remove());
    return [...refused, ...prose.textContent.match(/.{0,30}(\$|\\[a-zA-Z]{2}|@@\d).{0,30}/g) ?? []];
})"""


@pytest.mark.parametrize(
    "path", LESSONS if SCREENSHOTS else LESSONS[:1], ids=lambda path: path.stem
)
def test_lesson(browser, server, path):
    with opened(browser, server, f"notebooks/{path.name}") as page:
        page.wait_for_selector("mjx-container", state="attached")
        labs = page.locator(".siht-lab").all()
        assert labs, "every lesson has a live figure"
        page.set_viewport_size({"width": 1280, "height": 720})
        room = page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
        for number, lab in enumerate(labs):
            assert lab.bounding_box()["height"] <= room, f"lab {number} is taller than the window"
            try_every_control(page, lab, f"{path.stem}-lab{number}")
        complaints = page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
        assert complaints.all_inner_texts() == []
        photograph_page(page, path.stem)


def test_every_formula_is_typeset(browser, server, folder):
    """All the text is in one notebook, after three faults that the search must find."""
    faults = [r"$\nosuchmacro x$", r"$x^1^2$", r"open $\gamma"]
    texts = [r"$\gamma^2$ and `$HOME`", *faults]
    for path in [*NOTEBOOKS, *sorted(ROOT.glob("exercises/*.ipynb"))]:
        cells = nbformat.read(path, as_version=4).cells
        texts.append("\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown"))
    notebook = notebook_of([])
    notebook.cells = [*map(nbformat.v4.new_markdown_cell, texts)]
    nbformat.write(notebook, folder / "course" / "formulas.ipynb")
    with opened(browser, server, "formulas.ipynb", run=False) as page:
        page.wait_for_function(
            """count => [...document.querySelectorAll('.jp-Notebook .jp-RenderedMarkdown')]
                .filter(cell => cell.querySelector('mjx-container')).length === count""",
            arg=len(texts) - 1,
            polling=500,
        )
        unrendered = page.evaluate(_UNRENDERED)
        assert len(unrendered) == len(faults), unrendered


def try_every_control(page, lab, name):
    def look(suffix):
        picture = settled_picture(lab)
        screenshot(lab, f"{name}{suffix}")
        assert lab.locator(".siht-error").inner_text().strip() == "", name + suffix
        return picture

    def readouts():
        return [box.input_value() for box in lab.locator(".siht-readout input").all()]

    look("")
    start = readouts()
    for number, slider in enumerate(lab.locator(".widget-slider").all()):
        drag(page, slider, -0.2)
        low = look(f"-slider{number}-low")
        drag(page, slider, 1.2)
        assert look(f"-slider{number}-high") != low, f"slider {number} of {name} does nothing"
    for number, menu in enumerate(lab.locator("select").all()):
        for option in range(1, menu.locator("option").count()):
            menu.select_option(index=option)
            look(f"-menu{number}-{option}")
    lab.get_by_role("button", name="Reset").click()
    look("-reset")
    assert readouts() == start


def photograph_page(page, name):
    if not SCREENSHOTS:
        return
    page.evaluate("document.querySelectorAll('.jp-Notebook details').forEach(d => d.open = true)")
    scroller = page.locator(".jp-WindowedPanel-outer")
    for number, top in enumerate(range(0, scroller.evaluate("e => e.scrollHeight"), 740)):
        scroller.evaluate("(e, top) => { e.scrollTop = top }", top)
        screenshot(page, f"{name}-page{number:02d}")
