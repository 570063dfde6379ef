import re

import pytest
from playwright.sync_api import expect

from browsing import DESK, PHONE, go, inspect, press, sees, sign_in_as_first_owner
from consoles import ADA, PASSWORD, STRANGER, PairedDoor, Process, ScriptedDoor, photo
from facevote.media.pictures import read_picture
from facevote_device.vision.passes import read_codes
from support import free_port, run, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]


def test_an_owner_prints_the_sign_and_allows_infrared(console, ada, open_page, tmp_path):
    page, door = open_page(PHONE), ScriptedDoor(console, tmp_path / "front")
    page.goto(console.link())
    sign_in_as_first_owner(page)
    sees(page, "Front door")
    door.saw("denied", "no-colour", ada)
    door.poll()
    page.get_by_role("link", name="No real attack under infrared").click()
    page.get_by_label("Let a face in under infrared").check()
    press(page.get_by_role("region", name="At night"), "Save")
    sees(page, "Saved")
    door.poll(infrared_face=True)
    sees(page, "A face alone counts under infrared, the door confirms")
    assert door.site.latest.revision.infrared_face
    inspect(page)

    page.get_by_role("link", name="Print a sign").click()
    expect(page.get_by_role("img", name="turn your head a little")).to_be_visible()
    inspect(page)
    margin = dict.fromkeys(("top", "right", "bottom", "left"), "15mm")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper, margin=margin))) == 1


def test_the_cards_of_a_doors_page_line_up(console, open_page, tmp_path):
    page, door = open_page(DESK), ScriptedDoor(console, tmp_path / "front")
    page.goto(console.link())
    sign_in_as_first_owner(page)
    sees(page, "Front door")
    page.goto(page.evaluate("location.origin") + f"/doors/{door.id}")
    for width in (1280, 1920, 1000):
        page.set_viewport_size({"width": width, "height": 800})
        left, right, *below = (
            (box["x"], box["width"])
            for name in ("Who may use it", "Latest events", "Doorbell", "At night", "In a fire")
            if (box := page.get_by_role("region", name=name).bounding_box())
        )
        assert len(below) == 3 and set(below) <= {left, right}


def files(person, *numbers):
    return [
        {"name": f"{n}.png", "mimeType": "image/png", "buffer": photo(person, n)} for n in numbers
    ]


