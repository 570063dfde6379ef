import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevote_access.credentials import Face
from facevote_device.vision.flaws import TURNED_AWAY
from facevote_device.vision.looks import NOT_THE_SAME
from facevote_device.vision.visit import LOOKS_A_VISIT
from facevote_device.vision.visits import Visits


def face(letter):
    """A capital is a member, and a small letter that member seen badly. x and y are strangers."""
    if letter.isupper():
        return Face(letter, "face", "why", 0.7, nearest=letter)
    score, nearest = {"x": (0.1, "A"), "y": (0.45, "A")}.get(letter, (0.6, letter.upper()))
    return Face(None, "unknown", "why", score, nearest=nearest)


def see(visits, track, letter, now, has_changed=False, has_stopped=True):
    visits.saw(track, now, has_stopped, has_changed)
    if visits.wants_recheck(track, now) and letter != "-":
        visits.recheck(track, face(letter), now)
    elif visits.wants_look(track, now):
        if letter == "-":
            return visits.hinder(track, TURNED_AWAY, now)
        return visits.look(track, face(letter), now)
    return []


def play(visits, script, start=0.0, has_stopped=True):
    """A frame a letter, at 10 fps on one track. `.` is nobody, `-` a face that is turned away."""
    said = []
    for step, (before, letter) in enumerate(zip("." + script, script)):
        now = start + step / 10
        outcomes = visits.update([] if letter == "." else [1], now)
        if letter != ".":
            outcomes += see(visits, 1, letter, now, letter != before, has_stopped)
        for outcome in outcomes:
            if not isinstance(outcome, Face):
                said.append(outcome.kind)
            elif outcome.person in (None, "R"):  # R is revoked
                said.append(outcome.code if outcome.person is None else "revoked")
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
        ("AAA" + "aa-AAxA" * 50 + ".", ["A"]),
        ("AAABBBB", ["A", "B"]),
        ("AAA" + "x" * 40, ["A", "unknown"]),
        ("AAAxx.", ["A"]),
        ("AAA" + "y" * 40, ["A", "unknown"]),
        ("AAA" + "x" + "-" * 200 + "A.", ["A"]),
        ("AABBAABB", ["unsteady"]),
        ("AAxxAAxxx.", ["unknown"]),
        ("xxAAAA", ["A"]),
        ("x" * 100 + "A" * 100, ["unknown", "A"]),
        ("x" * 30 + "x-" * 200, ["unknown"]),
        ("RRRRRR", ["revoked"]),
        ("-" * 5 + ".", []),
        ("-" * 15 + ".", ["turned-away"]),
        ("-" * 300 + ".", ["turned-away"]),
        ("-" * 50 + "AAA.", ["A"]),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_visit_has_one_outcome(script, outcome):
    assert play(Visits(), script) == outcome


def test_someone_who_never_stopped_has_none():
    assert play(Visits(), "x" + "-" * 30 + ".", has_stopped=False) == []


def test_a_near_miss_gains_no_more_tries_by_fidgeting():
    assert play(Visits(), "a" * 30 + "aAAAA" * 50).count("A") == 0


def test_repeated_refusals_slow_the_door_until_it_is_quiet_again():
    visits = Visits()
    assert play(visits, "xx." * 5) == ["unknown"] * 5 + ["throttled"]
    assert play(visits, "AAAA.", start=1.5) == []
    assert play(visits, "xx." * 2000, start=2).count("unknown") <= 150  # in ten minutes
    assert play(visits, "xx.AAA", start=1000) == ["unknown", "A"]


@pytest.mark.parametrize("arrives", range(200, 245, 4))
def test_a_stranger_who_causes_pauses_keeps_no_member_waiting_five_seconds(arrives):
    visits, granted = Visits(), []
    for step in range(arrives + 50):
        now, stranger = step / 10, 100 + step // 3
        outcomes = visits.update([1, stranger], now) + see(visits, stranger, "x", now)
        outcomes += see(visits, 1, "A", now) if step >= arrives else []
        granted += [each.person for each in outcomes if each.person]
    assert granted == ["A"]


