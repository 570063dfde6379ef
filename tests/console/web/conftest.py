import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def open_page():
    """Fails the test on an error in a script, or on anything that the content policy stops."""
    errors = []

    def opened(options):
        page = browser.new_context(timezone_id="Europe/Berlin", **options).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "console", lambda note: "Content Security" in note.text and errors.append(note.text)
        )
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield opened
    assert errors == []
