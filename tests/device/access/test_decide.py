"""The pure state machines, alone and under the real controller."""

from datetime import UTC, datetime

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from hypothesis import given, settings
from hypothesis import strategies as st

from facevote_device.access.rules import clock_is_set, refusal
from facevote_device.config.settings_file import parse_settings
from facevote_device.controller import Controller
from facevote_device.events import Event
from facevote_device.lock.doorway import Doorway
from facevote_device.system.clock import ReplayClock
from facevote_device.vision.visits import LOOKS_A_VISIT, Look, Visits

WIRED = parse_settings(
    "[lock]\npin=17\nunlocks_on='high'\n[exit_button]\npin=27\n[contact]\npin=22\n"
)


def play(visits, script, start=0.0):
    """A letter a frame at 10 fps on one track: a person, x a stranger, . nobody, ! a change."""
    events = []
    for step, letter in enumerate(script):
        now, tracks = start + step / 10, [] if letter == "." else [1]
        events += visits.doubt(1, now) if letter == "!" else []
        events += visits.update(tracks, tracks, now)
        if letter not in ".!":
            look = Look(None if letter == "x" else letter, "why", 0.5)
            events += visits.look(1, look, now, lambda person: "revoked" if person == "R" else None)
    return [event.person if event.kind == "granted" else event.kind for event in events]


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("AAA", ["A"]),
        ("A" * 600, ["A"]),
        ("AAA" + "." * 20 + "AAA", ["A", "A"]),
        ("AAA..AAA", ["A"]),
        ("AAA!AAA", ["A"]),
        ("AAA!BBB", ["A", "B"]),
        ("AA!A.", ["denied", "denied"]),
        ("AABBAABB", ["denied"]),
        ("AAxxAAxxx.", ["denied"]),
        ("xxAAAA", ["A"]),
        ("x" * 100 + "A" * 100, ["denied"]),
        ("RRRRRR", ["denied"]),
    ],
)
def test_visits(script, outcome):
    assert play(Visits(), script) == outcome


def test_repeated_refusals_slow_the_door_until_it_is_quiet_again():
    visits = Visits()
    assert play(visits, "x." * 5) == ["denied"] * 5 + ["throttled"]
    assert play(visits, "AAAA.", start=1) == []
    assert play(visits, "x." * 3000, start=2).count("denied") <= 25  # in ten minutes
    assert play(visits, "x.AAA", start=1000) == ["denied", "A"]


class FlakyJournal:
    is_full = False

    def __init__(self):
        self.kinds = []

    def note(self, record):
        self.kinds.append(record.event.kind)

    def commit(self, record):
        return not self.is_full


SIGHT = st.tuples(
    st.just("see"), st.integers(1, 2), st.sampled_from(["A", "A", "A", "B", "R", None])
)
OTHER = st.tuples(
    st.sampled_from(["leave", "doubt", "button", "door", "remote", "disk"]),
    st.integers(1, 2),
    st.none(),
)
STEPS = st.lists(
    st.tuples(
        st.one_of(SIGHT, SIGHT, SIGHT, OTHER),
        st.sampled_from([0.1, 0.1, 0.1, 0.7, 6]),
        st.integers(1, 4),
    ),
    max_size=25,
)


@settings(max_examples=400)
@given(STEPS)
def test_nothing_opens_the_lock_but_a_permitted_track_or_a_request(steps):
    pins = Device.pin_factory = MockFactory()
    clock, journal, visits = ReplayClock(), FlakyJournal(), Visits()
    controller = Controller(WIRED, "model", clock, journal)
    evidence, allowed_until, now = {}, -1, 0
    for (action, track, person), pause in (step[:2] for step in steps for _ in range(step[2])):
        clock.show(now := now + pause)
        if action == "see":
            controller.handle(visits.update({*evidence, track}, [track], now))
            looks = evidence.setdefault(track, [])
            if visits.wants_look(track, now):
                looks.append(person)
                if looks[-3:] in (["A"] * 3, ["B"] * 3) and not journal.is_full:
                    allowed_until = now + 5
            assert len(looks) <= LOOKS_A_VISIT
            controller.handle(visits.look(track, Look(person, ""), now, {"R": "revoked"}.get))
        elif action == "leave":
            evidence.pop(track, None)
            controller.handle(visits.update(evidence, [], now))
        elif action == "doubt":
            evidence[track] = []
            controller.handle(visits.doubt(track, now))
        elif action == "remote":
            allowed_until = allowed_until if journal.is_full else now + 5
            controller.handle([Event("remote", "")])
        elif action == "disk":
            journal.is_full = not journal.is_full
        else:
            pin = pins.pin(27 if action == "button" else 22)
            pin.drive_low() if pin.state else pin.drive_high()
            allowed_until = now + 5 if action == "button" and not pin.state else allowed_until
        controller.poll()
        controller.poll()
        assert not pins.pin(17).state or now < allowed_until
    controller.close()
    assert not pins.pin(17).state


