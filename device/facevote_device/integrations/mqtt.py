"""Publishing a door over MQTT. paho's own thread does the talking, so the door never waits."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.subscribeoptions import SubscribeOptions

from facevote_access.events import Code, Event, Record
from facevote_device.entrance import Entrance
from facevote_device.integrations.home_assistant import CONDITIONS, VISIT_EVENTS, discovery, topic
from facevote_device.integrations.mqtt_commands import Commands
from facevote_device.settings.schema import Mqtt
from facevote_device.system.clock import Clock
from facevote_models.errors import FacevoteError

KEEPALIVE = 20
REPORT_IGNORED_EVERY = 10.0  # seconds; a flood of bad commands must not fill the log
REFRESH = 1.0  # seconds between looks at the faults, whose causes change with no event
# These states follow the events, so that even the shortest unlock or opening is published.
STATES = {
    "locked": {"lock": "LOCKED"},
    "unlocked": {"lock": "UNLOCKED"},
    "opened": {"door": "ON"},
    "closed": {"door": "OFF"},
}


def make_client(settings: Mqtt, client_id: str = "") -> Client:
    """Set to connect once its loop starts, with a clean session: no command waits for it."""
    client = Client(CallbackAPIVersion.VERSION2, client_id, protocol=MQTTv5)
    client.suppress_exceptions = True  # one in a callback would silently end paho's thread
    client.reconnect_delay_set(1, 30)
    if settings.username:
        client.username_pw_set(settings.username, settings.password)
    if settings.tls:
        try:
            client.tls_set(settings.ca_file)
        except OSError as error:
            raise FacevoteError(f"mqtt.ca_file {settings.ca_file}: {error.strerror}") from None
    port = settings.port or (8883 if settings.tls else 1883)
    client.connect_async(settings.host, port, KEEPALIVE, clean_start=True)
    return client


class Bridge:
    name = "MQTT"

    def __init__(
        self,
        settings: Mqtt,
        has_contact: bool,
        door: Entrance,
        faults: Callable[[], Mapping[Code, str]],
        clock: Clock,
    ) -> None:
        """`faults` gives those that stand. They are retained, so their words must name nobody."""
        self._settings, self._discovery = settings, discovery(settings, has_contact)
        self._door, self._faults, self._commands = door, faults, Commands(door, clock)
        self._states = self._current_states()
        self._guard = threading.Lock()  # keeps a repeat of the states from overtaking a change
        self._closed = threading.Event()
        self._is_reachable = True
        self._ignored_at = float("-inf")
        self._client = make_client(settings, f"facevote-{settings.door}")
        self._client.will_set(topic(settings, "availability"), "offline", retain=True)

    def start(self) -> None:
        """Connect. Events must be delivered to it by now, or a change of state could be missed."""
        with self._guard:
            self._states = self._current_states()
        self._client.on_connect = self._connected
        self._client.on_connect_fail = lambda *_: self._report(False, "cannot connect")
        self._client.on_disconnect = lambda *_: self._report(False, "connection lost")
        self._client.on_message = self._received
        self._client.loop_start()
        threading.Thread(target=self._keep_fresh, name="MQTT states", daemon=True).start()

    def hear(self, record: Record) -> None:
        """Publish an event at most once. A late one would mislead, and the log has them all."""
        event = record.event
        if event.snapshot and self._settings.snapshots:  # first, for an automation to attach
            self._send("snapshot", event.snapshot)
        if event.kind in VISIT_EVENTS:
            self._send("event", json.dumps({"event_type": event.kind, **record.to_json()}))
        # These are never repeated: each one may fire an automation.
        if event.kind == "granted":
            self._send("person", json.dumps({"person": event.person}))
        elif event.kind == "denied":
            # To Home Assistant, a state of "unknown" means that there is none.
            self._send("refusal", "stranger" if event.code == "unknown" else event.code)
        elif event.kind == "alarm":
            self._send("alarm_event", json.dumps({"event_type": event.code, **record.to_json()}))
        elif event.kind == "ring":
            self._send("doorbell", json.dumps({"event_type": event.kind, **record.to_json()}))
        self._send_changes(STATES.get(event.kind))

    def prompt(self, is_turn_wanted: bool) -> None:
        """The door is asked afresh, so that a request that has ended is not sent late."""
        self._send_changes()

    def _keep_fresh(self) -> None:
        while not self._closed.wait(REFRESH):
            self._send_changes()

    def _send_changes(self, from_event: Mapping[str, str] | None = None) -> None:
        with self._guard:
            if self._closed.is_set():
                return
            changes = dict(from_event or {})
            for leaf, payload in self._conditions().items():
                if self._states.get(leaf) != payload:
                    changes[leaf] = payload
            for leaf, payload in changes.items():
                self._states[leaf] = payload
                self._send(leaf, payload)

    def _current_states(self) -> dict[str, str]:
        """A bridge may be made anew while the door is unlocked or open."""
        states = dict(STATES["unlocked" if self._door.is_unlocked() else "locked"])
        if (is_open := self._door.is_open()) is not None:
            states |= STATES["opened" if is_open else "closed"]
        return states | self._conditions()

    def _conditions(self) -> dict[str, str]:
        faults = self._faults()
        standing = self._door.conditions().union(faults)
        is_on = {leaf: bool(codes & standing) for leaf, codes in CONDITIONS.items()}
        is_on |= {"problem": bool(faults), "turn": self._door.is_asking_for_turn()}
        opening = self._door.open_state()
        is_on["standing_open"] = opening.cause is not None
        # The causes go first, for an automation that fires on a change to read.
        return {
            "faults": json.dumps(dict(faults)),
            "opening": msgspec.json.encode(opening).decode(),
            **{leaf: "ON" if holds else "OFF" for leaf, holds in is_on.items()},
        }

    def close(self) -> None:
        self._client.on_connect_fail = self._client.on_disconnect = self._client.on_message = None
        with self._guard:
            self._closed.set()
            if self._states["turn"] == "ON":
                self._states["turn"] = "OFF"
                self._send("turn", "OFF")
        self._send("availability", "offline")
        self._client.disconnect()
        stopping = threading.Thread(target=self._client.loop_stop, daemon=True)
        stopping.start()
        stopping.join(0.5)

    def _send(self, leaf: str, payload: str | bytes) -> None:
        is_retained = leaf in (*self._states, "availability")  # no name or face stays on the broker
        if (leaf, payload) == ("turn", "ON"):
            is_retained = False  # the broker keeps the last OFF, so a crash leaves no request
        self._client.publish(topic(self._settings, leaf), payload, retain=is_retained)

    def _connected(self, client: Client, _data: Any, _flags: Any, reason: Any, _more: Any) -> None:
        self._report(not reason.is_failure, str(reason))
        if reason.is_failure:
            return
        client.subscribe(f"{self._settings.discovery_prefix}/status")
        # A message that was published as retained keeps its flag, even when it comes at once.
        options = SubscribeOptions(retainAsPublished=True, retainHandling=2)
        client.subscribe(topic(self._settings, "ring"), options=options)
        if self._settings.remote_unlock:
            client.subscribe(topic(self._settings, "command"), options=options)
        self._announce()
        # Only here: each repeat makes Home Assistant report the last person anew.
        self._send("availability", "online")

    def _announce(self) -> None:
        for address, payload in self._discovery.items():
            self._client.publish(address, payload, retain=True)
        with self._guard:
            for leaf, payload in self._states.items():
                self._send(leaf, payload)

    def _report(self, is_reachable: bool, detail: str) -> None:
        if is_reachable != self._is_reachable:
            self._is_reachable = is_reachable
            if is_reachable:
                self._door.report(Event("recovered", "broker", "MQTT broker"))
            else:
                self._door.report(Event("fault", "broker", f"MQTT broker: {detail}"))

    def _received(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        if message.topic not in (topic(self._settings, leaf) for leaf in ("command", "ring")):
            if message.payload == b"online":
                self._announce()
            return
        problem = self._obey(message)
        if problem and time.monotonic() - self._ignored_at > REPORT_IGNORED_EVERY:
            self._ignored_at = time.monotonic()
            reason = f"ignored an MQTT command: {problem}"
            self._door.report(Event("fault", "command-ignored", reason))

    def _obey(self, message: MQTTMessage) -> str | None:
        """Carry out a command, or say why not."""
        if message.retain:
            return "it is retained"
        if message.topic == topic(self._settings, "ring"):
            self._door.ring("bell-message")
            return None
        if not self._settings.remote_unlock:
            return "remote_unlock is off"
        return self._commands.obey(message.payload)
