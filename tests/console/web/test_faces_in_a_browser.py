"""Review and the photo pickers, with their scripts."""

import pytest
from playwright.sync_api import expect

from browsing import DESK, PHONE, inspect, press, sees, sign_in_as_first_owner
from consoles import ADA, CARL, STRANGER, ScriptedDoor, photo
from facevote_console.faces.looking import profile_for
from facevote_console.faces.values import Tools
from facevote_trainer.photos.shots import look_at_picture

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]


def signed_in(console, page):
    page.goto(console.link())
    sign_in_as_first_owner(page)
    page.wait_for_url(f"{console.url}/")
    return page


def file(number):
    return {"name": f"{number}.png", "mimeType": "image/png", "buffer": photo(CARL, number)}


def test_a_new_visitor_does_not_wipe_a_name_that_is_being_typed(console, ada, open_page, tmp_path):
    def visit(person, number):
        (path := tmp_path / "face.png").write_bytes(photo(person, number))
        shot = look_at_picture(path, profile_for(Tools("classic", None)))
        door.saw("denied", "unknown", snapshot=shot.faces[0].thumbnail)

    console.call("PATCH", "settings", {"snapshots": True})
    console.call("POST", "doors", {"name": "Front"})
    console.add("Carl")
    door, page = ScriptedDoor(console, tmp_path / "vault", "Vault"), open_page(DESK)
    visit(CARL, 1)
    signed_in(console, page).goto(f"{console.url}/review")
    page.get_by_label("This is").press_sequentially("Car")
    for person, number in ((STRANGER, 1), (CARL, 2), (ADA, 6)):
        visit(person, number)
    expect(page.locator("article")).to_have_count(3)
    expect(page.locator("article form")).to_have_count(3)
    sees(page, "This looks like Ada Quillfeather, whose groups do not have Vault.")
    inspect(page)
    page.keyboard.type("l\n")
    sees(page, "joined the photos of Carl")

    page.set_viewport_size(PHONE["viewport"])
    press(page, "Keep this person out")
    expect(page.get_by_role("alert")).to_contain_text("looks like Ada Quillfeather")
    inspect(page)
    page.get_by_label("This face does not belong to Ada").check()
    press(page, "Keep this person out")
    sees(page, "That face is now kept out")


def test_photos_from_the_camera_are_seen_and_can_be_removed_before_sending(console, open_page):
    carl, page = console.add("Carl"), signed_in(console, open_page(PHONE))
    page.goto(f"{console.url}/people/{carl}")
    for number in (1, 2, 3):
        page.get_by_label("Use the camera").set_input_files(file(number))
    page.get_by_label("Choose photos").set_input_files(file(4))
    expect(page.locator(".pickers img[src^='data:']")).to_have_count(4)
    inspect(page)
    press(page, "Remove 2.png")
    sees(page, "3 chosen")
    assert console.get(f"people/{carl}")["photos"] == 0
    with page.expect_navigation():
        press(page, "Add these")
    stored = {path.read_bytes() for path in (console.root / "photos").iterdir()}
    assert stored == {photo(CARL, number) for number in (1, 3, 4)}

    with page.expect_navigation():  # with none waiting, a chosen file goes at once
        page.get_by_label("Choose photos").set_input_files(file(5))
    assert console.get(f"people/{carl}")["photos"] == 4
