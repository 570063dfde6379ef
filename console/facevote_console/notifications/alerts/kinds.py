"""The kinds of alert, and which events and changes are of each."""

from typing import Literal

from facevote_console.changes.alerts import DOOR_BACK, DOOR_OFFLINE, REVOCATION_LATE
from facevote_console.changes.opening import ALL_CLEAR, EVACUATION_STARTED
from facevote_console.db.database import Row
from facevote_console.history.labels import MILD_TROUBLES

AlertKind = Literal["alarm", "ring", "offline", "revocation", "fault", "stranger", "arrival"]
# Alerts that wait together are sent in this order.
KINDS: dict[AlertKind, str] = {
    "alarm": "Alarms",
    "ring": "The doorbell",
    "offline": "A door that is offline, or back",
    "revocation": "A revocation that has not arrived",
    "fault": "Faults",
    "stranger": "A stranger or a picture",
    "arrival": "A chosen person's arrival",
}
USUAL_KINDS: tuple[AlertKind, ...] = ("alarm", "offline", "fault")
# These still matter when a recipient's hours begin, so they wait for them.
LASTING: tuple[AlertKind, ...] = ("offline", "revocation")
DURESS = "duress"
AT_ANY_HOUR = (DURESS, "fire", EVACUATION_STARTED.name, ALL_CLEAR.name)
# A second evacuation must not wait while the last word on a phone is "All clear".
NEVER_PAUSED = (DURESS, EVACUATION_STARTED.name, ALL_CLEAR.name)

OF_CHANGES: dict[str, AlertKind] = {
    DOOR_OFFLINE.name: "offline",
    DOOR_BACK.name: "offline",
    REVOCATION_LATE.name: "revocation",
    EVACUATION_STARTED.name: "alarm",
    ALL_CLEAR.name: "alarm",
}
# A door can tell of a lost link only once it is back, and a restart of the console causes one.
UNTOLD_FAULTS = (*MILD_TROUBLES, "console", "command-ignored")


def of_event(event: Row) -> AlertKind | None:
    match event["event"], event["code"]:
        case "alarm", _:
            return "alarm"
        case "ring", _:
            return "ring"
        case "fault", code if code not in UNTOLD_FAULTS:
            return "fault"
        case ("denied", "unknown" | "spoof") | ("throttled", _):
            return "stranger"
        case "granted", _ if event["person"] and not event["way_out"]:
            return "arrival"
    return None
