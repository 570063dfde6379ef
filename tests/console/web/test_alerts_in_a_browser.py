"""An owner sets up alerts on a phone, and they reach a real ntfy."""

import pytest
from playwright.sync_api import expect

from alerting import Ntfy
from browsing import DESK, PHONE, inspect, press, sees, sign_in_as_first_owner
from consoles import PASSWORD, ScriptedDoor

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium"), pytest.mark.needs("ntfy")]


def test_from_nows_warning_to_an_alert_that_opens_the_door_page(console, open_page, tmp_path):
    door, phone = ScriptedDoor(console, tmp_path / "front"), open_page(PHONE)
    console.add("Ada")
    phone.goto(console.link())
    sign_in_as_first_owner(phone)
    phone.get_by_role("link", name="Nobody would hear of an alarm").click()
    inspect(phone)
    ntfy = Ntfy(tmp_path / "ntfy")
    phone.get_by_label("Address").fill("127.0.0.1/doors")
    press(phone, "Add")
    sees(phone, "Give one address that Apprise can read")
    phone.get_by_label("Address").fill(ntfy.address())
    phone.get_by_label("Name, if you like").fill("Front desk")
    press(phone, "Add")
    sees(phone, "It is added")
    press(phone, "Send a test")
    sees(phone, "It did not work")
    with ntfy.running():
        press(phone, "Send a test")
        sees(phone, "The service took the test. It delivers to 1 topic.")
        ntfy.wait_for("A test from facevote")
        inspect(phone)

        phone.get_by_role("link", name="Edit").click()
        phone.get_by_label("A chosen person's arrival").check()
        phone.get_by_label("Add someone").fill("Ada")
        press(phone, "Office hours")
        inspect(phone)
        press(phone, "Save")
        sees(phone, "1 person")
        sees(phone, "At some hours, nobody would hear of an alarm at Front door.")
        phone.set_viewport_size(DESK["viewport"])
        inspect(phone)
        phone.get_by_role("link", name="Edit").click()
        press(phone, "Always")
        press(phone, "Save")
        sees(phone, "Saved.")
        expect(phone.locator("main")).not_to_contain_text("would hear")

        door.poll()
        door.saw("ring", "bell-button")
        signed_out = open_page(PHONE)
        signed_out.goto(ntfy.wait_for("Doorbell at Front door")["click"])
        signed_out.get_by_label("Name").fill("Olga")
        signed_out.get_by_label("Password").fill(PASSWORD)
        press(signed_out, "Sign in")
        sees(signed_out, "Ignore")
