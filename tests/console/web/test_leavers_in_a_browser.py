"""Leavers and the question after an upgrade, in chromium."""

import pytest

from browsing import DESK, PHONE, go, inspect, press, sees, sign_in_as_first_owner
from facevote_console.site.revision_parts import AGREED

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]


@pytest.mark.parametrize("size", [PHONE, DESK], ids=["phone", "desk"])
def test_agreeing_keeping_and_erasing(console, door, ada, ben, open_page, size):
    console.sql("DELETE FROM facts WHERE name = ?", AGREED)
    console.change(ada, revoked=True)
    console.change(ben, ends="2025-06-30")
    door.sync()
    page = open_page(size)
    page.goto(console.link())
    sign_in_as_first_owner(page)
    page.get_by_role("link", name="until an owner has seen").click()
    sees(page, "Leavers (2)")
    inspect(page)
    press(page, "Agree")
    sees(page, "What is deleted by itself")

    go(page, "Now")
    page.get_by_role("link", name="1 leaver will be erased").click()
    page.get_by_role("checkbox", name="Ben").check()
    press(page, "Keep those ticked")
    sees(page, "Kept 1 face")
    page.get_by_role("checkbox", name="Ben").check()
    press(page, "Erase their faces now")
    sees(page, "Erase 1 face for good?")
    inspect(page)
    press(page, "Erase them")
    sees(page, "Leavers (1)")

    page.get_by_role("link", name="Ada").click()
    sees(page, "They have left")
    inspect(page)
    press(page, "Keep their face out", confirm=True)
    sees(page, "now kept out")
