"""`compare` must notice whenever one policy lets a door stand open and another does not."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from facevote_access.compare_openings import opens_more
from facevote_access.open_messages import ON_FIRE, Opening
from facevote_access.policy import Policy
from facevote_access.rules import Rules
from facevote_access.standing_open import Facts, standing_open

START = datetime(2030, 1, 7, tzinfo=UTC)
MOMENTS = [START + timedelta(hours=hours) for hours in range(1, 24 * 7, 4)]
SPANS = ["Mon-Fri 08:00-18:00", "Mon-Fri 08:00-12:00", "Tue 22:00-06:00", "Sat-Sun"]

openings = st.builds(
    Opening,
    may_stand_open=st.sampled_from([True, True, True, False]),
    hours=st.lists(st.sampled_from(SPANS), max_size=2).map(tuple),
    first_person_in=st.booleans(),
    on_fire=st.sampled_from(ON_FIRE),
    evacuation_until=st.sampled_from([None, None, START + timedelta(hours=2)]),
)
policies = st.builds(
    Policy,
    opening=openings,
    zone=st.sampled_from([UTC, UTC, UTC, ZoneInfo("Asia/Tokyo")]),
    holidays=st.frozensets(st.dates(date(2030, 1, 7), date(2030, 1, 10)), max_size=1),
)


def open_when(policy):
    rules = Rules(site=policy, console_unlock=True)
    return {
        (now, facts)
        for now in MOMENTS
        for facts in (Facts(), Facts(came_in=now), Facts(is_fire=True, release_left=60))
        if standing_open(rules, now, facts).cause
    }


@settings(max_examples=100, derandomize=True, deadline=None)
@given(policies, policies)
def test_no_opening_goes_unnoticed(first, second):
    assert list(opens_more(first, first, START)) == []
    if open_when(first) - open_when(second):
        # A missed all-clear shows from the other side, as an evacuation that the second lacks.
        misses_all_clear = "evacuation" in opens_more(second, first, START)
        assert list(opens_more(first, second, START)) or misses_all_clear
