"""What rings a door's bell, how often it may ring, and that a ring opens nothing."""

import random
from contextlib import closing
from itertools import pairwise

import pytest
from osdp import commands

from doors import WIRING, HandClock, SteppedDoor, history
from facevote_access.events import Event
from facevote_device.gate.doorbell import Doorbell
from facevote_device.settings.reading import load_settings
from facevote_models.errors import FacevoteError
from readers import Keyboard, Peripheral
from support import wait_until


def press(door, pin, level=False):
    for state in (level, not level):
        pin.drive_high() if state else pin.drive_low()
        door.core.doorway.poll()
        door.core.doorway.poll()


def rings(door):
    """Return the code of each ring. Events come in order, so a reload shows that all have come."""
    count = len(door.events("reloaded"))
    door.core.gate.report(Event("reloaded", "reload", "a mark"))
    wait_until(lambda: door.events("reloaded")[count:])
    return [each.code for each in door.events("ring")]


@pytest.mark.parametrize("level", ["low", "high"])
def test_the_button_rings_and_opens_nothing(model, config, pins, level):
    config.write_text(f'{WIRING}[doorbell]\npin = 25\npressed = "{level}"\n')
    with SteppedDoor(model, config) as door:
        assert rings(door) == []
        for _ in range(3):
            press(door, pins.pin(25), level == "high")
        assert rings(door) == ["bell-button"] and door.core.gate.sign().sign == "rang"
        door.clock.now += 10
        assert door.core.gate.sign() is None
        press(door, pins.pin(25), level == "high")
        assert rings(door) == ["bell-button"] * 2
    assert history(pins.pin(17)) == [False]


def test_a_stuck_button_rings_once(model, config, pins):
    config.write_text(f"{WIRING}[doorbell]\npin = 25\n")
    with SteppedDoor(model, config) as door:
        pins.pin(25).drive_low()
        for _ in range(5):
            door.core.doorway.poll()
            door.clock.now += 100
        assert rings(door) == ["bell-button"]


def test_a_button_can_be_fitted_while_the_door_runs(model, config, pins):
    with SteppedDoor(model, config) as door:
        config.write_text(f"{WIRING}[doorbell]\npin = 25\n")
        door.reload()
        press(door, pins.pin(25))
        assert rings(door) == ["bell-button"]


def test_a_request_for_a_turn_comes_back_after_a_ring(model, config, pins):
    with SteppedDoor(model, config) as door:
        gate = door.core.gate
        gate.ask_for_turn(True)
        gate.ring("bell-button")
        assert gate.sign().sign == "rang"
        door.clock.now += 2
        assert gate.sign().sign == "turn"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("[doorbell]\npin = 17", "17"),
        ("[doorbell]\npin = 99", "pin"),
        ('[doorbell]\npin = 25\npressed = "down"', "pressed"),
        ('[readers.pad]\nkind = "keypad"\ndevice = "/dev/null"\nbell_key = "5"', "bell_key"),
        ('[readers.pad]\nkind = "keypad"\ndevice = "/dev/null"\nbell_key = "F1"', "bell_key"),
    ],
)
def test_a_mistyped_bell_is_refused(config, settings, words):
    config.write_text(f"{WIRING}{settings}\n")
    with pytest.raises(FacevoteError, match=words):
        load_settings(config)


@pytest.mark.parametrize("seed", range(5))
def test_rings_are_limited_but_the_bell_never_falls_silent(seed):
    chance, clock, rang = random.Random(seed), HandClock(), []
    bell = Doorbell(clock, lambda event: rang.append(clock.now))
    for _ in range(3000):
        clock.now += chance.choices([0.1, 3, 11, 70, 700], [400, 100, 30, 3, 1])[0]
        bell.ring("bell-button")
        assert clock.now - rang[-1] < 60
    assert min(later - earlier for earlier, later in pairwise(rang)) >= 10
    assert max(sum(start <= x < start + 600 for x in rang) for start in rang) <= 15


@pytest.mark.parametrize("key", "#*")
def test_a_key_of_the_pin_rings_only_between_pins(model, config, pins, tmp_path, key):
    with closing(Keyboard(tmp_path / "pad", "keypad")) as pad:
        config.write_text(f'{WIRING}{pad.settings}bell_key = "{key}"\n')
        with SteppedDoor(model, config) as door:
            pad.type("12*123456#")
            assert door.wait_for("denied").code == "wrong-pin" and rings(door) == []
            pad.type(key)
            assert door.wait_for("ring").code == "bell-key"


@pytest.mark.slow
def test_an_osdp_key_rings_and_the_reader_says_so(model, config, pins, tmp_path):
    with closing(Peripheral(tmp_path / "line", has_display=True)) as reader:
        config.write_text(f'{WIRING}{reader.settings}bell_key = "A"\n')
        with SteppedDoor(model, config) as door:
            # What is typed before the session has begun is dropped.
            wait_until(lambda: reader.type("A") or door.events("ring"), pause=2)
            wait_until(lambda: reader.commands(commands.Text))
            assert reader.commands(commands.Text)[0].data.strip() == "THE BELL RANG"
            assert reader.signs == [("Amber", 1)] and rings(door) == ["bell-key"]
    assert history(pins.pin(17)) == [False]
