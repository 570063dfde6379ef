"""The doorbell, holds and Lock now, through a real broker."""

import json
from contextlib import contextmanager

import pytest

from doors import broker, history, subscriber
from facevote_device.gate.doorbell import Doorbell
from support import free_port, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.needs("mosquitto")]


class Remote:
    def __init__(self, paired, client):
        self.paired, self.door, self.client = paired, paired.door, client

    def send(self, command, age=0, retain=False, **more):
        """Send a command a second after the last, and return its text."""
        self.door.clock.now += 1
        sent = self.door.clock.calendar().timestamp() - age
        text = json.dumps({"command": command, "time": sent, **more})
        self.client.publish("facevote/front/command", text, retain=retain)
        return text

    def state(self, leaf):
        return dict(self.client.heard).get(f"facevote/front/{leaf}")

    def shows(self, leaf, payload):
        self.paired.step_until(lambda: self.state(leaf) == payload)

    def settle(self):
        """Messages are taken in order, so a ring shows that all before it have been."""
        count = len(self.door.events("ring"))
        # A new bell knows of no earlier ring, so its limit does not apply.
        self.door.core.reporter.doorbell = Doorbell(self.door.clock, self.door.core.gate.report)
        self.client.publish("facevote/front/ring", "")
        wait_until(lambda: self.door.events("ring")[count:])


@pytest.fixture
def connected(paired, tmp_path):
    @contextmanager
    def connected(remote_unlock=True, before=lambda client: None, **opening):
        port = free_port()
        mqtt = f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\ntls = false\ndoor = "front"\n'
        mqtt += f"remote_unlock = {json.dumps(remote_unlock)}\n"
        paired.config.write_text(paired.config.read_text() + mqtt)
        paired.console.call("PATCH", f"doors/{paired.id}", opening)
        paired.device.sync()
        with broker(tmp_path, port), subscriber(port) as client:
            before(client)
            with paired.running():
                remote = Remote(paired, client)
                remote.shows("availability", "online")
                yield remote

    return connected


def test_a_message_rings_unless_it_is_retained_and_opens_nothing(connected, pins):
    def leave_a_ring(client):
        client.publish("facevote/front/ring", "PRESS", retain=True)

    with connected(False, leave_a_ring, may_stand_open=True) as remote:
        leave_a_ring(remote.client)
        remote.door.wait_for("fault", "it is retained")
        assert not remote.door.events("ring")
        remote.send("HOLD", minutes=5)
        for payload in (b"\xff", *["PRESS"] * 50):
            remote.client.publish("facevote/front/ring", payload)
        ring = json.loads(wait_until(lambda: remote.state("doorbell")))
        assert (ring["event_type"], ring["code"]) == ("ring", "bell-message")
        buttons = {
            x.split("/")[3] for x, config in remote.client.heard if "/button/" in x and config
        }
        assert buttons == {"ring"}
    assert len(remote.door.events("ring")) == 1 and history(pins.pin(17)) == [False]


def test_a_hold_needs_the_owners_word(connected, pins):
    with connected() as remote:
        remote.send("HOLD", minutes=5)
        assert remote.door.wait_for("denied").code == "hold"
        assert json.loads(remote.state("opening"))["obstacle"]
    assert history(pins.pin(17)) == [False]


def test_only_a_fresh_hold_with_an_end_opens_and_only_once(connected, pins):
    with connected(may_stand_open=True) as remote:
        remote.send("HOLD")
        remote.door.wait_for("fault", "needs minutes")
        for minutes in (0, -1, 721, "5", None, True, float("inf"), float("nan")):
            remote.send("HOLD", minutes=minutes)
        remote.send("HOLD", age=60, minutes=5)
        remote.send("HOLD", retain=True, minutes=5)
        remote.settle()
        assert history(pins.pin(17)) == [False]

        sent = remote.send("HOLD", minutes=0.05)
        remote.shows("standing_open", "ON")
        assert json.loads(remote.state("opening"))["cause"] == "hold" and pins.pin(17).state
        remote.door.show([None] * 4, interval=1)
        remote.shows("standing_open", "OFF")
        remote.shows("lock", "LOCKED")
        remote.client.publish("facevote/front/command", sent)
        remote.settle()
    assert history(pins.pin(17)) == [False, True, False]


@pytest.mark.parametrize("command", ["LOCK", "LOCK_NOW"])
def test_a_lock_ends_the_open_hours_however_late_it_is(connected, pins, command):
    hours = {"unlock_hours": ["Mon 08:00-18:00"], "first_person_in": False}
    with connected(may_stand_open=True, **hours) as remote:
        remote.shows("standing_open", "ON")
        remote.send(command, age=9999)
        remote.shows("standing_open", "OFF")
        remote.door.show([None] * 3, interval=10)
        assert json.loads(remote.state("opening"))["is_ended"]
    assert history(pins.pin(17)) == [False, True, False]


def test_a_hold_that_was_sent_before_lock_now_does_not_open_after_it(connected, pins):
    with connected(may_stand_open=True) as remote:
        remote.door.clock.now += 10
        remote.send("LOCK_NOW")
        remote.send("HOLD", age=2, minutes=5)
        remote.door.wait_for("fault", "no newer")
        assert history(pins.pin(17)) == [False]
        remote.send("LOCK_NOW", age=-9999)  # a wrong clock must not shut later commands out
        remote.send("HOLD", minutes=5)
        remote.shows("standing_open", "ON")
    assert history(pins.pin(17)) == [False, True, False]
