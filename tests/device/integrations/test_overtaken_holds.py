"""A hold over MQTT that was sent before a locking, and comes after it."""

import json
from contextlib import closing

import pytest

from device.gate.offices import Office
from facevote_device.integrations.mqtt_commands import Commands
from standing_doors import FIRE

pytestmark = pytest.mark.slow


@pytest.fixture
def office(tmp_path):
    with closing(Office(tmp_path)) as office:
        mqtt = '[mqtt]\nhost = "127.0.0.1"\ndoor = "front"\nremote_unlock = true\n'
        office.edit_settings("[log]", f"{mqtt}[log]").restart()
        office.commands = Commands(office.door.core.gate, office.door.clock)
        office.door.wait(seconds=10)
        yield office


def send(office, command, time):
    office.commands.obey(json.dumps({"command": command, "time": time, "minutes": 5}).encode())
    return office.door.step()


def now(office):
    return office.door.clock.calendar().timestamp()


def lock_down(office):
    office.set(locked_down=True)
    office.set(locked_down=False)


def fire(office):
    office.door.set_input(FIRE, True).wait(seconds=1)
    assert office.door.open_state.is_fire


def evacuation(office):
    office.console.call("POST", "evacuation")
    office.door.sync()


def lock_over_mqtt(office):
    send(office, "LOCK", now(office))


@pytest.mark.parametrize("end", [Office.lock_now, lock_down, fire, evacuation, lock_over_mqtt])
def test_only_a_hold_that_is_dated_after_the_latest_locking_opens(office, end):
    before = now(office) - 0.5
    end(office)
    office.door.wait(seconds=2)
    assert not send(office, "HOLD", before).is_unlocked
    assert send(office, "HOLD", now(office) - 0.5).is_unlocked
