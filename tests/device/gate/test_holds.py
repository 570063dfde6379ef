"""Holding a door open, and the faults of the disk that must keep it locked."""

import threading
from datetime import timedelta

import pytest

from doors import history
from facevote_access.credentials import Remote
from facevote_access.protocol import Command
from facevote_device.audit import journal
from facevote_device.audit.writer import LogWriter
from facevote_device.gate.standing import RETRY
from facevote_device.state.endings import ENDED
from facevote_device.state.folder import DoorState
from standing_doors import LOCK

pytestmark = pytest.mark.slow
ACTS = ("remote", "denied", "unlocked", "locked")


def hold(minutes):
    return Command("hold", "Mia", minutes=minutes)


def test_a_hold_is_logged_and_ends_on_time_whatever_the_calendar_does(office):
    door = office.door.obey(hold(0.1))
    assert door.open_state.until == office.console.time.now + timedelta(seconds=6)
    door.set_clock_error(hours=-6)
    assert door.wait(seconds=5).is_unlocked and not door.wait(seconds=1).is_unlocked
    assert door.logged(*ACTS) == [("remote", "hold"), ("unlocked", "hold"), ("locked", "hold")]
    assert "Mia" in door.last("remote").reason


def test_a_hold_that_is_mistyped_late_or_not_allowed_opens_nothing(office):
    door = office.door
    for minutes in (0, -1, 721, float("inf"), float("nan")):
        assert door.obey(hold(minutes)).last("fault").code == "command-ignored"
    door.obey(hold(5), age=4)
    assert not door.core.gate.hold(Remote("over MQTT"), 5)
    assert history(door.step().pins(LOCK)) == [False]
    assert door.logged(*ACTS) == [("denied", "remote-off")]


def test_a_hold_takes_the_place_of_the_last(office):
    door = office.door.obey(hold(720)).obey(hold(1)).obey(hold(1))
    assert door.wait(seconds=59).is_unlocked and not door.wait(seconds=1).is_unlocked


@pytest.mark.parametrize("end", ["restart", "lock now", "lock-down", "doubt", "the owner's word"])
def test_a_hold_that_has_been_ended_never_comes_back(office, end):
    door = office.door.obey(hold(60))
    assert door.is_unlocked
    if end == "restart":
        door.restart()
    elif end == "lock now":
        office.lock_now()
    elif end == "lock-down":
        assert not office.set(locked_down=True).is_unlocked
        office.set(locked_down=False)
    elif end == "doubt":
        assert not office.edit_settings("[lock]", "[lokc]").is_unlocked
        office.edit_settings("[lokc]", "[lock]")
    else:
        assert not office.set(may_stand_open=False).is_unlocked
        office.set(may_stand_open=True)
    assert not door.wait(seconds=2 * RETRY).is_unlocked
    assert door.obey(hold(1)).is_unlocked


def test_a_hold_hands_over_to_the_hours_and_back_with_no_gap(office):
    door = office.door.obey(hold(0.2))
    office.set(unlock_hours=["Mon 12:00-12:01"], first_person_in=False)
    for second in range(70):
        if second == 40:
            door.obey(hold(0.5))
        assert door.is_unlocked
        door.wait(seconds=1)
    assert history(door.pins(LOCK)) == [False, True, False]
    causes = [code for _, code in door.logged("unlocked")]
    assert causes == ["hold", "open-hours", "hold"]


def test_lock_now_stops_a_hold_that_is_waiting_for_the_disk(office, monkeypatch):
    door, put = office.door, LogWriter.put

    def put_and_lock(writer, record, *rest):
        if record.event.kind == "remote":
            door.core.gate.lock_now("over MQTT")
        return put(writer, record, *rest)

    monkeypatch.setattr(LogWriter, "put", put_and_lock)
    door.obey(hold(60)).wait(seconds=2 * RETRY)
    assert history(door.pins(LOCK)) == [False]
    assert door.logged(*ACTS) == [("denied", "hold"), ("locked", "lock-now")]


def test_an_opening_that_the_log_takes_too_late_is_taken_back(office, monkeypatch):
    is_free, put = threading.Event(), LogWriter.put
    with monkeypatch.context() as patch:
        patch.setattr(journal, "COMMIT_TIMEOUT", 0.01)
        patch.setattr(LogWriter, "put", lambda *all: is_free.wait(30) and put(*all))
        door = office.set(unlock_hours=["Mon 08:00-18:00"], first_person_in=False)
        is_free.set()
    assert history(door.pins(LOCK)) == [False] and not door.logged("unlocked")
    assert door.wait(seconds=RETRY).is_unlocked


def test_a_log_that_fails_locks_the_door(office):
    door = office.door.obey(hold(60))
    door.logged()
    door.core.reporter.journal.is_failing = True
    assert not door.step().is_unlocked and door.last("locked").code == "log"
    assert not door.wait(seconds=2 * RETRY).is_unlocked


def test_it_does_not_open_on_a_disk_that_could_not_take_a_lock_now(office):
    door = office.open_by_hours()
    ended = DoorState(door.config).folder / ENDED
    write = DoorState.write

    def fail(state, name, data):
        if name == ENDED:
            raise OSError("the disk is read-only")
        write(state, name, data)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(DoorState, "write", fail)
        door.core.gate.lock_now("over MQTT")
        assert not door.restart().step().is_unlocked and door.open_state.obstacle == "state"
    assert not door.wait(seconds=2 * RETRY).is_unlocked
    assert door.last("recovered").code == "state" and door.wait(days=1).is_unlocked
    ended.write_bytes(ended.read_bytes()[:20])
    assert not door.restart().is_unlocked and door.wait(days=1).is_unlocked
