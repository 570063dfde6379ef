import os

import pytest
from playwright.sync_api import expect

from browsing import DESK, PHONE, inspect, press, sees, sign_in_as_first_owner
from consoles import ADA, BEN, CARL, photo

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]

LIST = """Staff no;Full name;Town;Valid for;Leaving date
E1;Pat Temp;Leeds;yes;03/04/2091
E2;Sam Lee;York;yes;
E3;Sam Lee;Hull;no;{}
"""


def signed_in(console, page, address):
    page.goto(console.link())
    sign_in_as_first_owner(page)
    sees(page, "Three steps")
    page.goto(console.url + address)
    return page


def at(page, heading):
    expect(page.get_by_role("heading", level=1)).to_contain_text(heading)
    inspect(page)


def save_again(path, contents):
    """Change a file as an editor would, some seconds later."""
    later = path.stat().st_mtime + 5
    path.write_bytes(contents)
    os.utime(path, (later, later))


@pytest.mark.parametrize("screen", [PHONE, DESK], ids=["phone", "desk"])
def test_a_list_and_a_folder_from_choosing_to_the_last_photo(console, open_page, screen, tmp_path):
    console.call("POST", "people", {"name": "Visitor", "consent": True})
    console.call("POST", "doors", {"name": "Front"})
    for name, face in (("Pat_Temp", ADA), ("Sam Lee", BEN), ("Carl", CARL)):
        (folder := tmp_path / "photos" / name).mkdir(parents=True)
        for number in (1, 2):
            (folder / f"{number}.png").write_bytes(photo(face, number))
    (tmp_path / "photos/Carl/3.png").write_bytes(b"no picture")
    (table := tmp_path / "staff.csv").write_bytes(b"\0\0")

    page = signed_in(console, open_page(screen), "/import")
    at(page, "Import")
    page.locator("[name=to_come]").evaluate("input => input.dataset.mostFiles = 3")
    page.get_by_label("A list of people").set_input_files(table)
    page.get_by_label("A folder of photos").set_input_files(tmp_path / "photos")
    press(page, "Continue")
    expect(page.get_by_label("A list of people")).to_have_attribute("aria-invalid", "true")
    save_again(table, LIST.format("soon").encode())
    press(page, "Continue")
    sees(page, "“staff.csv” has changed since you chose it")
    page.get_by_label("A list of people").set_input_files(table)
    press(page, "Continue")

    at(page, "What is each column?")
    sees(page, "staff.csv and 7 photos")
    page.get_by_label("Valid for").select_option("allowed")
    press(page, "These are right")
    at(page, "1 mistake")
    save_again(table, LIST.format("").encode())
    page.get_by_label("The mended list").set_input_files(table)
    press(page, "Check it again")
    at(page, "Which is meant?")
    page.get_by_label("The day comes first").check()
    press(page, "Continue")
    at(page, "does not say")
    page.get_by_label("They all have").check()
    press(page, "Continue")
    at(page, "Whose photos")
    choice = page.locator("[name='who-Sam Lee']")
    choice.select_option(choice.locator("option", has_text="E2").get_attribute("value"))
    page.get_by_label("Add Carl").check()
    press(page, "Continue")
    at(page, "What will change")
    preview = page.url
    page.get_by_label("They have all agreed").check()
    page.get_by_role("button", name="Import", exact=True).dblclick()
    sees(page, "Kept 6 photos")
    at(page, "Import")
    sees(page, "Carl, 3.png")

    found = {x["external_id"] or x["name"]: x for x in console.get("people")}
    assert {key: (x["photos"], x["revoked"], x["groups"]) for key, x in found.items()} == {
        "E1": (2, False, [1]),
        "E2": (2, False, [1]),
        "E3": (0, True, [1]),
        "Carl": (2, False, []),
        "Visitor": (0, True, [1]),
    }
    assert found["E1"]["ends"] == "2091-04-03"
    page.goto(preview)
    sees(page, "That import is finished")


def test_a_photo_that_changed_is_taken_from_those_chosen(console, open_page, tmp_path):
    paths = [tmp_path / "1.png", tmp_path / "2.png"]
    for number, path in enumerate(paths, 1):
        path.write_bytes(photo(ADA, number))
    page = signed_in(console, open_page(DESK), "/people/new")
    page.get_by_label("Name", exact=True).fill("Ada")
    page.get_by_label("Choose photos").set_input_files(paths)
    page.get_by_label("They have agreed").check()
    save_again(paths[1], photo(ADA, 3))
    press(page, "Add this person")
    sees(page, "“2.png” has changed since you chose it")
    sees(page, "1 chosen")
    page.get_by_label("Choose photos").set_input_files(paths[1])
    press(page, "Add this person")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Ada")
    assert [each["photos"] for each in console.get("people")] == [2]