@pytest.mark.parametrize("screen", [PHONE, DESK], ids=["phone", "desk"])
def test_from_the_first_link_to_the_first_grant_and_on(console, open_page, screen, tmp_path):
    page = open_page(screen)
    page.goto(console.link())
    inspect(page)
    sign_in_as_first_owner(page)
    sees(page, "Three steps")
    for name in ("People", "Review", "Access", "Doors", "History", "Settings", "Now"):
        go(page, name)  # each one empty

    page.locator(".guide").get_by_role("link", name="Add a person").click()
    page.get_by_label("Name", exact=True).fill("Ada")
    page.get_by_label("Choose photos").set_input_files(
        [*files(ADA, 1, 2, 3), {"name": "cv.png", "mimeType": "image/png", "buffer": b"no"}]
    )
    for number in (4, 5):
        page.get_by_label("Use the camera").set_input_files(files(ADA, number))
    press(page, "Add this person")
    expect(page.get_by_role("alert")).to_contain_text("Confirm that they have agreed")
    inspect(page)
    page.get_by_label("They have agreed").check()  # the name and the files are still there
    press(page, "Add this person")
    sees(page, "Kept 5 of 6 files")
    sees(page, "Unreadable")
    inspect(page)

    go(page, "Now")
    page.get_by_role("link", name="Pair a door").click()
    press(page, "Get a pairing code")
    _, _, *command = page.get_by_label("Pairing command").inner_text().split()
    inspect(page)
    run(*command, "--into", tmp_path / "front")
    with PairedDoor(console, page.url.rpartition("/")[2], tmp_path / "front") as door:
        health = page.get_by_role("region", name="Health")
        expect(health.get_by_text("Up to date")).to_have_count(2)  # its rules and its faces
        inspect(page)
        go(page, "Now")
        assert door.visit(ADA) == "Ada"
        expect(page.locator("#visits")).to_contain_text("Let in")
        expect(page.locator("#announcer")).to_contain_text("Ada")
        expect(page.locator(".guide")).to_have_count(0)
        press(page, "Unlock", confirm=True)
        expect(page.locator("#visits")).to_contain_text("by Olga")
        press(page, "Lock down", confirm=True)
        sees(page, "Locked down")
        inspect(page)
        press(page, "Lift")
        expect(page.get_by_role("button", name="Unlock")).to_be_visible()

        go(page, "Settings")
        expect(page.get_by_label("Time zone")).to_have_value(console.get("settings")["timezone"])
        page.get_by_role("checkbox", name="Keep snapshots").check()
        press(page, "Save")
        sees(page, "Saved")
        with page.expect_download() as download:
            press(page, "Download a backup")
        run("restore", download.value.path(), tmp_path / "copy")
        go(page, "Review")
        assert door.sync().visit(STRANGER) == "unknown"
        sees(page, "Not recognised")
        inspect(page)
        press(page, "Keep this person out")
        sees(page, "Faces that are kept out")
        inspect(page)

        page.goto(f"{console.url}/doors/{door.id}/aim")
        expect(page.get_by_alt_text("What the camera sees")).to_be_visible()
        drag(page, page.locator(".zone"), (0.02, 0.1), (0.2, 0.9))
        inspect(page)
        press(page, "Save the zone")
        sees(page, "The zone is saved")
        assert door.sync().state["zone"] == [0.02, 0.1, 0.2, 0.9]
        press(page, "Clear it")
        sees(page, "The zone is cleared")
        press(page, "Adopt this view", confirm=True)
        wait_until(lambda: "scene-adopted" in [each["code"] for each in door.events("reloaded")])

        go(page, "Access")
        page.get_by_role("link", name="Members").click()
        press(page, "Clear")
        drag(page, page.locator(".day .bar").nth(5), (8.2 / 24, 0.5), (11.8 / 24, 0.5))
        expect(page.get_by_label("Saturday")).to_have_value("08:00-12:00")
        page.get_by_label("Monday").fill("9-5")
        press(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text("09:00-17:00")
        inspect(page)
        page.get_by_label("Monday").fill("9-17")
        press(page, "Save")
        sees(page, "Saved")
        go(page, "Access")
        page.get_by_label("Who").fill("ada")
        for hour, answer in (("09", "is open then"), ("13", "is closed then")):
            page.get_by_label("When").fill(f"2030-01-05T{hour}:00")
            press(page, "Ask")
            sees(page, answer)
        inspect(page)

        go(page, "History")
        sees(page, "Refusals by cause")
        with page.expect_download() as download:
            press(page, "Export CSV")
        assert '"granted","Ada"' in download.value.path().read_text()
        page.get_by_role("link", name="Changes").click()
        sees(page, "Olga locked a door down")
        inspect(page)

        go(page, "People")
        page.get_by_role("link", name="Ada").click()
        press(page, "Revoke")
        sees(page, "Every door refuses them")
        assert door.visit(ADA) == "revoked"
        press(page, "Erase$", confirm=True)
        sees(page, "1 backup made before then may still hold their data")
        go(page, "Now")
    sees(page, "Front door is offline")
    console.kill()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    inspect(page)


def drag(page, target, start, end):
    target.scroll_into_view_if_needed()
    target.hover()
    box = target.bounding_box()
    for (across, down), then in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)
        then()


