"""`compare`, against asking both policies about every hour."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import example, given, settings
from hypothesis import strategies as st

from facevote_access.compare import Excess, compare
from facevote_access.hours import parse_hours
from facevote_access.policy import Guest, Keyring, Policy, parse_modes
from facevote_access.revisions import own_policy, own_rules
from facevote_access.terms import ALWAYS, EARLIEST, LATEST, Terms

ZONE = ZoneInfo("Asia/Tokyo")
START = datetime(2030, 1, 7, tzinfo=UTC)
HOURS = [START + timedelta(hours=number) for number in range(24 * 29)]
SPANS = ["always", "Mon-Fri 08:00-18:00", "Mon-Fri 08:00-12:00", "Fri 22:00-02:00", "Sat-Sun"]
INSIDE_A_HOLIDAY = Terms(ALWAYS.hours, HOURS[1], HOURS[2], holidays=frozenset({START.date()}))

moments = st.sampled_from(HOURS[: 24 * 14])
terms = st.builds(
    Terms,
    st.lists(st.sampled_from(SPANS), max_size=2).map(lambda spans: parse_hours(tuple(spans))),
    st.just(EARLIEST) | moments,
    st.just(LATEST) | moments,
    st.sampled_from([None, None, None, "revoked"]),
    st.frozensets(st.dates(date(2030, 1, 6), date(2030, 1, 14)), max_size=2),
)
policies = st.lists(terms, max_size=3).map(lambda each: Policy(ZONE, {"ada": tuple(each)}))


def open_hours(policy):
    return {hour for hour in HOURS if policy.objection("ada", hour) is None}


@settings(max_examples=300)
@example(Policy(ZONE), Policy(ZONE, {"ada": (INSIDE_A_HOLIDAY,)}))
@given(policies, policies)
def test_someone_gains_exactly_when_an_hour_opens_to_them(before, after):
    gained, lost = compare(before, after, START)
    assert bool(gained.people) == bool(open_hours(after) - open_hours(before))
    assert bool(lost.people) == bool(open_hours(before) - open_hours(after))


def test_keys_passes_modes_and_switches():
    guest = Guest("guest", "Courier", ALWAYS, is_single=True, is_used=False)
    loose = Policy(
        ZONE,
        {"ada": (ALWAYS,)},
        keys=Keyring(people={"pin": "ada", "idle": "nobody"}, guests={"code": guest}),
        modes=parse_modes({"card_and_pin": ["Sun"]}),
        infrared_face=True,
    )
    strict = Policy(
        ZONE,
        loose.people,
        keys=Keyring(guests={"code": guest._replace(is_used=True)}),
        modes=parse_modes({"card_and_pin": ["Sat-Sun"]}),
        is_locked_down=True,
        infrared_with_pin=False,
    )
    gained, lost = compare(loose, strict, START)
    assert not gained
    assert lost == Excess([], {"pin": "ada"}, ["guest"], ["card_and_pin"], True, True, True)
    assert not any(compare(strict, strict))


def test_another_time_zone_moves_only_those_who_have_hours():
    people = {"ada": (ALWAYS,), "ben": (Terms(parse_hours(("Mon-Fri 08:00-18:00",))),)}
    gained, lost = compare(Policy(ZONE, people), Policy(ZoneInfo("Europe/Berlin"), people))
    assert gained.people == lost.people == ["ben"]


@given(terms, terms)
def test_a_doors_own_rules_reach_its_console_unchanged(usual, adas):
    usual, adas = (replace(each, holidays=frozenset()) for each in (usual, adas))
    own = Policy(ZONE, {"ada": (adas,)}, others=(usual,))
    assert open_hours(own_policy(own_rules(own, ZONE.key), UTC)) == open_hours(own)
