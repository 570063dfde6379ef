"""The consent text, a withdrawal, its receipt and the door's notice, in chromium."""

import pytest
from playwright.sync_api import expect

from browsing import DESK, PHONE, go, inspect, press, sees, sign_in_as_first_owner
from consoles import ADA, ScriptedDoor, photo

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]

TEXT = "Quill & Co. may recognise me at <the door>."


def assert_prints_alone(page):
    page.emulate_media(media="print")
    expect(page.locator(".paper")).to_be_visible()
    expect(page.get_by_role("navigation", name="Main")).to_be_hidden()
    expect(page.get_by_role("button", name="Print")).to_be_hidden()
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 1
    page.emulate_media(media="screen")


@pytest.mark.parametrize("size", [PHONE, DESK], ids=["phone", "desk"])
def test_from_the_text_to_a_receipt(console, open_page, size, tmp_path):
    ada = console.add("Ada", consent=False, face=False)
    ScriptedDoor(console, tmp_path / "front").poll(reads=("pin",))
    page = open_page(size)
    page.goto(console.link())
    sign_in_as_first_owner(page)
    go(page, "Settings")
    page.get_by_role("link", name="The consent text").click()
    page.get_by_label("What people agree to").fill(TEXT)
    press(page, "Save")
    expect(page.locator(".words")).to_contain_text(TEXT)
    inspect(page)

    page.goto(f"{console.url}/settings/notice")
    page.get_by_label("Who runs the door").fill("Quill & Co.")
    press(page, "Save")
    expect(page.locator(".paper")).to_contain_text("Quill & Co.")
    inspect(page)
    assert_prints_alone(page)

    page.goto(f"{console.url}/people/{ada}")
    press(page, "Make a link")
    guest = open_page(size)
    guest.goto(page.get_by_label("Enrolment link").inner_text())
    sees(guest, TEXT)
    inspect(guest)
    file = {"name": "me.png", "mimeType": "image/png", "buffer": photo(ADA)}
    guest.locator("[type=file]").last.set_input_files(file)
    guest.get_by_label("I agree").check()
    press(guest, "Send my photos")
    sees(guest, "Your photos have arrived")

    page.reload()
    page.get_by_role("link", name="Withdraw their face").click()
    sees(page, "no PIN and no card")
    inspect(page)
    press(page, "Withdraw their face")
    sees(page, "Not yet confirmed")
    inspect(page)
    assert_prints_alone(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Save").click()
    assert "1 photo or clip" in download.value.path().read_text()

    page.get_by_role("link", name="Ada").click()
    page.get_by_text("What they agreed to").click()
    sees(page, TEXT)
    page.get_by_text("If they agree again").click()
    inspect(page)
    press(page, "Record that they agree")
    sees(page, "Their consent is recorded")
    press(page, "Erase", confirm=True)
    sees(page, "Receipt of an erasure")
    inspect(page)
    page.get_by_role("link", name="Receipts").click()
    inspect(page)
