"""A real door's process that stands open, and then dies, freezes or hangs. No service runs it."""

import os
import signal

import psutil
import pytest

from consoles import ADA, Console
from facevote_device.hardware.lease import LEASE
from facevote_device.hardware.locks import watchdog
from held_doors import held_open
from support import wait_until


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
def door(paired_door, tmp_path):
    with held_open(paired_door, tmp_path) as door:
        (door.watchdog,) = children_of(door.child.pid)
        yield door
    assert "Traceback" not in door.output.read_text()


def children_of(process):
    return [child.pid for child in psutil.Process(process).children()]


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
