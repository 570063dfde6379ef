"""From the readers of a running door to two wardens' phones."""

import csv
from contextlib import closing

import pytest
from playwright.sync_api import expect

from browsing import PHONE, inspect, press, sees
from consoles import secret_on
from doors import lock_settings
from readers import Keyboard

pytestmark = pytest.mark.slow
TOP = "button => button.getBoundingClientRect().top + scrollY"


def phone_of(name, console, owner, open_page):
    link = secret_on(owner.do("/settings/accounts", name=name, role="viewer"))
    cookies = console.browser(link).cookies.items()
    page = open_page(PHONE)
    page.context.add_cookies([{"name": x, "value": y, "url": console.url} for x, y in cookies])
    page.goto(f"{console.url}/history")
    page.get_by_role("link", name="Roll call").click()
    return page


def test_two_wardens_take_a_roll_call(console, open_page, tmp_path):
    owner, pins = console.browser(), {}
    for name in ("Ada", "Ben", "Cy"):
        pins[name] = console.call("POST", f"people/{console.add(name)}/pin", {})["pin"] + "#"
    with (
        closing(Keyboard(tmp_path / "outside", "keypad")) as outside,
        closing(Keyboard(tmp_path / "inside", "keypad")) as inside,
    ):
        way_out = inside.settings.replace("readers.keypad", "readers.inside") + "way_out = true\n"
        settings = lock_settings() + outside.settings + way_out
        with console.pair(tmp_path / "door", settings=settings) as door:
            door.sync()
            for name, pin in pins.items():
                assert door.after(outside.type, pin) == (name, "pin")
            assert door.after(inside.type, pins["Cy"]) == ("Cy", "pin")

            one, two = (phone_of(name, console, owner, open_page) for name in ("Wim", "Xia"))
            sees(one, "2 may be inside")
            expect(one.locator("#gaps")).to_have_count(0)
            press(one, "Begin the roll call")
            sees(two, "2 of 2 unaccounted for")
            two.get_by_label("Name", exact=True).fill("A courier")
            bens = two.get_by_role("button", name="Safe Ben")
            place = bens.evaluate(TOP)
            press(one, "Safe Ada")
            sees(two, "Ticked by Wim")
            assert bens.evaluate(TOP) == place
            bens.click()
            sees(one, "0 of 2 unaccounted for")
            press(two, "Add as missing")  # what was typed has outlived the others' ticks
            sees(one, "1 of 3 unaccounted for")

            door.after(outside.type, pins["Ada"])
            sees(one, "Passed a door after the tick")
            inspect(one)

    two.get_by_role("link", name="Print").click()
    sees(two, "2 of 3 unaccounted for")
    inspect(two)
    two.goto(f"{console.url}/attendance")
    inspect(two)
    with two.expect_download() as download:
        press(two, "Export CSV")
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert {row["name"] for row in csv.DictReader(file) if row["last_out"]} == {"Cy"}

    console.kill()
    press(one, "Safe Ada")
    sees(one, "The console did not answer")
    sees(one, "2 of 3 unaccounted for")
    console.start()
    one.get_by_role("link", name="Unaccounted").click()
    one.wait_for_url("**/roll-call?show=unaccounted")
    press(one, "Safe Ada", confirm=True)
    sees(one, "1 of 3 unaccounted for")
    sees(one, "whoever came that way may be missing: Front door")
