import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevote_device.access.credentials import Face
from facevote_device.vision.visits import LOOKS_A_VISIT, Visits


def play(visits, script, start=0.0):
    """A letter a frame at 10 fps on one track: a person, x a stranger, . nobody, ! a change."""
    said = []
    for step, letter in enumerate(script):
        now, tracks = start + step / 10, [] if letter == "." else [1]
        outcomes = visits.doubt(1, now) if letter == "!" else []
        outcomes += visits.update(tracks, tracks, now)
        if letter not in ".!":
            outcomes += visits.look(1, Face(None if letter == "x" else letter, "face", "why"), now)
        for outcome in outcomes:
            if not isinstance(outcome, Face):
                said.append(outcome.kind)
            elif outcome.person in (None, "R"):  # R is revoked
                said.append("denied")
            else:
                said.append(outcome.person)
                visits.admitted(1, outcome.person, now)
    return said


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


SIGHT = st.tuples(st.just("see"), st.integers(1, 2), st.sampled_from(["A", "A", "A", "B", None]))
OTHER = st.tuples(st.sampled_from(["leave", "doubt"]), st.integers(1, 2), st.none())
PAUSES = st.sampled_from([0.1, 0.1, 0.1, 0.7, 6])


@given(st.lists(st.tuples(st.one_of(SIGHT, SIGHT, SIGHT, OTHER), PAUSES, st.integers(1, 4))))
def test_only_three_looks_in_a_row_on_one_track_name_a_person(steps):
    visits, evidence, now = Visits(), {}, 0
    for (action, track, person), pause in (step[:2] for step in steps for _ in range(step[2])):
        now += pause
        if action == "leave":
            evidence.pop(track, None)
            outcomes = visits.update(evidence, [], now)
        elif action == "doubt":
            evidence[track], outcomes = [], visits.doubt(track, now)
        else:
            outcomes = visits.update({*evidence, track}, [track], now)
            evidence.setdefault(track, []).extend([person] * visits.wants_look(track, now))
            outcomes += visits.look(track, Face(person, "face", ""), now)
            assert len(evidence[track]) <= LOOKS_A_VISIT
        for named in (each.person for each in outcomes if each.person):
            assert evidence[track][-3:] == [named] * 3
