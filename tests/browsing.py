"""Driving the console's pages in chromium."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from consoles import PASSWORD

PHONE = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark", "has_touch": True}
DESK = {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"}

expect.set_options(timeout=30_000)


def inspect(page):
    page.wait_for_load_state()
    options = {"resultTypes": ["violations"], "preload": False}
    violations = Axe().run(page, options=options).response["violations"]
    assert [(x["id"], x["nodes"][0]["html"]) for x in violations if x["impact"] != "minor"] == [], (
        page.url
    )
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def press(page, name, confirm=False):
    page.get_by_role("button", name=re.compile(f"^{name}")).first.click()
    if confirm:
        page.locator("dialog .primary").click()


def go(page, name):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    inspect(page)


def sees(page, text):
    expect(page.locator("main")).to_contain_text(text)


def sign_in_as_first_owner(page):
    """Fill in the page that the first link opens, with the keyboard alone."""
    page.keyboard.type("Olga")
    page.keyboard.press("Tab")
    page.keyboard.type(f"{PASSWORD}\n")