def reasons(events):
    return [event.reason if event.kind == "alarm" else event.kind for event in events]


def test_the_contact_relocks_and_raises_alarms():
    doorway = Doorway(WIRED)
    doorway.contact(False, 0)
    assert reasons(doorway.unlock("granted", 1) + doorway.contact(True, 2)) == [
        "unlocked",
        "opened",
        "locked",
    ]
    assert reasons(doorway.contact(False, 2.1) + doorway.contact(True, 2.2)) == ["closed", "opened"]
    assert reasons(doorway.tick(32) + doorway.tick(32.3) + doorway.tick(40)) == ["held open"]
    assert reasons(doorway.contact(False, 50) + doorway.contact(True, 51)) == [
        "closed",
        "opened",
        "forced open",
    ]
    assert reasons(Doorway(WIRED).contact(True, 0)) == ["opened"]


RULES = parse_settings("""
[access]
timezone = "Europe/Berlin"
revoked = ["bob"]
absent = ["Carol"]
[groups.night]
members = ["Dan", "Eve", "Fay"]
hours = ["Fri-Sat 22:00-02:30"]
[groups.day]
members = ["Eve"]
hours = ["Mon,Wednesday 8:00-18:00"]
expires = 2030-06-30
[people.Fay]
hours = []
[people."Zoë"]
expires = 2030-01-31
""")


@pytest.mark.parametrize(
    ("person", "utc", "reason"),
    [
        ("Ada", "2030-01-07T03:00", None),
        ("Ada", None, None),
        ("Bob", "2030-01-07T12:00", "revoked"),
        ("Carol", None, "revoked"),
        ("Dan", None, "clock not set"),
        ("Zoë", None, "clock not set"),
        ("Dan", "2030-01-04T20:59", "outside hours"),  # a Friday
        ("Dan", "2030-01-04T21:00", None),
        ("Dan", "2030-01-04T00:30", "outside hours"),  # Thursday's night
        ("Dan", "2030-01-06T01:29", None),  # Saturday's night
        ("Dan", "2030-01-06T01:30", "outside hours"),
        ("Dan", "2030-07-05T20:00", None),  # summer time
        ("Dan", "2030-03-31T00:59", None),  # 01:59, and a minute later it is 03:00
        ("Dan", "2030-03-31T01:00", "outside hours"),
        ("Dan", "2030-10-27T00:15", None),  # 02:15 comes twice
        ("Dan", "2030-10-27T01:15", None),
        ("Eve", "2030-01-07T07:00", None),
        ("Eve", "2030-07-01T10:00", "outside hours"),
        ("Fay", "2030-01-04T22:00", "outside hours"),
        ("Zoe\u0308", "2030-01-31T22:59", None),
        ("Zoë", "2030-01-31T23:00", "expired"),
    ],
)
def test_hours_expiry_and_revocation(person, utc, reason):
    assert refusal(RULES, person, utc and datetime.fromisoformat(utc).replace(tzinfo=UTC)) == reason


def test_a_clock_before_the_model_is_unset():
    trained = datetime(2027, 1, 1, tzinfo=UTC)
    assert not clock_is_set(datetime(1970, 1, 1, tzinfo=UTC), trained)
    assert clock_is_set(datetime(2027, 1, 1, tzinfo=UTC), trained)
