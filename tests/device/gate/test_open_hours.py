"""Open hours at a door: when they begin, and all that ends them."""

from datetime import UTC, datetime

import pytest

from device.gate.offices import WEEKDAYS
from doors import history
from facevote_access.credentials import Remote
from facevote_access.open_messages import OpenState
from facevote_access.protocol import Command
from facevote_device.state.endings import ENDED
from facevote_device.state.folder import DoorState
from standing_doors import BUTTON, CONTACT, INDICATOR, LOCK
from support import run

SIX = datetime(2030, 1, 7, 18, tzinfo=UTC)


def test_each_period_and_each_start_waits_for_a_member(office):
    door = office.set(unlock_hours=WEEKDAYS).wait(seconds=30)
    assert door.open_state == OpenState(until=SIX, is_waiting=True) and not door.is_unlocked
    door.offer("pin", office.pin).wait(seconds=8)
    assert door.open_state == OpenState("open-hours", SIX)
    assert history(door.pins(LOCK)) == [False, True]  # the relay never blinks
    assert not door.pins(INDICATOR).state  # or a buzzer would sound all day
    said = run("check", "--config", door.config).stdout
    assert f"It stands open for anyone {WEEKDAYS[0]}, once a member has come in." in said
    assert door.logged("granted", "unlocked", "locked") == [
        ("granted", "pin"),
        ("unlocked", "pin"),
        ("unlocked", "open-hours"),
    ]
    assert not door.restart().is_unlocked
    assert door.offer("pin", office.pin).is_unlocked
    door.is_cut_off = True
    assert door.wait(seconds=(SIX - office.console.time.now).total_seconds() - 1).is_unlocked
    assert not door.wait(seconds=1).is_unlocked
    assert door.last("locked").code == "open-hours"
    door.wait(hours=13, minutes=59).offer("pin", office.pin)  # a minute too early
    assert not door.wait(minutes=5).is_unlocked
    assert door.offer("pin", office.pin).is_unlocked


def test_hours_that_never_end_ask_for_a_member_each_day(office):
    door = office.set(unlock_hours=["always"])
    assert door.offer("pin", office.pin).wait(hours=11, minutes=59).is_unlocked
    assert not door.wait(minutes=1).is_unlocked and door.open_state.is_waiting
    assert door.offer("pin", office.pin).is_unlocked


def test_hours_that_never_end_pass_midnight_but_keep_lock_now_and_holidays(office):
    office.console.call("POST", "holidays", {"day": "2030-01-10", "name": "A feast"})
    door = office.set(unlock_hours=["Mon-Fri", "Sat-Sun"], first_person_in=False)
    door.wait(hours=11, minutes=59, seconds=56).pins(LOCK).clear_states()
    door.wait(seconds=8)
    assert history(door.pins(LOCK)) == [True]  # the relay does not click
    assert not office.lock_now().wait(hours=23, minutes=59).is_unlocked
    assert door.wait(minutes=1).is_unlocked
    assert not door.wait(days=1).is_unlocked
    assert door.wait(days=1).is_unlocked


def test_only_a_member_who_comes_in_freely_is_the_first_person(office):
    console = office.console
    guest = console.call("POST", "passes", {"name": "Gus", "ends": "2030-01-08T00:00:00Z"})
    duress = console.call("POST", f"people/{office.ada}/pin", {"duress": True})["pin"]
    door = office.set(unlock_hours=WEEKDAYS)
    for arrive in (
        lambda: door.offer("pass", guest["code"]),
        lambda: door.offer("pin", office.pin, is_way_out=True),
        lambda: door.core.gate.present(Remote("a manager", True)),
        lambda: door.set_input(BUTTON, True),
        lambda: door.offer("pin", duress),
        lambda: door.offer("pin", office.pin),  # whoever forced her is still there
    ):
        door.pins(LOCK).clear_states()
        arrive()
        door.wait(seconds=6)
        assert history(door.pins(LOCK)) == [False, True, False]
    assert door.wait(minutes=15).offer("pin", office.pin).is_unlocked


@pytest.mark.slow
@pytest.mark.parametrize("hours_wrong", [0, -3, 3, None])
def test_no_restart_or_clock_shortens_the_wait_after_a_duress_pin(office, hours_wrong):
    duress = office.console.call("POST", f"people/{office.ada}/pin", {"duress": True})["pin"]
    door = office.set(unlock_hours=WEEKDAYS)
    door.is_cut_off = True
    if hours_wrong is None:
        assert door.become_pi().clock.known_time() is None
    else:
        door.set_clock_error(hours=hours_wrong)
    door.offer("pin", duress)
    assert door.last("alarm").code == "duress"
    door.set_clock_error().is_cut_off = False
    assert not door.restart().restart().offer("pin", office.pin).is_unlocked
    assert b"duress" not in DoorState(door.config).read(ENDED)
    assert not door.wait(minutes=14).offer("pin", office.pin).is_unlocked
    assert door.wait(minutes=1).offer("pin", office.pin).is_unlocked
    assert door.restart().offer("pin", office.pin).is_unlocked


def test_after_a_start_it_lets_people_in_but_stands_open_only_after_the_wait(office):
    door = office.set(unlock_hours=WEEKDAYS).start_again()
    assert not door.core.gate.hold(Remote("a manager", True), 5)
    assert "yet to hear from its console" in door.last("denied").reason
    assert not door.offer("pin", office.pin).is_unlocked and door.last("unlocked").code == "pin"
    assert door.wait(seconds=11).open_state == OpenState(obstacle="starting")
    assert door.wait(seconds=3).open_state == OpenState("open-hours", SIX)


