"""Drive Debian's Firefox and WebKitGTK, which is Safari's engine, with Selenium.

They need the packages firefox-esr, webkit2gtk-driver and xvfb. Debian has no geckodriver, so it is
fetched once from conda-forge unless it is on the PATH.
"""

import asyncio
import os
import shutil
import subprocess
from contextlib import contextmanager

from support.browser import PATIENCE

from siht_edu.course.export import cache_folder


@contextmanager
def firefox():
    from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService

    options = FirefoxOptions()
    options.binary_location = _program("firefox-esr", "firefox")
    options.add_argument("--headless")
    with Firefox(options, FirefoxService(_geckodriver())) as driver:
        yield _prepared(driver)


@contextmanager
def webkit():
    from selenium.webdriver import WebKitGTK, WebKitGTKService

    with _screen() as display:
        environment = os.environ | {"DISPLAY": display, "GDK_BACKEND": "x11"}
        service = WebKitGTKService(_program("WebKitWebDriver"), env=environment)
        with WebKitGTK(service=service) as driver:
            yield _prepared(driver)


def until(driver, expression):
    """Wait for a JavaScript expression to be true in the page, and return its value."""
    from selenium.webdriver.support.wait import WebDriverWait

    wait = WebDriverWait(driver, PATIENCE, poll_frequency=0.1)
    return wait.until(lambda _: driver.execute_script(f"return {expression}"), expression)


def _prepared(driver):
    driver.set_window_size(1280, 900)
    driver.set_script_timeout(PATIENCE)
    return driver


@contextmanager
def _screen():
    """The name of an unseen display. WebKitGTK cannot run without one."""
    command = [_program("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def _program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"{names[0]} is missing. Install firefox-esr, webkit2gtk-driver and xvfb."
    return path


def _geckodriver():
    folder = cache_folder() / "geckodriver"
    if not (
        found := shutil.which("geckodriver") or shutil.which("geckodriver", path=folder / "bin")
    ):
        asyncio.run(_from_conda_forge("geckodriver", folder))
    return found or str(folder / "bin/geckodriver")


async def _from_conda_forge(name, folder):
    import rattler

    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], [name], virtual_packages=system)
    await rattler.install(packages, folder, show_progress=False)
