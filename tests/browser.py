"""An installed Chromium, which can reach nothing but the loopback address."""

import shutil
from contextlib import contextmanager

import pytest

PHONE = {"width": 360, "height": 700}
_FLAGS = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the extra `browser`")
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium")
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=program, args=_FLAGS) as browser,
    ):
        yield browser


@contextmanager
def watched_page(browser, viewport=PHONE):
    """It fails afterwards if a script failed, opened a dialog, or asked another host for anything."""
    faults = []
    with browser.new_context(viewport=viewport) as context:
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda asked: asked.url.startswith(("http://127.0.0.1", "file:")) or faults.append(asked.url)
        )
        yield page
    assert faults == []
