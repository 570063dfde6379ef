import json
import signal
import subprocess
import time
from contextlib import closing
from datetime import UTC, datetime

import jinja2
import pytest

from doors import SteppedDoor, broker, frames_of, history, lock_settings, running_door, subscriber
from facevote_device.vision.view_monitor import ViewMonitor
from readers import Keyboard
from support import free_port, wait_until

pytestmark = pytest.mark.needs("mosquitto")

# From Home Assistant's pages on the MQTT event, lock, button and binary sensor, and on discovery.
COMMON = {
    "name",
    "unique_id",
    "device",
    "origin",
    "availability_topic",
    "state_topic",
    "value_template",
}
KEYS = {
    "event": COMMON | {"event_types", "device_class"},
    "sensor": COMMON | {"force_update"},
    "lock": COMMON | {"command_topic", "command_template", "retain", "optimistic"},
    "binary_sensor": COMMON
    | {"device_class", "payload_on", "payload_off", "json_attributes_topic"},
    "button": COMMON | {"command_topic", "command_template", "payload_press"},
}


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def settings(tmp_path, port):
    def settings(door="front", extra="tls = false", wiring=None):
        wiring = lock_settings() if wiring is None else wiring
        mqtt = f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\ndoor = "{door}"\n{extra}\n'
        (path := tmp_path / f"{door}.toml").write_text(
            f'{wiring}\n[log]\npath = "{door}.sqlite"\n{mqtt}'
        )
        return path

    return settings


def hears(client, leaf, payload, door="front"):
    wait_until(lambda: (f"facevote/{door}/{leaf}", payload) in client.heard)


def entities(client):
    return {
        topic: json.loads(payload)
        for topic, payload in client.heard
        if topic.endswith("/config") and payload
    }


def test_two_doors_announce_themselves_and_their_visits(model, settings, pins, tmp_path, port):
    with broker(tmp_path, port), subscriber(port) as client:
        with (
            running_door(model, settings()) as front,
            running_door(model, settings("back", wiring="[contact]\npin = 22")),
        ):
            hears(client, "availability", "online")
            hears(client, "door", "ON", "back")
            hears(client, "availability", "online", "back")
            front.doorstep.person = 12
            hears(client, "lock", "UNLOCKED")
            found = entities(client)
            assert len({each["unique_id"] for each in found.values()}) == len(found) == 15 + 16
            assert all(set(config) <= KEYS[topic.split("/")[1]] for topic, config in found.items())
            visit, person = (
                found[f"homeassistant/{name}/config"]
                for name in ("event/facevote_front/visit", "sensor/facevote_front/person")
            )
            event = json.loads(dict(client.heard)[visit["state_topic"]])
            assert event["event_type"] in visit["event_types"] and event["person"] == "s12"
            value = json.loads(dict(client.heard)[person["state_topic"]])
            assert jinja2.Template(person["value_template"]).render(value_json=value) == "s12"
            assert not [
                topic for topic, payload in client.heard if "back" in topic and "s12" in payload
            ]

            client.heard.clear()
            client.publish("homeassistant/status", "online")
            wait_until(lambda: entities(client) == found)
            hears(client, "door", "ON", "back")
            assert "s12" not in str(client.heard)
            assert not [topic for topic, _ in client.heard if topic.endswith("availability")]
        with subscriber(port) as late:
            hears(late, "availability", "offline")
            hears(late, "lock", "LOCKED")
            assert "s12" not in str(late.heard)


def retained(port):
    """What a subscriber that comes now is told, by leaf."""
    with subscriber(port) as late:
        late.publish("last", "word")
        wait_until(lambda: ("last", "word") in late.heard)
    return {topic.removeprefix("facevote/front/"): payload for topic, payload in late.heard}


def is_now(client, leaf, payload):
    wait_until(lambda: dict(client.heard).get(f"facevote/front/{leaf}") == payload)


