import json
import os
import shutil
import subprocess
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from benchmarks.data import ROOT
from consoles import ADA, STRANGER, Console, traces
from doors import SteppedDoor, broker, history, lock_settings, running_door
from facevote_access.signs import TURN_INSTRUCTION
from readers import Keyboard
from support import free_port, wait_until

PYTHON = Path(os.environ.get("FACEVOTE_HASS_PYTHON", "/nowhere"))
pytestmark = [
    pytest.mark.needs("mosquitto"),
    pytest.mark.skipif(not PYTHON.exists(), reason="FACEVOTE_HASS_PYTHON names no Home Assistant"),
]


class House:
    def __init__(self, folder, port):
        self.output, self._folder, self._port = folder / "told", folder, port
        shutil.copytree(ROOT / "blueprints", folder / "blueprints/automation")

    @contextmanager
    def running(self):
        command = [
            PYTHON,
            "-P",
            ROOT / "tests/home_assistant.py",
            self._folder,
            str(free_port()),
            str(self._port),
        ]
        with (
            self.output.open("ab") as told,
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=told) as self.child,
        ):
            yield

    def told(self):
        assert self.child.poll() is None
        return [json.loads(line) for line in self.output.read_text().split("\n")[:-1]]

    def states(self, entity):
        return [x["state"] for x in self.told() if x.get("entity_id") == entity and "state" in x]

    def attributes(self, entity):
        return [x for x in self.told() if x.get("entity_id") == entity][-1]["attributes"]

    def press(self, button):
        self.call("button", "press", {"entity_id": f"button.front_{button}"})

    def wait(self, entity, state):
        wait_until(lambda: self.states(entity)[-1:] == [state], 60, 0.05)

    def effects(self):
        """The blueprints' notes, and how often they have unlocked the smart lock."""
        told, smart = self.told(), {"entity_id": ["lock.smart"]}
        unlocks = [x for x in told if x.get("service") == "unlock" and x["service_data"] == smart]
        return [x["message"] for x in told if "message" in x], len(unlocks)

    def call(self, *service):
        self.child.stdin.write(json.dumps(service).encode() + b"\n")
        self.child.stdin.flush()


def test_a_real_home_assistant(tmp_path):
    port, pad = free_port(), Keyboard(tmp_path / "pad", "keypad")
    house = House(tmp_path / "house", port)
    mqtt = f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\ntls = false\ndoor = "front"\n'
    settings = (
        lock_settings(seconds=1) + pad.settings + mqtt + "remote_unlock = true\nsnapshots = true\n"
    )
    with closing(pad), broker(tmp_path, port) as server, Console(tmp_path / "site") as console:
        ada = console.add("Ada", ADA)
        _, duress = (
            console.call("POST", f"people/{ada}/pin", {"duress": x})["pin"] for x in (False, True)
        )
        with console.pair(tmp_path / "door", settings=settings) as door:
            with house.running():
                house.wait("lock.front_lock", "locked")
                for entity in ("camera", "door_alarm", "lock_down", "problem", "turn_wanted"):
                    house.wait(f"binary_sensor.front_{entity}", "off")
                house.wait("sensor.front_problem_cause", "none")
                assert [door.visit(x) for x in (STRANGER, ADA)] == ["unknown", "Ada"]
                house.wait("sensor.front_last_refusal", "stranger")
                wait_until(lambda: house.effects() == (["front: a stranger was refused"], 1))
                house.wait("lock.smart", "locked")
                assert door.visit(ADA) == "Ada"
                wait_until(lambda: house.states("sensor.front_last_person").count("Ada") == 2)
                wait_until(lambda: house.effects()[1] == 2)
                assert house.states("image.front_last_visitor")[-1].startswith("20")
                assert traces(door.folder, b"JFIF") == []  # the log keeps none for that
                house.wait("lock.smart", "locked")

                house.call("lock", "unlock", {"entity_id": "lock.front_lock"})
                wait_until(lambda: door.events("remote"))
                assert door.after(pad.type, f"{duress}#") == ("Ada", "pin")
                expected = ["front: a stranger was refused", "front: a duress PIN (Ada)"], 3
                wait_until(lambda: house.effects() == expected)
                house.wait("lock.smart", "locked")

                # The last event was a grant, seconds ago. Nothing that follows may repeat it.
                door.kill()
                house.wait("event.front_visit", "unavailable")
                door.start()
                house.wait("lock.front_lock", "locked")
                assert door.visit(ADA) == "Ada"
                expected = expected[0], 4
                wait_until(lambda: house.effects() == expected)
                house.wait("lock.smart", "locked")
                count = len(house.states("lock.front_lock"))
            with house.running():
                wait_until(lambda: house.states("lock.front_lock")[count:], 60)
                house.wait("lock.front_lock", "locked")
                server.kill()
                server.wait()
                house.wait("lock.front_lock", "unavailable")
                with broker(tmp_path, port):
                    house.wait("lock.front_lock", "locked")
                    console.call("PATCH", f"doors/{door.id}", {"locked_down": True})
                    house.wait("binary_sensor.front_lock_down", "on")
                    door.camera.showing = door.camera.showing[:1]
                    house.wait("binary_sensor.front_camera", "on")
                    house.wait("binary_sensor.front_problem", "on")
                    assert house.states("sensor.front_problem_cause")[-1].startswith("camera")
                    assert house.effects() == expected


