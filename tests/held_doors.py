"""A real door's process on mock pins whose levels outlive that process."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from support import wait_until

# As on a Pi, one process at a time can claim a pin, and its level outlives that process.
PINS = """
import fcntl, os, pathlib, signal, time
from gpiozero.pins.mock import MockPin

LEVELS, claim, change = os.environ["LEVELS"], MockPin.output_with_state, MockPin._change_state

def claim_alone(pin, state):
    pin.levels = open(LEVELS, "a", buffering=1)
    fcntl.flock(pin.levels, fcntl.LOCK_EX | fcntl.LOCK_NB)
    claim(pin, state)
    print(int(state), file=pin.levels)

def change_and_record(pin, state):
    if hasattr(pin, "levels"):
        print(int(state), file=pin.levels)
    return change(pin, state)

def claim_input(pin, pull):
    pin.claimed_at = time.monotonic()
    pull_input(pin, pull)

def read(pin):
    wire = pathlib.Path(LEVELS).with_name(pin.info.name)
    if not wire.exists():
        return pin._state
    level, lag = wire.read_text().split()
    return bool(int(level)) if time.monotonic() - pin.claimed_at >= float(lag) else pin._state

pull_input, MockPin.input_with_pull, MockPin._get_state = MockPin.input_with_pull, claim_input, read
MockPin.output_with_state, MockPin._change_state = claim_alone, change_and_record
signal.signal(signal.SIGUSR1, lambda *_: time.sleep(3600))  # it hangs the main thread
"""


class Board:
    """The pins of a door, through all its runs. They are files in `folder`."""

    def __init__(self, door, folder):
        self._door, self._folder, self._levels = door, folder, folder / "levels"
        (folder / "sitecustomize.py").write_text(PINS)

    def start_door(self):
        """Start the door, and forget the levels that its relay had before."""
        self._levels.write_text("")
        path = os.pathsep.join(filter(None, [str(self._folder), os.environ.get("PYTHONPATH")]))
        with patch.dict(os.environ, PYTHONPATH=path, LEVELS=str(self._levels)):
            return self._door.start()

    def set_input(self, number, level, lag=0):
        """For `lag` seconds after each claim, the pin has only the level that it is pulled to."""
        (new := self._folder / "new").write_text(f"{level} {lag}")
        new.replace(self._folder / f"GPIO{number}")

    def is_unlocked(self):
        return self._levels.read_text().split()[-1] == "1"

    def openings(self):
        """Count how often the relay has opened in this run."""
        return "".join(self._levels.read_text().split()).count("01")


@contextmanager
def held_open(door, folder):
    """Start a paired door that may stand open, hold it open, and kill it afterwards."""
    board = Board(door, folder)
    door.is_unlocked = board.is_unlocked

    def is_held_open():
        door.console.api.post(f"doors/{door.id}/hold", json={"minutes": 60})
        return door.is_unlocked()

    try:
        board.start_door().sync()
        assert not door.is_unlocked()  # the last run's hold is gone
        wait_until(is_held_open, pause=0.5)
        yield door
    finally:
        door.kill()
