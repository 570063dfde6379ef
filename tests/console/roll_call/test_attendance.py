"""Attendance by person and day."""

import csv
import io
from datetime import UTC, datetime

import pytest

from consoles import words_on
from facevote_console.history import attendance


def sheet(browser, **query):
    response = browser.get("/attendance.csv", params=query)
    assert response.status_code == 200, response.text
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_the_first_in_and_the_last_out_of_each_day(office, local):
    local.change(office.id("Ada"), external_id="E7")
    for move in (office.comes, office.leaves, office.comes, office.leaves, office.comes):
        move("Ada")
        local.time.advance(minutes=59, seconds=59)
    office.leaves("Ben")
    office.comes("Rex", replay=True)
    office.guest_comes("=Gus")

    browser = office.warden.browser
    ada, ben, guest = sorted(sheet(browser), key=lambda row: row["name"].lstrip("'="))
    assert ada == {
        "date": "2030-01-07",
        "name": "Ada",
        "external_id": "E7",
        "guest": "no",
        "first_in": "2030-01-07T12:00:01+00:00",
        "last_out": "2030-01-07T15:00:01+00:00",
        "last_seen": "2030-01-07T16:00:01+00:00",
        "doors": "Front door",
    }
    assert (ben["first_in"], guest["name"], guest["guest"]) == ("", "'=Gus", "yes")
    assert "12:00 15:00in again 16:00" in words_on(browser.page("/attendance"))
    assert [row["name"] for row in sheet(browser, person="ben")] == ["Ben"]

    local.change(office.id("Ada"), name="Ada L")
    local.call("DELETE", f"people/{office.id('Ben')}")
    assert [row["name"] for row in local.get("attendance")] == ["=Gus", "Ada L"]


@pytest.mark.slow
def test_days_are_the_sites_own_across_daylight_saving(office, local):
    local.call("PATCH", "settings", {"timezone": "Europe/Berlin"})
    for day, hour, minute in ((27, 21, 59), (27, 22, 0), (28, 22, 59), (28, 23, 0)):
        office.comes("Ada", time=datetime(2029, 10, day, hour, minute, tzinfo=UTC))
    rows = local.get("attendance", since="2029-10-27", until="2029-10-29")
    assert [(row["first_in"], row["last_seen"]) for row in rows] == [
        ("2029-10-27T23:59:00+02:00", "2029-10-27T23:59:00+02:00"),
        ("2029-10-28T00:00:00+02:00", "2029-10-28T23:59:00+01:00"),
        ("2029-10-29T00:00:00+01:00", "2029-10-29T00:00:00+01:00"),
    ]


@pytest.mark.slow
def test_pages_of_any_size_give_each_row_once(office, local):
    for days in (1, 2, 0):
        office.comes("Ada", "Ben", "Cy")
        local.time.advance(days=days)
    whole = local.get("attendance", since="2030-01-01")
    assert len(whole) == 9
    for limit in (1, 2, 3, 4, 9):
        found, cursor = [], 0
        while cursor is not None:
            query = {"since": "2030-01-01", "limit": limit, "cursor": cursor}
            answer = local.call("GET", "attendance", params=query)
            found, cursor = found + answer["items"], answer["next"]
        assert found == whole


@pytest.mark.slow
def test_bad_input_gets_a_sentence(office, local, monkeypatch):
    browser = office.warden.browser
    for query, words in {
        "since=soon": "Write a date like",
        "until=9999-12-31": "Write a date like",
        "since=2030-01-08": "earlier than the first",
        "since=2028-01-01": "at most 366 days",
        "person=Nobody": "Nobody",
    }.items():
        assert words in words_on(browser.page(f"/attendance?{query}"))
        assert browser.get(f"/attendance.csv?{query}").status_code in (400, 404)
    assert local.get("attendance", cursor=2**53) == []

    office.comes("Ada", "Ben")
    monkeypatch.setattr(attendance, "MAX_ATTENDANCE_ROWS", 1)
    assert "Ask for fewer days" in browser.get("/attendance.csv").text
