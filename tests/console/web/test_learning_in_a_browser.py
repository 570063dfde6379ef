"""An upgraded site's question, sightings that wait, and forgetting, in chromium."""

import time

import pytest
from playwright.sync_api import expect

from browsing import DESK, PHONE, go, inspect, press, sees, sign_in_as_first_owner
from consoles import ADA, ScriptedDoor
from facevote.media.pictures import encode
from facevote_trainer.photos.orl import read_orl

pytestmark = [pytest.mark.slow, pytest.mark.needs("chromium")]


def waits(console, id, person, door, kind, picture=None):
    console.sql(
        "INSERT INTO sightings (id, person, door, kind, stamp, day, cells, score, anchor_score, "
        "state, picture) VALUES (?, ?, ?, ?, ?, '2030-01-07', '', 0.5, 0.5, 'pending', ?)",
        *(id, person, door.id, kind, time.time(), picture),
    )


@pytest.mark.parametrize("size", [PHONE, DESK], ids=["phone", "desk"])
def test_answering_rejecting_and_forgetting(console, ada, open_page, size, tmp_path):
    door = ScriptedDoor(console, tmp_path / "front")
    console.sql(
        "UPDATE facts SET value = json_remove(value, '$.learns') WHERE name = 'preferences'"
    )
    page = open_page(size)
    page.goto(console.link())
    sign_in_as_first_owner(page)
    sees(page, "May the doors learn your people?")
    inspect(page)
    press(page, "Yes, let them learn")
    sees(page, "Learning is on.")

    waits(console, "first", ada, door, "key", encode(read_orl(ADA, 7)))
    page.get_by_role("link", name="1 sighting to approve").click()
    sees(page, "Their own PIN or card vouched for it")
    waits(console, "second", ada, door, "offer")
    sees(page, "you go by your own word")
    inspect(page)
    page.locator("#sighting-second").get_by_role("button", name="Reject").click()
    sees(page, "Rejected, and deleted.")
    expect(page.locator("article")).to_have_count(1)

    page.get_by_role("link", name="Ada").click()
    sees(page, "1 sighting waits")
    inspect(page)
    press(page, "Forget what was learnt")
    expect(page.locator("dialog")).to_contain_text("refuses their face until")
    assert len(console.get(f"people/{ada}/sightings")) == 1
    page.locator("dialog .primary").click()
    sees(page, "Deleted here.")
    assert console.get(f"people/{ada}/sightings") == []
    go(page, "Review")
    expect(page.locator("article")).to_have_count(0)