def test_a_wanted_turn_is_never_left_standing(model, settings, pins, tmp_path, port):
    with broker(tmp_path, port), subscriber(port) as client:
        with SteppedDoor(model, settings()) as door:
            is_now(client, "turn", "OFF")
            for is_wanted, state in ((True, "ON"), (False, "OFF"), (True, "ON")):
                door.core.gate.ask_for_turn(is_wanted)
                is_now(client, "turn", state)
            assert retained(port)["turn"] == "OFF"  # as a crash would leave it

            client.heard.clear()
            settings(extra="tls = false\nsnapshots = true")  # which needs a new connection
            door.reload()
            hears(client, "turn", "OFF")
            hears(client, "availability", "online")
            is_now(client, "turn", "ON")
        is_now(client, "turn", "OFF")


def test_a_turn_that_ended_during_an_outage_is_not_sent(model, settings, pins, tmp_path, port):
    with SteppedDoor(model, settings()) as door:
        with broker(tmp_path, port), subscriber(port) as client:
            door.core.gate.ask_for_turn(True)
            wait_until(lambda: retained(port).get("availability") == "online", pause=0.1)
        door.wait_for("fault", "MQTT")
        door.core.gate.ask_for_turn(False)
        with broker(tmp_path, port), subscriber(port) as client:
            is_now(client, "turn", "OFF")
            assert ("facevote/front/turn", "ON") not in client.heard


def faults_become(port, *codes):
    """Returns all that the broker keeps, once it shows just these faults."""

    def kept():
        states = retained(port)
        is_right = list(json.loads(states.get("faults", '["none yet"]'))) == list(codes)
        return is_right and states.get("problem") == ("ON" if codes else "OFF") and states

    return wait_until(kept, pause=0.05)


def test_each_standing_fault_is_kept_with_its_cause(model, settings, pins, tmp_path, port):
    with broker(tmp_path, port), SteppedDoor(model, config := settings()) as door:
        door.show(frames_of((2,)))
        faults_become(port)
        door.show([None], 5)
        states = faults_become(port, "camera-lost")
        sensor = json.loads(states["homeassistant/sensor/facevote_front/faults/config"])
        cause = jinja2.Template(sensor["value_template"])
        assert cause.render(value_json=json.loads(states["faults"])).startswith("camera lost")
        assert cause.render(value_json={}) == "none"
        assert len(cause.render(value_json={"too-dark": "dark " * 99})) <= 255
        door.show(frames_of((2,)))
        faults_become(port)

        config.write_text(config.read_text() + '[access]\nrevoked = ["s122"]\n')
        door.reload()
        assert "s12" in door.wait_for("fault", "no face opens").reason
        assert "s12" not in str(faults_become(port, "rules-in-doubt"))
        settings(wiring=lock_settings().replace("check = false", "check = true"))
        door.reload()
        assert "no spoof check" in faults_become(port, "no-spoof-check")["faults"]
        settings(wiring=lock_settings() + '[modes]\nface_and_pin = ["always"]\n')
        door.reload()
        assert "needs a keypad" in faults_become(port, "reader")["faults"]
        with closing(Keyboard(tmp_path / "pad", "keypad")) as pad:
            settings(wiring=lock_settings() + pad.settings)
            door.reload()
            faults_become(port)
        faults_become(port, "reader")


def test_a_new_fault_of_the_view_leaves_the_camera_topic_alone(
    model, settings, pins, tmp_path, port, monkeypatch
):
    with broker(tmp_path, port), SteppedDoor(model, settings()):
        monkeypatch.setattr(ViewMonitor, "faults", {"too-dark": "too dark: add a lamp"})
        states = faults_become(port, "too-dark")
        assert states["camera"] == "OFF" and "add a lamp" in states["faults"]
        # Without the spoof check, faces get in whatever the scene is like.
        monkeypatch.setattr(ViewMonitor, "faults", {"scene-unknown": "scene unknown"})
        assert faults_become(port)["camera"] == "ON"


def command(age=0.0):
    return json.dumps({"command": "UNLOCK", "time": time.time() - age})


def test_remote_unlock_is_off_by_default(model, settings, pins, tmp_path, port):
    with broker(tmp_path, port), subscriber(port) as client, running_door(model, settings()):
        hears(client, "availability", "online")
        client.publish("facevote/front/command", command())
        time.sleep(0.5)
    assert history(pins.pin(17)) == [False]


