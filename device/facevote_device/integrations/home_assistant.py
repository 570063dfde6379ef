"""A door's MQTT topics, and how Home Assistant discovers them."""

import json
from importlib.metadata import version
from typing import Any

from facevote_access.events import Code
from facevote_device.settings.schema import Mqtt

VISIT_EVENTS = ["granted", "denied", "exit", "remote", "alarm", "fault"]
ALARMS = ["forced-open", "held-open", "duress", "pin-guessing", "tamper", "fire"]
# A topic is ON while any of its conditions stands.
CONDITIONS: dict[str, set[Code]] = {
    "alarm": {"forced-open", "held-open", "tamper"},
    "camera": {"camera-lost", "camera-frozen", "camera-black", "scene-unknown"},
    "fire": {"fire"},
    "lock_down": {"locked-down"},
}
# Home Assistant drops a state of over 255 characters.
CAUSE_TEMPLATE = "{{ value_json.values() | join('; ') | truncate(240) or 'none' }}"
# A command carries the time it was sent, so that one that comes late can be told and dropped.
COMMAND_TEMPLATE = '{"command": "{{ value }}", "time": {{ now().timestamp() }} }'
HOLD_TEMPLATE = '{"command": "HOLD", "minutes": {{ value }}, "time": {{ now().timestamp() }} }'


def topic(mqtt: Mqtt, leaf: str) -> str:
    return f"facevote/{mqtt.door}/{leaf}"


def discovery(mqtt: Mqtt, has_contact: bool) -> dict[str, str]:
    """Payloads by topic. An empty one removes an entity that this door no longer has."""

    def state(leaf: str, name: str, **keys: Any) -> dict[str, Any]:
        return {"name": name, "state_topic": topic(mqtt, leaf), **keys}

    def button(name: str, payload: str, template: str) -> dict[str, Any] | None:
        keys = {"command_topic": topic(mqtt, "command"), "command_template": template}
        return {"name": name, "payload_press": payload, **keys} if mqtt.remote_unlock else None

    commands = {"command_topic": topic(mqtt, "command"), "command_template": COMMAND_TEMPLATE}
    lock = state("lock", "Lock", **commands, retain=False, optimistic=False)
    lock_sensor = state(
        "lock", "Lock", device_class="lock", payload_on="UNLOCKED", payload_off="LOCKED"
    )
    snapshot = {
        "name": "Last visitor",
        "image_topic": topic(mqtt, "snapshot"),
        "content_type": "image/jpeg",
    }
    entities = {
        ("event", "visit"): state("event", "Visit", event_types=VISIT_EVENTS),
        ("sensor", "person"): state(
            "person", "Last person", value_template="{{ value_json.person }}", force_update=True
        ),
        ("sensor", "refusal"): state("refusal", "Last refusal", force_update=True),
        ("event", "alarm_event"): state("alarm_event", "Alarm", event_types=ALARMS),
        ("binary_sensor", "alarm"): state("alarm", "Door alarm", device_class="problem"),
        ("binary_sensor", "camera"): state("camera", "Camera", device_class="problem"),
        ("binary_sensor", "lock_down"): state("lock_down", "Lock-down"),
        ("binary_sensor", "turn"): state("turn", "Turn wanted"),
        ("binary_sensor", "problem"): state("problem", "Problem", device_class="problem"),
        ("sensor", "faults"): state("faults", "Problem cause", value_template=CAUSE_TEMPLATE),
        ("event", "doorbell"): state(
            "doorbell", "Doorbell", device_class="doorbell", event_types=["ring"]
        ),
        ("button", "ring"): {"name": "Ring", "command_topic": topic(mqtt, "ring")},
        ("binary_sensor", "standing_open"): state(
            "standing_open", "Standing open", json_attributes_topic=topic(mqtt, "opening")
        ),
        ("binary_sensor", "fire"): state("fire", "Fire input", device_class="safety"),
        ("button", "hold"): button("Hold open for an hour", "60", HOLD_TEMPLATE),
        ("button", "lock_now"): button("Lock now", "LOCK_NOW", COMMAND_TEMPLATE),
        ("image", "snapshot"): snapshot if mqtt.snapshots else None,
        ("lock", "lock"): lock if mqtt.remote_unlock else None,
        ("binary_sensor", "locked"): None if mqtt.remote_unlock else lock_sensor,
        ("binary_sensor", "door"): state("door", "Door", device_class="door")
        if has_contact
        else None,
    }
    device = f"facevote_{mqtt.door}"
    shared = {
        "availability_topic": topic(mqtt, "availability"),
        "device": {"identifiers": [device], "name": mqtt.door, "sw_version": version("facevote")},
        "origin": {"name": "facevote"},
    }
    return {
        f"{mqtt.discovery_prefix}/{component}/{device}/{name}/config": (
            json.dumps({**keys, **shared, "unique_id": f"{device}_{name}"}) if keys else ""
        )
        for (component, name), keys in entities.items()
    }
