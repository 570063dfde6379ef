"""Painting hours, and answering a question about groups, in a browser."""

import pytest
from playwright.sync_api import expect

from browsing import DESK, inspect, press, sees
from facevote_access.hours import DAYS
from facevote_console.access import weeks
from facevote_console.errors import Refused

pytestmark = pytest.mark.needs("chromium")


@pytest.fixture
def page(local, open_page):
    """A page whose requests go to the console in this process, as its owner's."""
    page, owner = open_page(DESK), local.owner()

    def answer(route):
        sent = route.request
        response = owner.request(
            sent.method, sent.url, headers=sent.headers, content=sent.post_data_buffer
        )
        headers = dict(response.headers)
        route.fulfill(status=response.status_code, headers=headers, body=response.content)

    page.route("**/*", answer)
    page.goto(f"{local.url}/access/new")
    press(page, "Clear")
    return page


def tap(page, day, hour):
    bar = page.locator(".day .bar").nth(DAYS.index(day))
    bar.click(position={"x": bar.bounding_box()["width"] * (hour + 0.2) / 24, "y": 10})


def typed(page):
    texts = {day: page.locator(f"#{day}").input_value() for day in DAYS}
    return {day: text for day, text in texts.items() if text}


def test_a_tap_settles_nothing_that_was_typed(local, page):
    page.get_by_label("Name").fill("Office")
    page.locator("#monday").fill("9-5")
    tap(page, "wednesday", 10)
    tap(page, "monday", 20)
    assert typed(page) == {"monday": "20:00-20:30, 9-5", "wednesday": "10:00-10:30"}
    press(page, "Save")
    sees(page, "could mean two things")
    assert len(local.get("groups")) == 1

    # A night stays on its day, until the part after midnight is painted out.
    page.locator("#monday").fill("22-2")
    tap(page, "tuesday", 10)
    tap(page, "monday", 21.5)
    assert (typed(page)["monday"], typed(page)["tuesday"]) == ("21:30-02:00", "10:00-10:30")
    tap(page, "tuesday", 1)
    assert typed(page)["monday"] == "21:30-01:00"
    assert typed(page)["tuesday"] == "01:30-02:00, 10:00-10:30"

    texts = ["9-5", "1-5", "01-05", "18-12", "18-6", "12-1", "9-9", "9-5 next day", "9-17 next day"]
    for text in [*texts, "22-0", "0-24", "24-2", "8.30 to 17", "All day", "9", "9am-5pm", "8:7-9"]:
        page.locator("#friday").fill(text)
        try:
            is_taken = bool(weeks.read_week(dict.fromkeys(DAYS, "") | {"friday": text}))
        except Refused:
            is_taken = False
        assert bool(page.locator(".day .bar").nth(4).locator("rect").count()) == is_taken, text


def test_own_hours_ask_about_members_before_they_are_saved(local, page):
    local.call("POST", "doors", {"name": "Front"})
    cy = local.add("Cy")
    page.goto(f"{local.url}/people/{cy}")
    press(page, "Add hours of their own")
    expect(page.get_by_label("Front")).to_be_checked()
    page.wait_for_load_state()
    press(page, "Save")
    sees(page, "does not limit them")
    inspect(page)
    page.get_by_label("What to do then").select_option("leave")
    press(page, "Save")
    sees(page, "only these hours count")
    assert 1 not in local.get(f"people/{cy}")["groups"]
