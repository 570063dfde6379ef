"""A key at a reader on the inside, and any grant at a door that is a way out."""

from contextlib import closing

import pytest

from doors import lock_settings
from facevote_access.credentials import Face
from facevote_device.audit.log import AuditLog
from facevote_device.entrance import Seen
from facevote_device.settings.schema import Reader, Settings
from learning_doors import CARD, DURESS, NEWCOMERS_PIN, PIN, LearningDoor
from support import wait_until

FACE = Face("s12", "face", "match")


@pytest.fixture
def door(model, config, pins):
    config.write_text(lock_settings() + '[log]\npath = "log.sqlite"\n')
    with LearningDoor(model, config, "s12") as door:
        door.log = config.with_name("log.sqlite")
        yield door


def logged(door, kind="granted"):
    with closing(AuditLog(door.log)) as log:
        return [(each.code, each.way_out) for each in log.rows() if each.event == kind]


def leave(door, kind, text):
    door.gate.offer(kind, text, is_way_out=True)


def test_each_grant_keeps_the_direction_that_it_had(door):
    door.type(PIN)
    leave(door, "card", CARD)
    door.obey(is_way_out=True)
    door.gate.present(FACE)
    assert logged(door) == [("pin", False), ("card", True), ("face", True)]


@pytest.mark.parametrize("mode", ["face_and_card", "card_and_pin"])
@pytest.mark.parametrize("is_inside_first", [True, False])
def test_a_key_inside_is_never_half_of_an_entry(door, mode, is_inside_first):
    door.obey(modes={mode: ["always"]})
    steps = [
        lambda: leave(door, "card", CARD),
        lambda: door.gate.present(FACE) if "face" in mode else door.type(PIN),
    ]
    for step in steps if is_inside_first else reversed(steps):
        step()
    door.wait(16)
    assert logged(door) == [("card", True)]
    assert wait_until(lambda: logged(door, "denied")) == [("second-factor", False)]


def test_a_key_inside_vouches_for_no_face_and_enrols_none(door):
    door.gate.learner.saw_near_miss("s12", Seen(b"cells", 0.5, b"picture"), door.clock.now)
    leave(door, "pin", PIN)
    assert door.kinds() == []
    leave(door, "pin", NEWCOMERS_PIN)
    assert door.gate.learner.invitation is None


def test_the_rules_and_the_duress_alarm_hold_inside(door):
    door.obey(member={"is_revoked": True})
    leave(door, "pin", DURESS)
    assert wait_until(lambda: logged(door, "denied")) == [("revoked", False)]
    assert logged(door, "alarm") == [("duress", False)]
    assert logged(door) == []


def test_a_reader_inside_is_no_use_to_a_visitor():
    readers = {"in": Reader("cards", "/a"), "out": Reader("keypad", "/b", way_out=True)}
    assert Settings(readers=readers).reads == ("card",)
