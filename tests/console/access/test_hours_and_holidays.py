"""Hours reopen as they were typed, and a holiday is one row however long it is."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from consoles import Form, words_on
from facevote_access.hours import DAY, DAYS, parse_hours, week_in_words
from facevote_console.access import weeks
from facevote_console.errors import Refused

EMPTY = dict.fromkeys(DAYS, "")
NIGHTS = EMPTY | dict.fromkeys(DAYS[:5], "22:00-02:00")


def test_a_night_reopens_on_its_own_day(local):
    owner = local.owner()
    owner.form("/access/new", "/access").save(name="Nights", **NIGHTS)
    path = f"/access/{local.get('groups')[1]['id']}"
    assert "Mon\N{EN DASH}Fri 22:00\N{EN DASH}02:00" in owner.page("/access")
    form = owner.form(path)
    assert {day: form.fields[day][0] for day in DAYS} == NIGHTS
    form.save(monday="21-1", friday="")
    assert local.get("groups")[1]["hours"] == ["Mon 21:00-01:00", "Tue-Thu 22:00-02:00"]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("13.00 to 17:30; 8-12", ["Mon 08:00-12:00", "Mon 13:00-17:30"]),
        ("22:00\N{EN DASH}02:00", ["Mon 22:00-02:00"]),
        ("22-0", ["Mon 22:00-24:00"]),
        ("All day", ["Mon 00:00-24:00"]),
        ("9-5 next day", ["Mon 09:00-05:00 next day"]),
        ("6-6 next day", ["Mon 06:00-06:00 next day"]),
    ],
)
def test_what_a_day_may_hold(typed, stored):
    assert weeks.read_week(EMPTY | {"monday": typed}) == stored


@pytest.mark.parametrize("typed", ["9-5", "1-5", "9", "tue 9-17", "25-26", "9am-5pm", "²-3"])
def test_what_a_day_may_not_hold(typed):
    with pytest.raises(Refused) as refusal:
        weeks.read_week(EMPTY | {"monday": typed})
    assert refusal.value.field == "monday"


@given(st.lists(st.tuples(st.sampled_from(DAYS), st.integers(0, DAY - 1), st.integers(1, DAY))))
def test_any_hours_survive_the_grid(spans):
    def text(day, start, length):
        end = start + length
        first, last = (f"{x // 60 % 24:02}:{x % 60:02}" for x in (start, end))
        return f"{day} {first}-{last}" + (" next day" if end >= DAY else "")

    hours = [text(*span) for span in spans]
    again = weeks.read_week(weeks.typed_week(hours))
    minutes = parse_hours(tuple(hours)).minutes
    assert parse_hours(tuple(again)).minutes == minutes
    assert weeks.typed_week(again) == weeks.typed_week(hours)
    split = weeks.read_week(weeks.typed_week(week_in_words(minutes)))
    assert parse_hours(tuple(split)).minutes == minutes


def holiday_forms(browser):
    page = BeautifulSoup(browser.page("/access"), "html.parser")
    return [Form(browser, each) for each in page.find_all("form", action="/holidays/delete")]


def test_six_weeks_are_one_row_which_can_be_removed_when_past(local):
    owner = local.owner()
    page = owner.form("/access", "/holidays").save(
        name="Summer", first="2030-07-15", last="2030-08-29"
    )
    assert "Mon 15 Jul 2030 to Thu 29 Aug 2030 · Summer" in words_on(page)
    assert len(holiday_forms(owner)) == 1 and len(local.get("holidays")) == 46
    local.time.advance(days=300)
    (past,) = holiday_forms(local.owner())
    past.save()
    assert local.get("holidays") == []
    assert local.get("changes")[0]["detail"] == "Summer, 2030-07-15 to 2030-08-29"


def test_an_old_page_removes_no_holiday_that_it_did_not_show(local):
    owner = local.owner()
    owner.form("/access", "/holidays").save(name="Works", first="2030-12-20", last="2030-12-30")
    (old,) = holiday_forms(owner)
    local.call("POST", "holidays", {"day": "2030-12-25", "name": "Christmas"})
    old.save()
    assert local.get("holidays") == [{"day": "2030-12-25", "name": "Christmas"}]


def test_a_holiday_over_the_limit_is_refused_whole(local):
    def add(year):
        form = local.owner().form("/access", "/holidays")
        return form.send(first=f"{year}-01-01", last=f"{year}-12-31").status_code

    assert [add(year) for year in (2030, 2031, 2033, 2031)] == [303, 303, 409, 303]
    assert len(local.get("holidays")) == 730


def test_a_groups_page_says_that_a_holiday_cuts_a_night(local):
    def page(hours):
        rule = {"name": "Members", "doors": [], "hours": hours, "rests_on_holidays": True}
        local.call("PUT", "groups/1", rule)
        return words_on(local.owner().page("/access/1"))

    assert "cuts a night shift" in page(["always"])
    for hours in (["Sun 22:00-02:00"], ["Mon 22:00-24:00", "Tue 00:00-02:00"]):
        assert "they stop at midnight" in page(hours)
    for hours in (["always"], ["Mon-Fri"], ["daily 08:00-24:00"]):
        assert "they stop at midnight" not in page(hours)