def test_the_blueprint_speaks_once_for_each_wanted_turn(model, config, pins, tmp_path):
    port = free_port()
    house = House(tmp_path / "house", port)
    mqtt = f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\ntls = false\ndoor = "front"\n'
    config.write_text(config.read_text() + mqtt)
    with broker(tmp_path, port), SteppedDoor(model, config) as door, house.running():
        house.wait("binary_sensor.front_turn_wanted", "off")
        house.wait("automation.ask_for_a_turn", "on")
        for count in (1, 2):
            door.core.gate.ask_for_turn(True)
            wait_until(lambda count=count: house.effects()[0] == [TURN_INSTRUCTION] * count)
            door.core.gate.ask_for_turn(False)
            house.wait("binary_sensor.front_turn_wanted", "off")


@pytest.mark.slow
def test_the_ring_open_hours_a_hold_lock_now_and_a_fire(pins, tmp_path):
    port, standing = free_port(), "binary_sensor.front_standing_open"
    house = House(tmp_path / "house", port)
    settings = lock_settings() + "[console]\nremote_unlock = true\n[fire]\npin = 26\n"
    settings += f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\ntls = false\ndoor = "front"\n'
    start, end = (datetime.now() + timedelta(hours=hours) for hours in (-2, 2))
    hours = {"may_stand_open": True, "unlock_hours": [f"Mon-Sun {start:%H:%M}-{end:%H:%M}"]}

    def stands_open(cause):
        house.wait(standing, "on" if cause else "off")
        house.wait("lock.front_lock", "unlocked" if cause else "locked")
        assert house.attributes(standing)["cause"] == cause
        assert pins.pin(17).state == bool(cause)

    with broker(tmp_path, port) as server, house.running(), Console(tmp_path / "site") as console:
        console.add("Ada", ADA)
        paired = console.pair(tmp_path / "door", settings=f"{settings}remote_unlock = true\n")
        with closing(paired.camera), running_door(paired.model, paired.config) as door:
            paired.sync()
            stands_open(None)
            house.wait("automation.doorbell", "on")
            house.press("ring")
            rang = ["front: the bell was rung over MQTT"]
            wait_until(lambda: house.effects()[0] == rang)
            wait_until(lambda: console.get(f"doors/{paired.id}/ring")["ring"])

            console.call("PATCH", f"doors/{paired.id}", hours)
            wait_until(lambda: house.attributes(standing)["is_waiting"])
            door.doorstep.person = ADA
            stands_open("open-hours")
            door.doorstep.person = None
            house.press("lock_now")
            stands_open(None)
            wait_until(lambda: house.attributes(standing)["is_ended"])

            house.press("hold_open_for_an_hour")
            stands_open("hold")
            until = datetime.fromisoformat(house.attributes(standing)["until"])
            assert timedelta(minutes=55) < until - datetime.now(until.tzinfo) <= timedelta(hours=1)
            house.call("lock", "lock", {"entity_id": "lock.front_lock"})
            stands_open(None)

            house.call("automation", "trigger", {"entity_id": "automation.hold"})
            stands_open("hold")
            pins.pin(26).drive_low()
            house.wait("binary_sensor.front_fire_input", "on")
            stands_open(None)
            wait_until(lambda: house.attributes("event.front_alarm")["event_type"] == "fire")

            server.kill()
            server.wait()
            house.wait("event.front_doorbell", "unavailable")
            with broker(tmp_path, port):
                house.wait("binary_sensor.front_fire_input", "on")
                assert house.effects()[0] == [*rang, "front: the fire input is active"]
    assert history(pins.pin(17)) == [False, True] * 3 + [False]
