"""A restore opens no door: not by old hours, a lost Lock now, or an old evacuation."""

import pytest

from consoles import words_on
from in_process_door import InProcessDoor
from restores import WITNESSES, accept, back_up, held, restore

OPEN = {
    "may_stand_open": True,
    "unlock_hours": ["Mon-Fri 08:00-18:00"],
    "first_person_in": False,
    "on_fire": "release",
}


@pytest.fixture
def office(local, front):
    local.call("PATCH", f"doors/{front.id}", OPEN)
    return front.sync()


def told(door):
    return door.sync().sync().setup.rules.site.opening


@pytest.mark.parametrize("witness", WITNESSES)
def test_the_stricter_settings_and_the_latest_lock_now_hold(local, office, witness):
    backup = back_up(local)
    later = {"unlock_hours": ["Mon 10:00-20:00"], "first_person_in": True, "on_fire": "stay-locked"}
    local.call("PATCH", f"doors/{office.id}", later)
    local.call("PATCH", f"doors/{office.id}", {"may_stand_open": False})
    locked_at = told(office).locked_at
    restore(local, backup, witness)

    now = told(office)
    assert (now.may_stand_open, now.hours) == (False, ("Mon 10:00-18:00",))
    assert (now.first_person_in, now.on_fire) == (True, "stay-locked")
    assert now.locked_at >= locked_at
    kinds = ["first-person-in", "may-stand-open", "on-fire", "open-hours"]
    assert [kind for kind, _ in held(local)] == kinds
    assert "release the lock" in words_on(local.owner().page("/restore"))
    accept(local)
    assert {name: office.state[name] for name in OPEN} == OPEN


@pytest.mark.parametrize("witness", WITNESSES)
def test_an_evacuation_does_not_come_back(local, office, witness):
    local.call("POST", "evacuation")
    backup = back_up(local)
    local.call("DELETE", "evacuation")
    restore(local, backup, witness)
    assert told(office).evacuation_until is None


def test_an_evacuation_that_is_going_on_outlives_a_restore(local, office):
    backup = back_up(local)
    local.call("POST", "evacuation")
    restore(local, backup)
    assert told(office).evacuation_until


@pytest.mark.parametrize("witness", WITNESSES)
def test_the_word_does_not_pass_to_a_later_device(local, office, witness, tmp_path):
    backup = back_up(local)
    new = InProcessDoor(local, tmp_path / "new", id=office.id)
    restore(local, backup, witness)
    if witness == "the door":
        new.pair(id=office.id)
    assert not told(new).may_stand_open
