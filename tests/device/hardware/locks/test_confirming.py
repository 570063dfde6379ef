"""Only what a lock has confirmed is reported, however late it answers."""

import pytest

from doors import HandClock, lock_settings
from facevote_device.hardware import fittings
from facevote_device.hardware.doorway import Doorway
from facevote_device.hardware.locks.relay import Relay
from facevote_device.settings import schema
from facevote_device.settings.reading import parse_settings
from support import wait_until


class LateLock:
    """It answers a command only when it is waited for, with the next of `answers`."""

    def __init__(self):
        self.state, self.answers, self.told = "locked", [], []

    def unlock(self, seconds):
        return self._begin("unlock")

    def lock(self):
        return self._begin("lock")

    def _begin(self, command):
        self.told.append(command)
        self.state = "moving"
        return self.state

    def wait(self):
        self.state = self.answers.pop(0)
        return self.state


class Rig:
    def __init__(self, monkeypatch):
        self.lock, self.clock, self.events = LateLock(), HandClock(), []
        monkeypatch.setattr(fittings, "make_lock", lambda *_: self.lock)
        self.doorway = Doorway(None, self.clock, self.events.append, lambda: None, lambda: False)
        self.doorway.change(parse_settings(lock_settings(seconds=5)))

    @property
    def kinds(self):
        return [event.kind for event in self.events]


@pytest.fixture
def rig(monkeypatch):
    return Rig(monkeypatch)


def test_a_late_lock_is_unlocked_until_it_says_that_it_is_locked(rig):
    rig.lock.answers = ["unlocked", "locked"]
    assert rig.doorway.unlock("face")
    rig.clock.now += 5
    rig.doorway.tick()
    assert rig.lock.told == ["unlock", "lock"] and rig.kinds == ["unlocked"]
    assert rig.doorway.is_unlocked
    rig.lock.wait()
    rig.doorway.tick()
    assert rig.kinds == ["unlocked", "locked"] and not rig.doorway.is_unlocked


@pytest.mark.parametrize("answer", ["jammed", "unknown", "locked"])
def test_an_unlock_that_is_not_confirmed_is_no_unlock_and_is_withdrawn(rig, answer):
    rig.lock.answers = [answer]
    assert not rig.doorway.unlock("face", opened=lambda: rig.events.append("granted"))
    assert rig.lock.told == ["unlock", "lock"] and not rig.events


@pytest.mark.parametrize("answer", ["locked", "jammed", "unknown"])
def test_a_stop_calls_the_lock_shut_only_on_its_word(rig, answer):
    rig.lock.answers = ["unlocked", answer]
    rig.doorway.unlock("face")
    assert rig.doorway.close() == (answer == "locked") == ("locked" in rig.kinds)
    assert not rig.doorway.unlock("face") and rig.lock.told == ["unlock", "lock"]


def test_a_relay_knows_its_state_until_its_pin_fails(pins, monkeypatch):
    relay = Relay(pins.pin, schema.Lock(17, "high"))
    assert (relay.state, relay.unlock(0.05)) == ("locked", "unlocked")
    wait_until(lambda: relay.state == "locked")
    monkeypatch.setattr(pins.pin(17), "_change_state", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        relay.lock()
    assert relay.wait() == "unknown"
