"""What a live door reports of a face, given the keys round it. The test speaks for the camera."""

from unittest.mock import Mock

import pytest

from doors import WIRING
from facevote.recognizer import Recognizer
from facevote_access.credentials import Face
from facevote_access.events import Event
from facevote_device.entrance import Seen
from facevote_device.gate.vouching import Happening, Vouching
from learning_doors import (
    CARD,
    DURESS,
    NEWCOMERS_DURESS,
    NEWCOMERS_PIN,
    OTHERS_PIN,
    PIN,
    LearningDoor,
    digest,
)

SEEN = Seen(b"cells", 0.5, b"picture")
FACE_AND_PIN = {"face_and_pin": ["always"]}


@pytest.fixture
def door(model, config, pins):
    config.write_text(WIRING)
    with LearningDoor(model, config, "s12") as door:
        yield door


def play(door, *script):
    """Each step is a near miss, a match, a second face, a card, a PIN, or seconds to wait."""
    learner = door.gate.learner
    for step in script:
        if step == "near":
            learner.saw_near_miss("s12", SEEN, door.clock.now)
        elif step == "match":
            learner.saw_member(face := Face("s12", "face", "match"), SEEN._replace(picture=None))
            door.gate.present(face)
        elif step == "company":
            learner.saw_other_face()
        elif step == CARD:
            door.gate.offer("card", CARD)
        else:
            door.type(step) if isinstance(step, str) else door.wait(step)


def test_only_their_own_key_in_time_vouches_for_a_near_miss(door):
    cases = [
        (["near", 14, PIN], [("key", digest(PIN))]),
        ([CARD, 14, "near"], [("key", digest(CARD, "card"))]),
        (["near", "11111111", PIN], [("key", digest(PIN))]),
        (["near", PIN, "near", "near"], [("key", digest(PIN))]),
        (["near", PIN, 16, "near"], [("key", digest(PIN)), ("offer", None)]),
        (["near"], [("offer", None)]),
        (["near", 16, PIN], [("offer", None)]),
        ([PIN, 16, "near"], [("offer", None)]),
        (["near", OTHERS_PIN], []),
        (["near", PIN, 5, OTHERS_PIN], []),
        (["near", DURESS], []),
        ([DURESS, "near", PIN], []),
        (["company", 10, "near", PIN], []),
        (["near", PIN, 10, "company"], []),
    ]
    for script, expected in cases:
        play(door, 60, *script)
        assert [(each.kind, each.key) for each in door.sightings()] == expected, script
        door.gate.sightings.revise(lambda _: None)


def test_a_hundred_tries_open_nothing_and_push_out_no_vouched_visit(door):
    play(door, "near", PIN, 60, *["near", 16] * 110)
    assert door.kinds() == ["key", *["offer"] * 99]
    assert [each.code for each in door.events("granted")] == ["pin"]


def test_a_key_that_does_not_open_by_itself_vouches_for_nothing(door):
    door.obey(modes={"card_and_pin": ["always"]})
    play(door, "near", CARD, PIN)
    assert door.gate.is_unlocked() and door.kinds() == ["offer"]


def test_a_near_miss_is_asked_for_a_key_only_where_that_can_help(door):
    cases = [
        ({}, True),
        ({"learns": False}, True),
        ({"not_learnt": ("m",)}, True),
        ({"reads": ()}, False),
        ({"reads": ("card",), "member": {"cards": ()}}, False),
        ({"member": {"is_revoked": True}}, False),
        ({"modes": FACE_AND_PIN}, False),
    ]
    for rules, is_asked in cases:
        door.obey(**rules)
        play(door, 60, "near")
        assert (door.gate.sign() and door.gate.sign().sign) == ("key" if is_asked else None), rules
    assert not door.events("granted")


def test_a_duress_pin_gets_the_signs_of_the_real_one(door):
    signs = []
    for pin in (PIN, DURESS, NEWCOMERS_PIN, NEWCOMERS_DURESS):
        door.signs = []
        play(door, 60, pin, 1, "near", 4, 1)
        signs.append(door.signs)
    assert signs == [["granted"]] * 2 + [["granted", "turn"]] * 2


def test_a_grant_is_reported_once_the_lock_has_opened(door):
    play(door, "match")
    assert [(x.kind, x.person, x.cells) for x in door.sightings()] == [("grant", "m", b"cells")]
    door.obey(modes=FACE_AND_PIN)
    play(door, 60, "match", 60, "match", DURESS, 60, DURESS, "match")
    assert door.kinds() == ["grant"]
    play(door, 60, "match", PIN)
    assert door.kinds() == ["grant", "grant"]


def test_another_key_round_a_recognised_face_drops_its_sighting(door):
    def way_out():
        door.gate.offer("card", CARD, is_way_out=True)

    for spoiler in (
        lambda: door.type(OTHERS_PIN),
        lambda: door.type(DURESS),
        lambda: door.gate.offer("card", "999"),
        lambda: door.gate.offer("pass", "unknown"),
        lambda: door.gate.refuse_pin(DURESS, Event("denied", "wrong-pin", "unread")),
        way_out,
    ):
        play(door, 60)
        spoiler()
        play(door, 14, "match", 60, "match", 14)
        spoiler()
        assert door.kinds() == []
    for script in ([OTHERS_PIN, 16, "match", 16, OTHERS_PIN], [CARD, "match", "11111111", PIN]):
        play(door, 60, *script)
        assert door.kinds() == ["grant"], script
        door.gate.sightings.revise(lambda _: None)


def test_a_key_that_has_vouched_still_casts_doubt_on_the_next_face():
    vouching, hers, his = Vouching(), Mock(person="m"), Mock(person="o")
    vouching.hold(hers, 0, 0)
    vouching.note(Happening(14, "m", "her key", is_key=True))
    assert vouching.due(16) == [(hers, "her key")]
    vouching.hold(his, 17, 17)
    assert vouching.due(40) == []


def test_a_picture_goes_only_while_the_site_keeps_snapshots(door):
    door.obey(keeps_snapshots=True)
    play(door, "near")
    assert [each.picture for each in door.sightings()] == [b"picture"]
    door.obey(keeps_snapshots=False)
    assert [each.picture for each in door.sightings()] == [None]


def test_what_is_held_goes_with_its_ground(door, other_model):
    for change in (
        {"member": None},
        {"member": {"is_revoked": True}},
        {"member": {"is_face_withheld": True}},
        {"not_learnt": ("m",)},
        {"learns": False},
        {"recognizer": Recognizer.load(other_model)},
    ):
        play(door, 60, "match", 60, "match", "near", PIN)
        assert len(door.gate.sightings.waiting()) == 1
        door.obey(**change)
        door.obey()
        assert door.kinds() == [], change


def test_a_new_pin_drops_what_the_old_one_vouched_for(door):
    play(door, "near", PIN)
    assert door.kinds() == ["key"]
    door.obey(member={"pin": digest("90817263")})
    assert door.kinds() == []


def test_an_invitation_to_enrol_ends_in_doubt_and_with_time(door):
    learner = door.gate.learner
    for script in (["company"], [OTHERS_PIN], [21]):
        play(door, NEWCOMERS_PIN)
        invitation = learner.invitation
        assert invitation
        play(door, *script)
        learner.end_enrolment(invitation, SEEN)
    play(door, NEWCOMERS_DURESS)
    learner.end_enrolment(learner.invitation, SEEN)
    assert door.kinds() == []
    door.obey(enrolling={"n": door.clock.calendar()})
    play(door, NEWCOMERS_PIN)
    assert learner.invitation is None