def test_a_link_and_a_form_that_outlives_its_session(console, open_page):
    page, guest = open_page(DESK), open_page(PHONE)
    console.browser()
    page.goto(f"{console.url}/import")
    inspect(page)

    def sign_in(tab):
        tab.get_by_label("Name", exact=True).fill("olga")
        tab.get_by_label("Password").fill(PASSWORD)
        press(tab, "Sign in")
        expect(tab.get_by_role("navigation", name="Main")).to_be_visible()

    sign_in(page)
    page.goto(f"{console.url}/people/new")
    page.get_by_label("Name", exact=True).fill("Guest")
    page.get_by_label("Send them a link").check()
    console.sql("DELETE FROM sessions")
    press(page, "Add this person")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Sign in again").click()
    sign_in(popup.value)
    press(page, "Add this person")
    guest.goto(link := page.get_by_label("Enrolment link").inner_text())
    for each in (page, guest):
        inspect(each)
    guest.get_by_label("Use the camera").set_input_files(files(STRANGER, 1))
    guest.get_by_label("I agree").check()
    press(guest, "Send my photos")
    sees(guest, "Your photos have arrived")
    guest.goto(link)
    sees(guest, "has been used")
    inspect(guest)
    page.reload()
    inspect(page)
    press(page, "Approve")
    sees(page, "Approved")
    assert [(x["name"], x["photos"]) for x in console.get("people")] == [("Guest", 1)]


@pytest.mark.parametrize("screen", [PHONE, DESK], ids=["phone", "desk"])
def test_a_pin_a_mode_and_a_pass(console, open_page, screen):
    page, door = open_page(screen), console.call("POST", "doors", {"name": "Front"})["id"]
    page.goto(console.link())
    sign_in_as_first_owner(page)
    page.locator(".guide").get_by_role("link", name="Add a person").click()
    page.get_by_label("Name", exact=True).fill("Noor")
    page.get_by_label("No face").check()
    press(page, "Add this person")
    press(page, "Make a PIN")
    expect(page.get_by_label("PIN", exact=True)).to_have_text(re.compile(r"^\d{7}$"))
    inspect(page)

    page.goto(f"{console.url}/doors/{door}")
    page.get_by_role("link", name="Set hours for Card and PIN").click()
    press(page, "Office hours")
    inspect(page)
    press(page, "Save")
    sees(page, "Outside these hours")
    assert console.get(f"doors/{door}")["modes"] == {"card_and_pin": ["Mon-Fri 08:00-18:00"]}

    page.goto(f"{console.url}/passes")
    page.get_by_label("Name", exact=True).fill("Courier")
    press(page, "Make the pass")
    with page.expect_download() as download:
        page.get_by_role("link", name="Save the picture").click()
    inspect(page)
    (code,) = read_codes(read_picture(download.value.path()).pixels)
    page.emulate_media(media="print")
    assert list(read_codes(read_picture(page.screenshot()).pixels)) == [code]
    page.emulate_media(media="screen")
    press(page, "Withdraw")
    sees(page, "Withdrawn")


def test_the_demo(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "none-may-be-used")
    monkeypatch.setenv("TMPDIR", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    demo, page = (
        Process(tmp_path / "demo.out", "serve", "--demo", "--port", free_port()),
        open_page(DESK),
    )
    demo.launch()
    try:
        page.goto(wait_until(lambda: re.search(r"http\S+", demo.output.read_text()), 90)[0])
        sees(page, "the classic profile")
        sees(page, "Each turn is simulated")
        sees(page, "Its open hours begin once a member comes in")
        sees(page, "Connected and up to date")
        inspect(page)
        for visitor, outcome in (
            ("Finn", "Revoked"),
            ("A cut-out", re.compile("Ada Moreno.*Did not turn", re.S)),
            ("A picture", "Seemed to be a picture"),
            ("Ben Okafor, not turning", re.compile("Ben Okafor.*Did not turn", re.S)),
            ("Ada", "Let in"),
        ):
            press(page, visitor)
            expect(page.locator("#visits li").first).to_contain_text(outcome)
        press(page, "Live picture")
        expect(page.get_by_role("img", name="The live picture of Front door")).to_be_visible()
        sees(page, "Unlocked until")
        page.get_by_role("link", name="the demo's phone").click()
        sees(page, "Ada Moreno arrived at Front door")
        inspect(page)
        page.get_by_role("link", name="A picture at Front door").last.click()
        sees(page, "Seemed to be a picture")
    finally:
        demo.stop()
    assert "each turn of a head, which is rendered from a still" in demo.output.read_text()
    assert "Traceback" not in demo.output.read_text()
    assert list(scratch.glob("facevote*")) == []
