"""A real door's process that stands open, and then dies, freezes or hangs. No service runs it."""

import os
import signal
from pathlib import Path

import pytest

from consoles import ADA, Console
from facevote_device.hardware.lease import LEASE
from facevote_device.hardware.locks import watchdog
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


@pytest.fixture(scope="module")
def paired_door(tmp_path_factory):
    folder = tmp_path_factory.mktemp("watchdog")
    with Console(folder / "site") as console:
        console.add("Ada", ADA)
        door = console.pair(folder / "front")
        console.call("PATCH", f"doors/{door.id}", {"may_stand_open": True})
        yield door
        door.camera.close()


@pytest.fixture
def door(paired_door, tmp_path, monkeypatch):
    """A door that is held open."""
    door, levels = paired_door, tmp_path / "levels"
    (tmp_path / "sitecustomize.py").write_text(PINS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("LEVELS", str(levels))
    door.is_unlocked = lambda: levels.read_text().split()[-1] == "1"

    def is_held_open():
        door.console.api.post(f"doors/{door.id}/hold", json={"minutes": 60})
        return door.is_unlocked()

    try:
        door.start().sync()
        assert not door.is_unlocked()  # the last run's hold is gone
        wait_until(is_held_open, pause=0.5)
        (door.watchdog,) = children_of(door.child.pid)
        yield door
    finally:
        door.kill()
    assert "Traceback" not in door.output.read_text()


def children_of(process):
    lists = Path(f"/proc/{process}/task").glob("*/children")
    return [int(each) for file in lists for each in file.read_text().split()]


def test_the_limits_leave_three_seconds_of_the_fifteen_for_driving_the_pin():
    assert max(LEASE, watchdog.PATIENCE + watchdog.FEED_EVERY + 1) <= 12


@pytest.mark.slow
@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGSTOP])
def test_the_watchdog_shuts_the_lock_of_a_door_that_is_dead_or_frozen(door, sent):
    door.child.send_signal(sent)
    wait_until(lambda: not door.is_unlocked(), 60)
    assert door.child.wait(20) == -signal.SIGKILL


@pytest.mark.slow
def test_the_lease_runs_out_when_the_main_loop_hangs(door):
    door.child.send_signal(signal.SIGUSR1)
    wait_until(lambda: not door.is_unlocked(), 60)
    wait_until(lambda: not children_of(door.child.pid))
    assert door.child.poll() is None  # so its exit button still works


@pytest.mark.slow
def test_it_does_not_stand_open_without_its_watchdog(door):
    os.kill(door.watchdog, signal.SIGKILL)
    wait_until(lambda: door.events("locked") and door.events("locked")[-1]["code"] == "crash")
    wait_until(lambda: door.state["status"]["opening"]["cause"] is None)
    assert not door.is_unlocked() and not children_of(door.child.pid)