def test_only_a_fresh_command_unlocks(model, settings, pins, tmp_path, port):
    topic = "facevote/front/command"
    with broker(tmp_path, port), subscriber(port) as client:
        client.publish(topic, command(-3), retain=True)
        with running_door(model, settings(extra="tls = false\nremote_unlock = true")) as door:
            hears(client, "availability", "online")
            client.publish(topic, command(), retain=True)
            for payload in (
                command(30),
                command(-30),
                "UNLOCK",
                b"\xff",
                "[" * 9999,
                '{"command": "UNLOCK"}',
            ):
                client.publish(topic, payload)
            door.wait_for("fault", "ignored")
            time.sleep(0.3)
            assert history(pins.pin(17)) == [False]

            lock = entities(client)["homeassistant/lock/facevote_front/lock/config"]
            sent = jinja2.Template(lock["command_template"]).render(
                value="UNLOCK", now=lambda: datetime.now(UTC)
            )
            client.publish(lock["command_topic"], sent, retain=lock["retain"])
            door.wait_for("locked")
            client.publish(topic, sent)
            time.sleep(0.3)
    assert history(pins.pin(17)) == [False, True, False] and len(door.events("remote")) == 1


def test_remote_unlock_and_lock_work_while_the_rules_are_in_doubt(
    model, settings, pins, tmp_path, port
):
    config = settings(extra="tls = false\nremote_unlock = true", wiring=lock_settings(seconds=60))
    with broker(tmp_path, port), subscriber(port) as client, running_door(model, config) as door:
        hears(client, "availability", "online")
        config.write_text("broken [")
        door.wait_for("fault", "no face opens")
        client.publish("facevote/front/command", command())
        hears(client, "lock", "UNLOCKED")
        client.publish("facevote/front/command", '{"command": "LOCK", "time": 0}')
        assert door.wait_for("locked").code == "remote"
        assert history(pins.pin(17)) == [False, True, False]


def test_a_dead_or_stalled_broker_does_not_hold_up_the_door(model, settings, pins, tmp_path, port):
    with running_door(model, settings()) as door:
        door.wait_for("fault", "MQTT")
        door.doorstep.person = 12
        door.wait_for("locked")
        with broker(tmp_path, port) as server, subscriber(port) as client:
            door.wait_for("recovered", "MQTT")
            hears(client, "lock", "LOCKED")
            hears(client, "availability", "online")
            assert "s12" not in str(client.heard) and "granted" not in str(
                [payload for topic, payload in client.heard if topic.endswith("/event")]
            )
            server.send_signal(signal.SIGSTOP)
            door.doorstep.person = 5
            door.wait_for("locked", count=2)
            server.send_signal(signal.SIGCONT)
    assert history(pins.pin(17)) == [False, True, False, True, False]


@pytest.mark.needs("openssl", "mosquitto_passwd")
def test_tls_and_credentials(model, settings, pins, tmp_path, port):
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem"
    certify += " -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    for line in (certify, "mosquitto_passwd -b -c passwords door hunter2"):
        subprocess.run(line.split(), cwd=tmp_path, check=True, capture_output=True)
    secured = f"certfile {tmp_path}/ca.pem\nkeyfile {tmp_path}/key.pem\n"
    secured += f"password_file {tmp_path}/passwords"
    login = 'username = "door"\npassword = "hunter2"\n'
    with broker(tmp_path, port, secured), running_door(model, settings(extra=login)) as door:
        door.wait_for("fault", "cannot connect")  # nobody vouches for the certificate
        settings(extra=login.replace("hunter2", "wrong") + 'ca_file = "ca.pem"')
        door.wait_for("fault", "Not authorized")
        from facevote_device.diagnostics.doctor import _broker
        from facevote_device.settings.reading import load_settings

        assert _broker(load_settings(tmp_path / "front.toml")).status == "fail"
        assert _broker(load_settings(settings(extra=login + 'ca_file = "ca.pem"'))).status == "ok"
        door.wait_for("reloaded", count=2)
        faults = len(door.events("fault"))
        time.sleep(1)
        assert len(door.events("fault")) == faults
