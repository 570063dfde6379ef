"""Giving a card and finding its holder, in chromium."""

import pytest

from browsing import DESK, PHONE, inspect, press, sees, sign_in_as_first_owner

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]


@pytest.mark.parametrize("size", [PHONE, DESK], ids=["phone", "desk"])
def test_a_number_with_two_meanings(console, open_page, size):
    noor = console.add("Noor")
    page = open_page(size)
    page.goto(console.link())
    sign_in_as_first_owner(page)
    page.get_by_role("navigation", name="Main").wait_for()
    page.goto(f"{console.url}/people/{noor}")
    page.get_by_text("Type one in").click()
    page.get_by_label("A card's number").fill("12:34:56:78")
    page.get_by_label("A label").fill("Blue fob")
    press(page, "Add the card")
    sees(page, "The card is not added yet")
    inspect(page)
    page.get_by_label("Hexadecimal 12345678").check()
    press(page, "Add the card")
    sees(page, "Read as hexadecimal 12345678")
    sees(page, "Card (Blue fob)")
    inspect(page)

    page.get_by_role("link", name="Whose card is this?").click()
    page.get_by_label("The number").fill("12 34 56 78")
    press(page, "Find")
    sees(page, "Noor has it, as Blue fob")
    inspect(page)
