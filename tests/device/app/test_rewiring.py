"""A change of settings rebuilds only the part that changed."""

from collections import Counter
from contextlib import closing

import pytest

from doors import SteppedDoor, broker, history, lock_settings, subscriber
from facevote_access.credentials import Face
from facevote_access.events import Event
from facevote_device.hardware.indicators import Indicator, Lamp
from facevote_device.hardware.inputs import Contact, ExitButton
from facevote_device.hardware.locks.relay import Relay
from facevote_device.hardware.readers.reader import RunningReader
from facevote_device.integrations.mqtt import Bridge
from readers import Keyboard
from support import free_port, lines, wait_until

ADA = Face("s12", "face", "match")
PINS = "[exit_button]\npin = 27\n[contact]\npin = 22\n[indicator]\npin = 23\n[lamp]\npin = 24\n"


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def everything(tmp_path, port):
    """The settings of a door with one of each part, and two readers."""
    with (
        closing(Keyboard(tmp_path / "pad", "keypad")) as pad,
        closing(Keyboard(tmp_path / "cards", "cards")) as cards,
    ):
        mqtt = f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\ndoor = "a"\ntls = false\n'
        log = '[log]\npath = "log.sqlite"\nsnapshots = false\n'
        yield lock_settings(seconds=60) + PINS + pad.settings + cards.settings + mqtt + log


@pytest.fixture
def built(monkeypatch):
    """How often each kind of part has been made."""
    counts = Counter()
    for part in (Relay, ExitButton, Contact, Indicator, Lamp, RunningReader, Bridge):

        def counting(self, *arguments, make=part.__init__):
            counts[type(self).__name__] += 1
            make(self, *arguments)

        monkeypatch.setattr(part, "__init__", counting)
    return counts


def force_open(door, pins):
    pins.pin(22).drive_low()
    door.wait_for("closed")
    pins.pin(22).drive_high()
    door.wait_for("alarm", "forced open")


@pytest.mark.parametrize(
    ("old", "new", "rebuilt"),
    [
        ("snapshots = false", "snapshots = true", []),
        ("log.sqlite", "other.sqlite", []),
        ("pin = 17", "pin = 18", ["Relay"]),
        ("pin = 27", "pin = 26", ["ExitButton"]),
        ("pin = 22", "pin = 22\nheld_open_seconds = 99", ["Contact"]),
        ("pin = 23\n[lamp]\npin = 24", "pin = 24\n[lamp]\npin = 23", ["Indicator", "Lamp"]),
        ("readers.cards", "readers.badges", ["RunningReader"]),
        ('door = "a"', 'door = "b"', ["Bridge"]),
    ],
)
def test_only_what_changed_is_rebuilt_and_an_alarm_stands(
    model, config, pins, everything, built, old, new, rebuilt
):
    config.write_text(everything)
    with SteppedDoor(model, config) as door:
        force_open(door, pins)
        assert door.core.gate.present(ADA)
        built.clear()
        config.write_text(everything.replace(old, new))
        door.reload()
        door.wait_for("reloaded")
        door.core.doorway.poll()
        assert built == Counter(rebuilt)
        assert "forced-open" in door.core.gate.conditions()
        assert bool(pins.pin(17).state) == ("Relay" not in rebuilt)
    assert len(door.events("alarm")) == 1 and not pins.pin(17).state


def test_the_console_turns_snapshots_on_and_off(paired, pins, built):
    paired.config.write_text(paired.config.read_text() + PINS)
    with paired.running() as door:
        force_open(door, pins)
        built.clear()
        for is_on in (True, False, True):
            paired.console.call("PATCH", "settings", {"snapshots": is_on})
            paired.step_until(lambda on=is_on: door.core.rules.setup.settings.log.snapshots == on)
            assert not built and "forced-open" in door.core.gate.conditions()


def test_the_exit_button_works_while_another_part_is_slow_to_close(
    model, config, pins, everything, monkeypatch
):
    close = RunningReader.close

    def press_meanwhile(reader):
        pins.pin(27).drive_low()
        door.wait_for("unlocked", "exit")
        close(reader)

    config.write_text(everything)
    with SteppedDoor(model, config) as door:
        monkeypatch.setattr(RunningReader, "close", press_meanwhile)
        config.write_text(everything.replace("readers.cards", "readers.badges"))
        door.reload()
        assert pins.pin(17).state


def test_a_pin_that_cannot_be_had_brings_the_old_parts_back(
    model, config, pins, everything, monkeypatch
):
    def busy(_):
        raise OSError("busy")

    config.write_text(everything)
    with SteppedDoor(model, config) as door:
        force_open(door, pins)
        monkeypatch.setattr(pins.pin(25), "output_with_state", busy)
        moved = everything.replace("pin = 17", "pin = 18").replace("pin = 24", "pin = 25")
        config.write_text(moved.replace("[contact]\npin = 22\n", ""))
        door.reload()
        door.wait_for("fault", "kept the old")
        assert "forced-open" in door.core.gate.conditions()
        pins.pin(27).drive_low()
        door.wait_for("unlocked", "exit")
    assert history(pins.pin(17)) == [False, True, False] and history(pins.pin(18)) == [False]


@pytest.mark.needs("mosquitto")
def test_a_new_bridge_says_that_the_door_is_unlocked_and_open(
    model, config, pins, everything, port, tmp_path
):
    config.write_text(everything)
    with broker(tmp_path, port), subscriber(port) as client, SteppedDoor(model, config) as door:
        force_open(door, pins)
        assert door.core.gate.present(ADA)
        config.write_text(everything.replace('door = "a"', 'door = "b"'))
        door.reload()
        wait_until(lambda: ("facevote/b/availability", "online") in client.heard)
        said = {(topic.removeprefix("facevote/b/"), state) for topic, state in client.heard}
        assert said >= {("lock", "UNLOCKED"), ("door", "ON"), ("alarm", "ON")}
        assert ("lock", "LOCKED") not in said


def test_a_paired_doors_log_keeps_an_alarm_that_is_not_sent(paired):
    paired.config.write_text(paired.config.read_text().replace("[log]", "[log]\nmax_events = 100"))
    with paired.running() as door:
        paired.device.is_cut_off = True
        door.core.gate.offer("pin", paired.duress)
        for _ in range(300):
            door.core.gate.report(Event("closed", "contact", "door contact"))
    logged = [each["code"] for each in lines("log", "--config", paired.config)]
    assert "duress" in logged and len(logged) < 300
