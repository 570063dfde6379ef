"""A page that is older than a locking at the door cannot hold that door open."""

from contextlib import closing

import pytest

from device.gate.offices import Office
from facevote_access.open_messages import OpenState
from standing_doors import FIRE

pytestmark = pytest.mark.slow


@pytest.fixture
def office(tmp_path):
    with closing(Office(tmp_path)) as office:
        office.owner = office.console.owner()
        office.door.sync()  # it now reports that it may stand open
        yield office


def hold_form(office):
    page = f"/doors/{office.door.id}"
    return office.owner.form(page, f"{page}/hold")


def reported(door):
    door.step().logged()
    return door.sync()


def pass_a_fire(door):
    door.set_input(FIRE, True).wait(seconds=5).set_input(FIRE, False).wait(seconds=30)


@pytest.mark.parametrize("is_held", [True, False])
@pytest.mark.parametrize("end", [lambda x: x.core.gate.lock_now("locked over MQTT"), pass_a_fire])
def test_only_a_page_drawn_after_the_doors_own_locking_holds_it(office, end, is_held):
    door = office.door
    if is_held:
        hold_form(office).save(minutes="5")
        assert reported(door.sync()).is_unlocked
    old = hold_form(office)
    end(door)
    assert not reported(door).is_unlocked
    answer = old.send(minutes="15")
    assert not door.sync().is_unlocked
    assert answer.status_code == 409 and "told to lock in the meantime" in answer.text
    hold_form(office).save(minutes="15")
    assert door.sync().is_unlocked


def test_a_fire_counts_before_its_event_has_come(office):
    old, fire = hold_form(office), OpenState(is_fire=True)
    office.door.sync(opening=fire)
    assert old.send().status_code == 409
    fresh = hold_form(office)
    office.door.sync(opening=fire)
    assert fresh.send().status_code == 303


def test_the_doors_answer_to_the_consoles_lock_now_is_no_new_locking(office):
    hold_form(office).save()
    assert office.door.sync().is_unlocked
    office.console.call("POST", f"doors/{office.door.id}/lock")
    fresh = hold_form(office)
    assert not reported(office.door.sync()).is_unlocked
    fresh.save()
    assert office.door.sync().is_unlocked
