"""Selecting many people, in chromium."""

import csv

import pytest
from playwright.sync_api import expect

from browsing import DESK, PHONE, go, inspect, press, sees, sign_in_as_first_owner

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]


@pytest.mark.parametrize("size", [PHONE, DESK], ids=["phone", "desk"])
def test_selecting_a_few_and_then_all(console, open_page, size):
    for number in range(52):
        console.add(f"Person {number:02}")
    page = open_page(size)
    page.goto(console.link())
    sign_in_as_first_owner(page)
    go(page, "People")
    expect(page.get_by_role("button", name="Revoke")).to_be_hidden()

    page.get_by_label("Select Person 00").check()
    page.get_by_role("link", name="Next").click()
    page.get_by_label("Select Person 51").check()
    sees(page, "2 selected")
    inspect(page)
    press(page, "Revoke")
    sees(page, "Person 00, Person 51")
    inspect(page)
    press(page, "Revoke them")
    sees(page, "Revoked 2 people")

    page.get_by_label("Select all 52").check()
    sees(page, "52 selected")
    page.get_by_label("Select Person 01").uncheck()
    page.get_by_role("link", name="Next").click()
    sees(page, "51 selected")
    page.get_by_label("Select Person 50").uncheck()
    sees(page, "50 selected")
    press(page, "Invite")
    press(page, "Make the links")
    sees(page, "Made 48 links")
    inspect(page)
    expect(page.locator(".slip .qr")).to_have_count(48)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as a file").click()
    with download.value.path().open(newline="") as file:
        assert len(list(csv.DictReader(file))) == 48
