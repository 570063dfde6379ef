"""A real door's process that is held open, on a mock pin whose level outlives that process."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from support import wait_until

# As on a Pi, one process at a time can claim a pin, and its level outlives that process.
PINS = """
import fcntl, os, signal, time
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

MockPin.output_with_state, MockPin._change_state = claim_alone, change_and_record
signal.signal(signal.SIGUSR1, lambda *_: time.sleep(3600))  # it hangs the main thread
"""


@contextmanager
def held_open(door, folder):
    """Start a paired door that may stand open, hold it open, and kill it afterwards."""
    levels = folder / "levels"
    (folder / "sitecustomize.py").write_text(PINS)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    door.is_unlocked = lambda: levels.read_text().split()[-1] == "1"

    def is_held_open():
        door.console.api.post(f"doors/{door.id}/hold", json={"minutes": 60})
        return door.is_unlocked()

    try:
        with patch.dict(os.environ, PYTHONPATH=path, LEVELS=str(levels)):
            door.start().sync()
        assert not door.is_unlocked()  # the last run's hold is gone
        wait_until(is_held_open, pause=0.5)
        yield door
    finally:
        door.kill()
