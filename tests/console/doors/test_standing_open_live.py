"""From the console's calls to the pin of a whole live door, and back to the pages."""

import pytest

from consoles import words_on
from facevote_device.hardware.fire import SETTLES
from paired_doors import paired_site

pytestmark = pytest.mark.slow

LOCK, FIRE = 17, 22


class Office:
    def __init__(self, paired, pins):
        self.paired, self.console, self.pins = paired, paired.console, pins
        self.owner, self.path = paired.console.owner(), f"doors/{paired.id}"

    def call(self, method, path, body=None):
        """Make a call, and wait until the door has its effect on the rules."""
        self.console.call(method, path, body)
        self.settle()

    def settle(self):
        self.paired.step_until(lambda: self.console.get(self.path)["has_rules"])
        self.paired.door.show([None] * 2, 0)

    def set(self, **changes):
        self.call("PATCH", self.path, changes)

    def is_unlocked(self):
        return bool(self.pins.pin(LOCK).state)

    def shows(self, words, page="/"):
        self.paired.step_until(lambda: words in words_on(self.owner.page(page)))

    def pass_time(self, minutes):
        self.console.time.advance(minutes=minutes)
        self.paired.door.show([None], minutes * 60)
        self.paired.step_until(lambda: self.console.get(self.path)["online"])


@pytest.fixture
def office(tmp_path, pins, monkeypatch):
    with paired_site(tmp_path, monkeypatch) as paired:
        paired.config.write_text(paired.config.read_text() + f"[fire]\npin = {FIRE}\n")
        with paired.running() as door:
            paired.console.time.advance(seconds=SETTLES)
            door.show([None], SETTLES)
            paired.step_until(lambda: not door.core.doorway.fire.is_unknown)
            office = Office(paired, pins)
            office.set(may_stand_open=True, unlock_hours=["Mon-Fri 08:00-18:00"])
            yield office


def test_a_day_at_the_front_door(office):
    office.shows("once a member comes in")
    assert not office.is_unlocked()
    office.paired.door.core.gate.offer("pin", office.paired.pin)
    office.shows("Unlocked until 18:00")
    office.call("POST", f"{office.path}/lock")
    office.shows("were ended early")
    assert not office.is_unlocked()

    office.call("POST", f"{office.path}/hold", {"minutes": 30})
    office.shows("Held open until 12:30")
    assert office.is_unlocked()
    office.pass_time(31)
    office.shows("were ended early")
    assert not office.is_unlocked()
    for words in ("The open hours have begun", "Locked in the console", "Stands open"):
        office.shows(words, "/history?show=open")


def test_a_lock_now_reaches_a_door_that_was_cut_off(office):
    def is_missed():  # a poll that was already on its way may yet arrive
        office.console.time.advance(seconds=10)
        return "may be standing open" in office.owner.page("/")

    office.set(first_person_in=False)
    office.shows("Unlocked until 18:00")
    office.paired.device.is_cut_off = True
    office.paired.step_until(is_missed)
    office.console.call("POST", f"{office.path}/lock")
    office.console.time.advance(seconds=10)  # so the command is dropped, and the revision must do
    office.shows("though it was told to lock")
    assert office.is_unlocked()
    office.paired.device.is_cut_off = False
    office.shows("were ended early")
    assert not office.is_unlocked()


@pytest.mark.parametrize("on_fire", ["end-open-hours", "stay-locked", "release"])
def test_a_fire_and_an_evacuation(office, on_fire):
    office.set(on_fire=on_fire, first_person_in=False)
    office.shows("Unlocked until 18:00")
    office.call("POST", "evacuation")
    office.shows("Released until 14:00" if on_fire == "release" else "Locked", "/evacuation")
    assert office.is_unlocked() == (on_fire == "release")
    office.call("DELETE", "evacuation")
    office.shows("were ended early")
    assert not office.is_unlocked()

    office.pins.pin(FIRE).drive_low()
    office.shows("its fire input is active")
    office.shows("Released" if on_fire == "release" else "Locked")
    assert office.is_unlocked() == (on_fire == "release")
    office.pins.pin(FIRE).drive_high()
    office.shows("were ended early")
    assert not office.is_unlocked()
    office.shows("The fire input is active", "/history?show=alarm")


@pytest.mark.parametrize("ending", ["lock-down", "lock now", "at the door"])
def test_a_release_that_was_ended_stays_so_through_a_renewal(office, ending):
    office.set(on_fire="release")
    office.call("POST", "evacuation")
    office.pass_time(1)
    office.call("POST", "evacuation/renew")
    office.shows("Released until 14:01")
    if ending == "lock-down":
        office.set(locked_down=True)
        office.shows("which wins over a fire", "/evacuation")
        office.set(locked_down=False)
    elif ending == "lock now":
        office.call("POST", f"{office.path}/lock")
    else:
        office.paired.door.core.gate.lock_now("locked over MQTT")
        office.shows("Locked over MQTT", "/history?show=open")
    assert not office.is_unlocked()
    office.pass_time(1)
    office.call("POST", "evacuation/renew")
    office.shows("It is not released", "/evacuation")
    assert not office.is_unlocked()
