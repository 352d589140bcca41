"""A real `rt serve`, and a real browser."""

import json
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.processes import RT

MARKUP = "<img src=x onerror=alert(1)></script>$\\x$"
QUIET = (
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    *("--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
)
LAPTOP, PHONE = 1366, 390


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
def browsing(url, width=LAPTOP):
    """Yield the page. It must raise no error, ask for nothing from elsewhere, and fit the screen."""
    with chromium() as browser:
        page, troubles, asked = browser.new_page(viewport={"width": width, "height": 800}), [], []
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


def marked_up_network(folder):
    lines = ["from,to", f"farm,{MARKUP}", f"{MARKUP},depot", "depot,shop", "depot,kiosk"]
    (file := folder / "sites.csv").write_text("\n".join(lines))
    return file
