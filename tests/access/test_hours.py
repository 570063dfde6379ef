import re
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevote_access.hours import DAYS, HoursError, parse_hours


def hours_a_week(*texts):
    return parse_hours(texts).minutes.bit_count() / 60


@pytest.mark.parametrize(
    ("texts", "hours"),
    [
        (["22:00-06:00"], 56),
        (["Mon 18:00-8:00"], 14),
        (["Mon 8:00-00:30"], 16.5),
        (["Mon 6:00-9:00", "Tue 01:00-05:00", "Wed 5:00-12:00"], 14),
        (["Sun", "Mon-Fri 08:00-18:00"], 74),
        (["Mon-Fri 08:00-18:00", "Sat", "Sun"], 98),
        (["08:00-12:00", "13:00-17:00"], 56),
        (["Sun 08:00-08:00 next day"], 24),
        (["Sun 22:00-02:00", "Mon 01:00-03:00"], 5),
        (["always"], 168),
        ([], 0),
    ],
    ids=str,
)
def test_plain_hours(texts, hours):
    assert hours_a_week(*texts) == hours


@pytest.mark.parametrize(
    ("texts", "meant", "ours"),
    [
        (
            ["Mon-Sat", "07:00-19:00"],
            ["Mon-Sat 07:00-19:00"],
            ["Mon-Sat 00:00-24:00", "daily 07:00-19:00"],
        ),
        (["07:00-19:00", "sun"], ["Sun 07:00-19:00"], ["Sun 00:00-24:00", "daily 07:00-19:00"]),
        (
            ["Mon 08:00-12:00", "13:00-17:00"],
            ["Mon 13:00-17:00"],
            ["Mon 08:00-12:00", "daily 13:00-17:00"],
        ),
        (["Sat", "Sun 09:00-12:00"], ["Sat,Sun 09:00-12:00"], ["Sat 00:00-24:00"]),
        (["Mon", "Wed", "Fri 09:00-12:00"], ["Mon,Wed,Fri 09:00-12:00"], ["Wed 00:00-24:00"]),
        (["8:30-4:30"], ["08:30-16:30"], ["08:30-04:30 next day"]),
        (["Mon-Fri 09:00-05:00"], ["Mon-Fri 09:00-17:00"], ["Mon-Fri 09:00-05:00 next day"]),
        (["Sat 11:00-10:00"], ["Sat 11:00-22:00"], ["Sat 11:00-10:00 next day"]),
        (["12:30-1:30"], ["12:30-13:30"], ["12:30-01:30 next day"]),
        (["Fri 18:00-12:00"], ["Fri 18:00-24:00"], ["Fri 18:00-12:00 next day"]),
        (["Fri 1:00-5:00"], ["Fri 13:00-17:00"], ["Fri 01:00-05:00"]),
    ],
    ids=str,
)
def test_two_readings_are_an_error_that_spells_both(texts, meant, ours):
    with pytest.raises(HoursError) as error:
        parse_hours(tuple(texts))
    assert re.findall('"(.*?)"', str(error.value).partition("write")[2]) == meant + ours
    assert hours_a_week(*meant) and hours_a_week(*ours)


@given(st.integers(0, 6), st.integers(0, 1439), st.integers(1, 1440), st.integers(0, 10079))
def test_a_span_covers_its_minutes_and_no_other(day, start, length, minute):
    monday = datetime(2030, 1, 7)
    begins = monday + timedelta(day, minutes=start)
    ends = begins + timedelta(minutes=length)
    text = f"{DAYS[day]} {begins:%H:%M}-{ends:%H:%M}" + " next day" * (ends.day != begins.day)
    is_inside = (minute - day * 1440 - start) % 10080 < length
    assert parse_hours((text,)).covers(monday + timedelta(minutes=minute)) == is_inside