STEPS = st.tuples(
    st.sampled_from("AAAABax-."),
    st.integers(1, 2),
    st.booleans(),
    st.sampled_from([0.1, 0.1, 0.1, 0.7, 6]),
    st.integers(1, 4),
)


@given(st.lists(STEPS))
def test_only_three_looks_in_a_row_on_one_track_name_a_person(steps):
    visits, looks, now = Visits(), {}, 0
    for letter, track, has_changed, pause, _ in (step for step in steps for _ in range(step[4])):
        now += pause
        if letter == ".":
            looks.pop(track, None)
            assert not any(each.person for each in visits.update(looks, now))
            continue
        visits.saw(track, now, True, has_changed)
        is_look = visits.wants_look(track, now)
        if not is_look and visits.wants_recheck(track, now):
            looks[track] = []
        looks.setdefault(track, []).extend(letter * (is_look and letter != "-"))
        outcomes = see(visits, track, letter, now)
        assert len(looks[track]) <= LOOKS_A_VISIT
        for named in (each.person for each in outcomes if each.person):
            assert looks[track][-3:] == [named] * 3


def play_with_turns(script):
    """As `play`, for a door that wants a turn. Returns the outcomes, and the faces judged.

    `>` is a turn of the last face that was named, `?` one that is not clearly theirs, and `|` a
    break in the face's surface. After those, the frame shows the same face as the one before.
    """
    visits, said, judged = Visits(lambda _: True), [], ""
    since, turn, letter = 0.0, None, "."
    for step, sign in enumerate(script):
        now, letter = step / 10, letter if sign in ">?|" else sign
        since, turn = (now, None) if sign in "|." else (since, sign if sign in ">?" else turn)
        outcomes = visits.update([] if letter == "." else [1], now)
        if letter != ".":
            visits.saw(1, now, True, False)
            visits.saw_turn(1, since, turn is not None)
            if visits.wants_look(1, now):
                judged += letter
                outcomes += visits.look(1, face(letter), now)
            if visits.turn_to_judge(1, now):
                outcomes += visits.judge_turn(1, NOT_THE_SAME if turn == "?" else None, now)
                turn = None
        said += [(x.person, x.code, x.is_solid) for x in outcomes if isinstance(x, Face)]
    return said, judged


SOLID, UNTURNED = ("A", "face", True), ("A", "no-turn", False)


@pytest.mark.parametrize(
    ("script", "outcomes"),
    [
        ("AAAAAA>", [SOLID]),
        ("A>AAA", [SOLID]),  # they turned as they walked up
        ("AAA" + "A" * 70 + ">", [SOLID]),
        ("AAA" + "A" * 90 + ">AAA", [UNTURNED]),
        ("AAAAA.", [UNTURNED]),
        ("x>|AAAAA.", [UNTURNED]),  # a stranger turned, and raised a print
        ("AAA|x>" + "x" * 70, [(None, "unknown", False)]),  # or lowered it, and turned
        ("AAA|AA>AAA", [SOLID]),  # they were lost for a moment, and are named again
        ("AA|A>.", [UNTURNED]),  # the naming must lie whole on the run that turned
        ("AAA?AA>", [SOLID]),
        ("AAA?AA?AA>", [(None, "unsteady", False)]),
    ],
)
def test_a_named_member_counts_only_after_their_own_turn(script, outcomes):
    assert play_with_turns(script)[0] == outcomes


@given(st.lists(st.sampled_from(["AAA", "x", "xxxx", ">", "?", "|"]), max_size=60).map("".join))
def test_waiting_for_a_turn_gives_a_stranger_no_more_looks(script):
    outcomes, judged = play_with_turns(script)
    assert judged.count("x") <= LOOKS_A_VISIT and len(outcomes) <= 1
    assert ">" in script or SOLID not in outcomes
