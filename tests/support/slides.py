"""Present a notebook in Chromium at a projector's size, and look at each of its slides."""

import os
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from PIL import Image
from support.browser import PATIENCE
from support.servers import SIHT_EDU, free_port, running

SIZE = {"width": 1280, "height": 720}
INLINE = "module://matplotlib_inline.backend_inline"  # as in a notebook, whatever the tests set

_DRAWN = r"""() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const hasFormulas = all('#page p').some(p => /\$.+\$/.test(p.textContent));
    return window.themeLoaded && !all('script[type*="cell-output"]').length
        && all('.slot.lab .output').every(lab => lab.querySelector('.jupyter-widgets'))
        && all('.siht-lab').every(lab => lab.querySelector('img')?.naturalWidth)
        && (!hasFormulas || all('#page mjx-container').length > 0);
}"""

# Opens a slide with all its steps shown, and lists what is wrong with it.
_FAULTS = """async number => {
    const slide = document.querySelectorAll('.slide')[number - 1];
    const frame = () => new Promise(requestAnimationFrame);
    location.hash = number;
    while (slide.hidden) await frame();
    const steps = [...slide.querySelectorAll('.step')];
    if (slide.matches('.lab')) {  // a click would make the lab compute, so show the longest line
        steps.sort((a, b) => b.textContent.length - a.textContent.length);
        steps.forEach((step, k) => step.className = k ? 'step' : 'step latest');
    } else steps.forEach(() => document.getElementById('next').click());
    await document.fonts.ready;
    await frame();
    const body = slide.querySelector('.body'), edge = body.getBoundingClientRect();
    const formulas = [...slide.querySelectorAll('mjx-math')].map(m => m.getBoundingClientRect());
    const faults = {
        'is too tall': body.scrollHeight > body.clientHeight + 2,
        'is too wide': body.scrollWidth > body.clientWidth + 2
            || formulas.some(box => box.width > edge.width + 2),
        'has a formula that cannot be read': slide.querySelector('mjx-merror'),
        'shows an error': slide.matches('.error') || /model not found/.test(slide.innerText),
    };
    const headline = slide.querySelector('h1, h2')?.innerText.replace(/\\s+/g, ' ');
    return Object.keys(faults).filter(fault => faults[fault])
        .map(fault => `slide ${number} (${headline}) ${fault}`);
}"""


def presenting(notebook, folder):
    """Serve `notebook` with `siht-edu present`, and yield its address."""
    command = [*SIHT_EDU, "present", str(notebook), "--no-browser", "--port", free_port()]
    return running(command, folder, os.environ | {"MPLBACKEND": INLINE})


@contextmanager
def deck(browser, address):
    """A page that shows the slides at `address`, and can reach no other server."""
    with browser.new_context(viewport=SIZE) as context:
        page = context.new_page()
        page.set_default_timeout(1000 * PATIENCE)
        context.route(lambda url: "//localhost:" not in url, lambda route: route.abort())
        page.goto(address)
        wait_until_drawn(page)
        yield page
        page.goto("about:blank")  # leaving ends the kernel


def wait_until_drawn(page):
    page.wait_for_function(_DRAWN, polling=200)


def faults(page, pictures=None):
    """What is wrong with the slides. With a folder for `pictures`, saves them, 12 to a sheet."""
    found, shots = [], []
    for number in range(1, page.locator(".slide").count() + 1):
        found += page.evaluate(_FAULTS, number)
        if pictures:
            shots.append(Image.open(BytesIO(page.screenshot(type="jpeg", quality=90))))
    for start in range(0, len(shots), 12):
        sheet = Image.new("RGB", (3 * 648, 4 * 368), "grey")
        for place, shot in enumerate(shots[start : start + 12]):
            sheet.paste(shot.reduce(2), (4 + place % 3 * 648, 4 + place // 3 * 368))
        Path(pictures).mkdir(parents=True, exist_ok=True)
        sheet.save(Path(pictures) / f"sheet-{start // 12 + 1}.png")
    return found
