import os
import shutil
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.stack.harness import Stack


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    started = Stack(tmp_path_factory.mktemp("stack"))
    try:
        yield started.start()
    finally:
        started.stop(signal.SIGINT)  # Ctrl-C


@pytest.fixture(scope="module")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        pytest.skip(
            "The browser tests were skipped, because Chromium was not found. Install it (apt-get install chromium, "
            "or brew install chromium), or set CHROMIUM to its path."
        )
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A page on which any script error or blocked resource fails the test."""
    context, faults = browser.new_context(viewport={"width": 1440, "height": 900}), []
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    yield page
    context.close()
    assert faults == []
