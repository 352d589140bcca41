"""A real `rt serve`, and a real browser."""

import json
import shutil
import subprocess
from contextlib import contextmanager, nullcontext

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.processes import RT

MARKUP = "<img src=x onerror=alert(1)></script>$\\x$"
QUIET = (
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    *("--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
)
LAPTOP, PHONE = 1366, 390
expect.set_options(timeout=60_000)


@contextmanager
def serving(*arguments):
    """Yield its address."""
    with subprocess.Popen([*RT, "serve", *map(str, arguments), "--port=0", "--json"], stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=program, args=QUIET) as browser:
        yield browser


@contextmanager
def browsing(url, width=LAPTOP, browser=None):
    """Yield the page. It must raise no error, ask for nothing from elsewhere, and fit the screen."""
    with (
        nullcontext(browser) if browser else chromium() as browser,
        browser.new_page(viewport={"width": width, "height": 800}, has_touch=width == PHONE) as page,
    ):
        troubles, asked = [], []
        page.set_default_timeout(300_000)  # a game may have to be compiled
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: asked.append(request.url))
        page.on("websocket", lambda socket: asked.append(socket.url.replace("ws", "http", 1)))
        page.goto(url)
        yield page
        assert troubles == []
        assert [each for each in asked if not each.startswith((url, "data:"))] == []
        assert page.locator('img[src="x"]').count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def press(page, target):
    """Click, and wait for the server's answer."""
    (page.locator(target) if isinstance(target, str) else target).click()
    page.wait_for_selector("body:not([aria-busy])")


def is_in_view(locator):
    """Whether its middle is in the window, with nothing over it."""
    return locator.evaluate("""(element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def marked_up_network(folder):
    lines = ["from,to", f"farm,{MARKUP}", f"{MARKUP},depot", "depot,shop", "depot,kiosk"]
    (file := folder / "sites.csv").write_text("\n".join(lines))
    return file
