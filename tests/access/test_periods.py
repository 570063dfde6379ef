"""The periods of open hours, beside a walk through the wall clock's half hours."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from facevote_access.hours import parse_hours
from facevote_access.periods import period_at

BERLIN, HALF_HOUR = ZoneInfo("Europe/Berlin"), timedelta(minutes=30)


def utc(text):
    return datetime.fromisoformat(f"2030-{text}+00:00")


@pytest.mark.parametrize(
    ("hours", "holiday", "start", "end"),
    [
        (["Mon 08:00-12:00", "Mon 12:00-18:00"], None, "01-07 07:00", "01-07 17:00"),
        (["Sun 20:00-24:00", "Mon 00:00-02:00"], None, "01-06 19:00", "01-07 01:00"),
        (["Mon-Fri"], None, "01-06 23:00", "01-11 23:00"),
        (["daily 22:00-02:00"], date(2030, 1, 8), "01-07 21:00", "01-07 23:00"),
        (["daily 01:00-02:30"], None, "03-31 00:00", "03-31 01:00"),  # there is no 02:30
        (["daily 02:30-04:00"], None, "03-31 01:00", "03-31 02:00"),
        (["daily 01:00-02:30"], None, "10-26 23:00", "10-27 00:30"),  # there are two
        (["daily 02:30-04:00"], None, "10-27 01:30", "10-27 03:00"),
    ],
)
def test_where_a_period_begins_and_ends(hours, holiday, start, end):
    start, end, holidays = utc(start), utc(end), frozenset([holiday] if holiday else [])
    for step in range(-4, (end - start) // HALF_HOUR + 4):
        now = start + step * HALF_HOUR
        expected = (start, end) if start <= now < end else None
        assert period_at(now, tuple(hours), BERLIN, holidays) == expected


@pytest.mark.parametrize("hours", [("whenever",), ("always", "whenever"), ("",), ()])
def test_hours_that_cannot_be_read_open_nothing(hours):
    assert period_at(utc("01-07 12:00"), hours, UTC, frozenset()) is None


@pytest.mark.parametrize(
    "hours",
    [("always",), ("daily 00:00-24:00",), ("Mon-Fri", "Sat-Sun"), ("06:00-06:00 next day",)],
)
@pytest.mark.parametrize(
    ("zone", "first"),
    [
        ("Europe/Berlin", "03-30"),
        ("Europe/Berlin", "10-26"),
        ("America/Havana", "03-09"),  # a midnight is skipped
        ("America/Havana", "11-02"),  # there are two
        ("Pacific/Kiritimati", "01-07"),
    ],
)
def test_hours_that_never_end_have_a_period_for_each_day(hours, zone, first):
    zone, begins, days = ZoneInfo(zone), utc(f"{first} 00:00"), {}
    holiday = begins.date() + timedelta(3)
    for step in range(-48, 6 * 48):
        now = begins + step * HALF_HOUR
        days.setdefault(now.astimezone(zone).date(), []).append(now)
    for day, moments in list(days.items())[1:-1]:
        expected = None if day == holiday else (moments[0], moments[-1] + HALF_HOUR)
        assert {period_at(now, hours, zone, frozenset([holiday])) for now in moments} == {expected}


@seed(1)
@settings(max_examples=25, deadline=None)
@given(
    zone=st.sampled_from(["Europe/Berlin", "America/Havana", "Australia/Lord_Howe"]).map(ZoneInfo),
    first=st.sampled_from(["03-09", "03-30", "04-05", "10-04", "10-26", "11-02"]),
    days=st.sampled_from(["daily", "Sat", "Sun"]),
    halves=st.lists(st.integers(0, 7) | st.integers(44, 47), min_size=2, max_size=2, unique=True),
    holiday=st.integers(0, 6),
)
def test_a_period_lies_within_the_hours_and_off_holidays(zone, first, days, halves, holiday):
    start, end = (f"{each // 2:02}:{each % 2 * 30:02}" for each in halves)
    hours = (f"{days} {start}-{end}{' next day' if end < start else ''}",)
    begins = utc(f"{first} 00:00")
    holidays = frozenset([begins.date() + timedelta(holiday)])
    for step in range(3 * 48):
        now = begins + step * HALF_HOUR
        local, period = now.astimezone(zone), period_at(now, hours, zone, holidays)
        is_covered = parse_hours(hours).covers(local) and local.date() not in holidays
        is_shown_twice = local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()
        if period:
            assert is_covered
            assert period.end - period.start <= timedelta(hours=25)
        elif local.date() - timedelta(1) not in holidays and not is_shown_twice:
            assert not is_covered
