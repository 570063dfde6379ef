"""What a door does for its fire input and for an evacuation."""

import pytest

from facevote_access.protocol import Command
from facevote_console.doors import evacuation
from facevote_console.site.core import TERMINAL
from facevote_console.site.since import newest_change
from standing_doors import BUTTON, FIRE

pytestmark = pytest.mark.slow
HOLD = Command("hold", "Mia", minutes=600)


@pytest.fixture(params=["fire", "evacuation"])
def alarm(request, office):
    """A function that begins or ends one kind of alarm."""

    def switch(is_on):
        if request.param == "fire":
            return office.door.set_input(FIRE, is_on)
        (evacuation.start if is_on else evacuation.all_clear)(office.console.site, TERMINAL)
        return office.door.sync()

    switch.code = request.param
    return switch


def test_by_default_it_ends_the_hours_and_the_hold_for_good(office, alarm):
    door = office.open_by_hours().obey(HOLD)
    assert not alarm(True).is_unlocked and door.last("locked").code == alarm.code
    door.core.gate.offer("pin", office.pin)
    assert door.is_unlocked  # members still get in
    assert not alarm(False).wait(seconds=20).restart().is_unlocked
    assert door.wait(days=1).is_unlocked


def test_a_door_that_stays_locked_takes_no_command_but_lets_people_out(office, alarm):
    door = office.open_by_hours(on_fire="stay-locked")
    alarm(True)
    for command in (HOLD, Command("unlock", "Mia")):
        assert not door.obey(command).is_unlocked
    assert door.logged("denied") == [("denied", alarm.code)] * 2
    assert door.set_input(BUTTON, True).is_unlocked
    assert not alarm(False).wait(seconds=6).is_unlocked and door.obey(HOLD).is_unlocked


def test_a_release_outlives_a_restart_and_ends_with_the_alarm(office, alarm):
    door = office.open_by_hours(on_fire="release")
    assert alarm(True).restart().is_unlocked and door.logged("unlocked")[-1][1] == alarm.code
    assert not alarm(False).is_unlocked and door.last("locked").code == alarm.code


@pytest.mark.parametrize("end", ["lock-down", "lock now"])
def test_a_lock_down_or_lock_now_wins_over_a_release(office, alarm, end):
    door = office.set(on_fire="release")
    assert alarm(True).is_unlocked
    if end == "lock-down":
        assert not office.set(locked_down=True).is_unlocked
        office.set(locked_down=False)
    else:
        office.lock_now()
    assert not door.is_unlocked and not door.restart().is_unlocked
    alarm(False).wait(seconds=1)
    assert alarm(True).is_unlocked


def test_a_renewal_does_not_undo_a_lock_now_that_the_console_never_heard_of(office):
    site, door = office.console.site, office.set(on_fire="release")
    evacuation.start(site, TERMINAL)
    assert door.sync().is_unlocked
    door.core.gate.lock_now("over MQTT")
    door.wait(hours=1)
    evacuation.renew(site, TERMINAL, newest_change(site))
    assert not door.sync().wait(hours=1.5).restart().is_unlocked


def test_every_release_has_an_end_with_the_console_away(office, alarm):
    door = office.set(on_fire="release")
    alarm(True).is_cut_off = True
    hours = 12 if alarm.code == "fire" else 2
    assert door.wait(hours=hours, seconds=-1).is_unlocked
    assert not door.wait(seconds=1).is_unlocked and not door.restart().is_unlocked


def test_a_restart_does_not_make_a_release_longer(office):
    office.set(on_fire="release")
    door = office.door.set_input(FIRE, True).wait(hours=11).restart()
    assert door.wait(minutes=59).is_unlocked and not door.wait(minutes=1).is_unlocked


def test_an_input_on_a_new_pin_keeps_the_door_locked_until_it_has_settled(office):
    door = office.open_by_hours()
    assert not office.edit_settings(f"pin = {FIRE}", "pin = 16").is_unlocked
    assert door.last("locked").code == "starting" and door.wait(seconds=2).is_unlocked


def test_the_input_raises_an_alarm_however_short_it_is(office):
    door = office.open_by_hours()
    for drive in (door.pins(FIRE).drive_low, door.pins(FIRE).drive_high):
        drive()
        door.core.doorway.poll()
        door.core.doorway.poll()  # the main thread sees nothing of it
    assert not door.step().is_unlocked
    assert door.logged("alarm", "recovered") == [("alarm", "fire"), ("recovered", "fire")]
