"""From a button at a live door to its lock, through two managers' browsers."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from browsing import DESK, PHONE, inspect, press, sees, sign_in_as_first_owner
from consoles import PASSWORD, STRANGER
from doors import history, lock_settings, running_door
from facevote_console.changes.watching import PICTURE_WATCHED
from support import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]

SETTINGS = lock_settings() + "[doorbell]\npin = 25\n[console]\nremote_unlock = true\n"


def test_a_ring_is_answered_on_a_phone(console, ada, pins, open_page, tmp_path):
    paired = console.pair(tmp_path / "front", settings=SETTINGS)
    desk, phone = open_page(DESK), open_page(PHONE)
    desk.goto(console.link())
    sign_in_as_first_owner(desk)
    sees(desk, "Front door")
    with closing(paired.camera), running_door(paired.model, paired.config) as door:
        paired.sync()
        door.doorstep.person = STRANGER
        pins.pin(25).drive_low()
        sees(desk, "The bell rang at Front door")
        inspect(desk)
        desk.get_by_role("link", name="Answer").click()
        sees(desk, "Ignore")
        inspect(desk)

        phone.goto(f"{console.url}/doors/{paired.id}/answer")  # as an alert's link does
        phone.get_by_label("Name").fill("Olga")
        phone.get_by_label("Password").fill(PASSWORD)
        press(phone, "Sign in")
        picture = phone.get_by_role("img", name="The live picture of Front door")
        expect(picture).to_be_in_viewport()
        expect(phone.get_by_role("button", name="Unlock")).to_be_in_viewport(ratio=1)
        inspect(phone)
        assert history(pins.pin(17)) == [False]

        press(phone, "Unlock")
        for page in (phone, desk):
            sees(page, "Olga answered, and the door took the unlock.")
            expect(page.get_by_role("button", name="Ignore")).to_have_count(0)
        expect(picture).to_be_visible()
        wait_until(lambda: history(pins.pin(17)) == [False, True, False])
        assert "Olga" in door.wait_for("remote").reason
    kinds = [each["kind"] for each in console.get("changes", door=paired.id, actor="Olga")]
    assert kinds.count("ring-unlocked") == 1 and PICTURE_WATCHED.name in kinds