@pytest.mark.slow
def test_a_command_to_lock_during_the_wait_ends_the_period(office):
    door = office.open_by_hours().start_again()
    door.core.gate.relock()
    assert not door.wait(seconds=30).is_unlocked and door.open_state.is_ended


@pytest.mark.slow
def test_a_holiday_has_no_open_hours(office):
    door = office.open_by_hours()
    office.console.call("POST", "holidays", {"day": "2030-01-07", "name": "A feast"})
    assert not door.sync().offer("pin", office.pin).is_unlocked
    assert door.wait(days=1).is_unlocked


@pytest.mark.parametrize("how", ["console", "cut link", "late command", "at the door", "relock"])
@pytest.mark.slow
def test_lock_now_ends_the_period_for_good(office, how):
    door = office.open_by_hours()
    if how == "console":
        office.lock_now()
    elif how == "cut link":
        door.is_cut_off = True
        assert office.lock_now().is_unlocked
        office.console.restart()  # which forgets the command
        door.is_cut_off = False
        door.sync()
    elif how == "late command":
        door.obey(Command("lock", "Mia"), age=600)
    elif how == "at the door":
        door.core.gate.lock_now("over MQTT")
    else:
        door.core.gate.relock()
    assert not door.is_unlocked and door.last("locked").code == "lock-now"
    assert not door.restart().sync().offer("pin", office.pin).is_unlocked
    assert door.open_state == OpenState(until=SIX, is_ended=True)
    assert not office.set(unlock_hours=["Mon-Fri 12:00-20:00"]).is_unlocked
    assert door.wait(days=1).restart().is_unlocked


@pytest.mark.parametrize("hours", [-48, -6, 30, 24 * 400])
@pytest.mark.slow
def test_lock_now_outlives_a_clock_that_is_put_right(office, hours):
    door = office.open_by_hours()
    true_time = door.clock.known_time
    door.clock.known_time = lambda: true_time() + hours * (SIX - SIX.replace(hour=17))
    door.core.gate.lock_now("over MQTT")
    door.clock.known_time = true_time
    assert not door.wait(seconds=2).is_unlocked and not door.restart().is_unlocked
    assert door.wait(days=2).is_unlocked


@pytest.mark.parametrize("is_heard", [True, False])
def test_lifting_a_lock_down_opens_nothing(office, is_heard):
    door = office.open_by_hours()
    door.is_cut_off = not is_heard
    assert office.set(locked_down=True).is_unlocked != is_heard
    door.is_cut_off = False
    assert not office.set(locked_down=False).offer("pin", office.pin).is_unlocked
    assert door.wait(days=1).is_unlocked


@pytest.mark.slow
def test_a_lock_down_also_ends_a_period_that_begins_during_it(office):
    door = office.open_by_hours()
    office.set(locked_down=True).wait(days=1)
    assert not office.set(locked_down=False).is_unlocked and door.open_state.is_ended


@pytest.mark.parametrize(
    "code", ["rules-in-doubt", "remote-off", "no-access", "clock-not-set", "unpaired"]
)
@pytest.mark.slow
def test_whatever_is_in_doubt_or_withdrawn_locks_it(office, code):
    door = office.open_by_hours()
    if code == "rules-in-doubt":
        office.edit_settings("[lock]", "[lokc]")
    elif code == "remote-off":
        office.edit_settings("remote_unlock = true", "remote_unlock = false")
    elif code == "no-access":
        office.set(may_stand_open=False)
    elif code == "clock-not-set":
        door.is_cut_off = True
        door.become_pi()
    else:
        office.console.call("DELETE", f"doors/{door.id}")
        door.sync()
    assert not door.is_unlocked
    assert door.open_state == OpenState(obstacle=code.replace("unpaired", "locked-down"))
    assert not door.core.gate.hold(Remote("a manager", True), 5) and not door.step().is_unlocked


@pytest.mark.slow
def test_the_alarms_rest_while_it_stands_open_and_no_longer(office):
    door = office.open_by_hours()
    door.set_input(CONTACT, True).wait(seconds=8).set_input(CONTACT, False)
    door.set_input(CONTACT, True)
    for _ in range(5):
        door.wait(seconds=8)
    assert history(door.pins(LOCK)) == [False, True] and not door.logged("alarm")
    office.lock_now().wait(seconds=29)
    assert not door.logged("alarm")
    door.wait(seconds=1).set_input(CONTACT, False).set_input(CONTACT, True)
    assert door.logged("alarm") == [("alarm", "held-open"), ("alarm", "forced-open")]


@pytest.mark.slow
def test_a_door_that_is_propped_all_day_raises_its_alarm_again(office):
    door = office.door.set_input(BUTTON, True).set_input(CONTACT, True).wait(seconds=30)
    office.open_by_hours()
    assert not door.core.gate.conditions()
    office.lock_now().wait(seconds=30)
    assert door.logged("alarm") == [("alarm", "held-open")] * 2


@pytest.mark.slow
def test_the_end_of_the_hours_does_not_cut_short_the_way_out(office):
    door = office.open_by_hours().wait(hours=5, minutes=59, seconds=58)
    assert door.set_input(BUTTON, True).wait(seconds=4).is_unlocked
    assert not door.wait(seconds=1).is_unlocked and door.last("locked").code == "open-hours"


@pytest.mark.slow
def test_a_lock_that_moves_to_another_pin_is_shut_first(office):
    door = office.open_by_hours()
    office.edit_settings(f"pin = {LOCK}", "pin = 18")
    assert not door.is_unlocked and door.pins(18).state
