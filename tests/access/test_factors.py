"""`decide` on keys and pairs, against a plain statement of who may come in."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facevote_access import keys
from facevote_access.credentials import Face, Key
from facevote_access.decide import Context, decide
from facevote_access.guessing import ANYONE, GUESSES_A_DAY, PAUSE, Guesses
from facevote_access.hours import parse_hours
from facevote_access.policy import Guest, Keyring, Policy, parse_modes
from facevote_access.rules import Rules
from facevote_access.terms import Terms
from facevote_device.hardware.readers.reader import Typing
from facevote_models.errors import FacevoteError

NOON = datetime(2030, 1, 7, 12, tzinfo=UTC)
ALWAYS = Terms(parse_hours(("always",)))
NAMES = ["Ada", "Ben", "Revoked"]
GUEST = Guest(
    "id", "Courier", replace(ALWAYS, starts=NOON, expires=NOON + timedelta(hours=1)), True, False
)
POLICY = Policy(
    UTC,
    {"Ada": (ALWAYS,), "Ben": (ALWAYS,), "Revoked": (replace(ALWAYS, refusal="revoked"),)},
    others=(ALWAYS,),
    keys=Keyring(
        people={f"{kind} {x}": x for x in NAMES for kind in ("pin", "card")},
        guests={"pass": GUEST},
        pins={x: f"pin {x}" for x in NAMES},
    ),
)
PAIRS = {
    "face_and_pin": {"face", "pin"},
    "face_and_card": {"face", "card"},
    "card_and_pin": {"card", "pin"},
}


def door(doubt=None, **policy):
    own, names = replace(POLICY, **policy), dict(zip(NAMES, NAMES))
    return Rules(own, names=names, reads=("pin", "card"), needs_turn=True, doubt=doubt)


RULES = door()


def shown(kind, name):
    if kind in ("pin", "card"):
        return Key(kind, f"{kind} {name}")
    code = {"face": "face", "still": "no-turn"}.get(kind, "no-colour")
    return Face(
        name if name in NAMES else None,
        code,
        "",
        is_live=kind in ("face", "still"),
        is_by_infrared=kind in ("night", "solid night", "still"),
        is_solid=kind in ("face", "solid night", "solid grey"),
    )


@settings(max_examples=2500)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                ["face", "still", "night", "solid night", "grey", "solid grey", "pin", "card"]
            ),
            st.sampled_from(["Ada", *NAMES, "Nobody"]),
        ),
        max_size=5,
    ),
    st.sets(st.sampled_from(list(PAIRS)), max_size=2),
    st.booleans(),
    st.booleans(),
)
def test_only_one_persons_own_factors_add_up(steps, modes, allows_night, allows_night_alone):
    rules = door(
        modes=parse_modes({x: ["always"] for x in modes}),
        infrared_with_pin=allows_night,
        infrared_face=allows_night_alone,
    )
    needed, earlier, seen = set().union(*(PAIRS[each] for each in modes)), [], []
    for kind, name in steps:
        decision = decide(rules, credential := shown(kind, name), NOON, Context(tuple(earlier)))
        if kind == "still":
            assert not (decision.unlocks or decision.wants)
        if kind == "solid night":
            kind = "face" if allows_night_alone else "night"
        seen.append((kind, name))
        own = {each for each, whose in seen if whose == name}
        own |= (
            {"face"} if allows_night and "card" not in needed and {"night", "pin"} <= own else set()
        )
        is_enough = name in ("Ada", "Ben") and needed <= own and bool(own & {"face", "pin", "card"})
        if decision.unlocks:
            assert is_enough
            assert decision.event.person == name
            return
        if is_enough and kind in ("face", "pin", "card") and all(x == name for _, x in seen):
            assert {"face", "night"} <= {x for x, _ in seen}  # then the later of the two counts
        earlier += [credential] * bool(decision.wants)


@pytest.mark.parametrize(
    ("mode", "before", "code"),
    [
        (None, (), "face"),
        ("face_and_pin", ["pin"], "face-pin"),
        ("face_and_card", ["card"], "face-card"),
    ],
)
def test_a_solid_face_under_infrared_is_whole_once_the_owner_allows_it(mode, before, code):
    policy = {"infrared_with_pin": False, "modes": {mode: ALWAYS.hours} if mode else {}}
    face, context = shown("solid night", "Ada"), Context(tuple(shown(x, "Ada") for x in before))
    assert decide(door(**policy), face, NOON, context).event.code == "no-colour"
    unlocks, event, *_ = decide(door(**policy, infrared_face=True), face, NOON, context)
    assert (unlocks, event.code, event.person) == (True, code, "Ada") and "infrared" in event.reason


@pytest.mark.parametrize(
    ("change", "name", "code"),
    [
        ({}, "Ada", "no-turn"),
        ({}, "Revoked", "revoked"),
        ({"people": {"Ada": (Terms(parse_hours(("Sun",))),)}}, "Ada", "outside-hours"),
        ({"doubt": "a typo"}, "Ada", "rules-in-doubt"),
    ],
)
def test_a_face_that_did_not_turn_is_refused_by_name_unless_the_rules_refuse_first(
    change, name, code
):
    unlocks, event, *_ = decide(door(**change), shown("still", name), NOON)
    assert (unlocks, event.kind, event.code, event.person) == (False, "denied", code, name)


def test_modes_follow_hours_and_all_hold_with_no_clock():
    rules = door(modes=parse_modes({"card_and_pin": ["daily 20:00-07:00"]}))
    times = NOON, NOON.replace(hour=21), None
    assert [decide(rules, shown("card", "Ada"), each).wants for each in times] == [
        None,
        "pin",
        "pin",
    ]


def test_guesses_count_by_person_after_a_card_and_pause_nothing_else():
    rules, wrong = (
        door(modes=parse_modes({"card_and_pin": ["always"]})),
        shown("pin", "x"),
    )
    card, paused = (shown("card", "Ada"),), {ANYONE}
    assert decide(rules, wrong, NOON).guessed == (ANYONE,)
    assert decide(rules, wrong, NOON, Context(card)).guessed == ("Ada",)
    assert decide(rules, shown("pin", "Ben"), NOON, Context(card)) == decide(
        rules, wrong, NOON, Context(card)
    )
    assert decide(rules, shown("pin", "Ada"), NOON, Context(card, paused)).unlocks
    assert (
        decide(rules, shown("pin", "Ada"), NOON, Context(card, {"Ada"})).event.code == "pin-paused"
    )
    assert decide(RULES, shown("pin", "Ada"), NOON, Context((), paused)).event.code == "pin-paused"
    assert all(
        decide(RULES, shown(x, "Ada"), NOON, Context((), paused)).unlocks for x in ("face", "card")
    )
    night = (shown("night", "Ada"),)  # no way round the door's pause, to other people's PINs
    assert not decide(RULES, shown("pin", "Ben"), NOON, Context(night, paused)).unlocks


def test_a_day_of_guessing_is_bounded_and_no_pause_is_long():
    guesses, tries, alarms, last = Guesses({}, 0), 0, 0, 0
    for now in range(86400):
        guesses.pay(now)
        while not guesses.paused:
            assert now - last <= PAUSE + 1
            alarms, tries, last = alarms + guesses.add([ANYONE], now), tries + 1, now
    assert (GUESSES_A_DAY - 5 < tries <= GUESSES_A_DAY, alarms) == (True, 1)
    for people in (1, 17, 18, 173, 10_000):
        assert keys.chance_in_a_day([keys.pin_length(people)] * 2 * people) <= keys.DAILY_RISK


@pytest.mark.parametrize(
    ("change", "context", "minutes", "code"),
    [
        ({}, {}, 30, "pass"),
        ({}, {}, -1, "not-started"),
        ({}, {}, 60, "expired"),
        ({}, {}, None, "clock-not-set"),
        ({}, {"used": ["id"]}, 30, "pass-used"),
        ({"doubt": "a typo"}, {}, 30, "rules-in-doubt"),
        ({"others": (Terms(parse_hours(("Sun",))),)}, {}, 30, "outside-hours"),
        ({"modes": parse_modes({"card_and_pin": ["always"]})}, {}, 30, "second-factor"),
    ],
)
def test_a_pass(change, context, minutes, code):
    context = Context(**context)
    now = None if minutes is None else NOON + timedelta(minutes=minutes)
    decision = decide(door(**change), Key("pass", "pass"), now, context)
    assert (decision.event.code, decision.unlocks) == (code, code == "pass")


@pytest.mark.parametrize(
    "pin", ["1234", "12345678", "98765432", "11223311", "25802580", "24121990", "4o7158093"]
)
def test_plain_pins_are_refused(pin):
    with pytest.raises(FacevoteError):
        keys.free_pin(pin, 5, b"", lambda _: False)


def test_typing():
    typing = Typing()
    assert [*typing.press("9*12x4\b3#", 0), *typing.press("##45", 1), *typing.press("6#", 7)] == [
        "123",
        "6",
    ]
