"""Open hours, a hold, Lock now and an evacuation, in chromium and at a door's real process."""

from datetime import UTC, datetime, timedelta

import pytest

from browsing import DESK, PHONE, go, inspect, press, sees, sign_in_as_first_owner
from consoles import ADA
from support import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]


def lock_said(door, event, code):
    def last():
        found = door.events("unlocked", "locked")
        return found and (found[-1]["event"], found[-1]["code"]) == (event, code)

    wait_until(last)


@pytest.mark.parametrize("size", [PHONE, DESK], ids=["phone", "desk"])
def test_from_the_owners_word_to_the_all_clear(console, door, open_page, size):
    page = open_page(size)
    page.goto(console.link())
    sign_in_as_first_owner(page)
    page.get_by_role("link", name="Front door", exact=True).click()
    console.call("PATCH", "settings", {"timezone": "UTC"})
    page.get_by_role("link", name="Set up open hours").click()
    page.get_by_label("The lock may be powered for hours").check()
    page.get_by_label("It is not on a fire door").check()
    inspect(page)
    press(page, "Confirm both")
    sees(page, "anyone can walk in")
    start = datetime.now(UTC) - timedelta(hours=1)
    span = f"{start:%H:00}-{start + timedelta(hours=3):%H:00}"
    page.locator(f"#{start:%A}".lower()).fill(span)
    page.locator(f"#{start + timedelta(days=3):%A}".lower()).fill("01:00-05:00")
    press(page, "Save")
    sees(page, "01:00 to 05:00 (1 am to 5 am)")
    inspect(page)
    page.get_by_label("Yes, anyone may walk in").check()
    press(page, "Save")
    sees(page, "begin once a member comes in")

    door.visit(ADA)
    sees(page, "Unlocked until")
    inspect(page)
    go(page, "Now")
    press(page, "Lock now", confirm=True)
    sees(page, "were ended early")
    lock_said(door, "locked", "lock-now")

    page.get_by_role("link", name="Front door", exact=True).click()
    page.get_by_label("Release the lock").check()
    press(page, "Save what it does in a fire")
    sees(page, "Saved.")
    page.get_by_label("For how long").select_option("1 hour")
    press(page, "Hold open", confirm=True)
    sees(page, "Held open until")
    lock_said(door, "unlocked", "hold")

    go(page, "Now")
    page.get_by_role("link", name="Evacuate").click()
    sees(page, "It unlocks, so anyone can get in")
    inspect(page)
    press(page, "Evacuate now")
    sees(page, "Released until")
    inspect(page)
    lock_said(door, "unlocked", "evacuation")
    press(page, "Give the all-clear", confirm=True)
    sees(page, "The evacuation is over")
    lock_said(door, "locked", "evacuation")

    go(page, "History")
    page.get_by_role("link", name="Standing open").click()
    sees(page, "Released for an evacuation")
    row = page.locator(".events > li").first
    assert row.locator(".strong").bounding_box()["width"] > 0.7 * row.bounding_box()["width"]
