"""Changes to doors."""

from facevote_access.hours import parse_hours
from facevote_console.changes.kind import Fields, Kind

PAIR_WORDS = {
    "face_and_pin": "face and PIN",
    "face_and_card": "face and card",
    "card_and_pin": "card and PIN",
}


def _modes(before: Fields, after: Fields) -> str:
    return "; ".join(
        f"{PAIR_WORDS.get(mode, mode)}: {parse_hours(tuple(hours))}"
        for mode, hours in after.items()
    )


DOOR_ADDED = Kind("door-added", "added a door")
DOOR_RENAMED = Kind("door-renamed", "renamed a door", lambda before, _: f"was {before['name']}")
DOOR_REMOVED = Kind(
    "door-removed", "removed a door that was never paired", lambda before, _: before["name"]
)
CODE_MADE = Kind("pairing-code-made", "made a pairing code")
DOOR_PAIRED = Kind("door-paired", "was paired")
DOOR_UNPAIRED = Kind("door-unpaired", "unpaired a door")
LOCKED_DOWN = Kind("door-locked-down", "locked a door down")
LOCK_DOWN_LIFTED = Kind("lock-down-lifted", "lifted a lock-down")
ZONE_DRAWN = Kind("zone-drawn", "drew the zone")
ZONE_CLEARED = Kind("zone-cleared", "cleared the zone")
MODE_CHANGED = Kind("mode-changed", "changed what a door asks for", _modes)
INFRARED_PIN_ALLOWED = Kind("infrared-pin-allowed", "allowed a face under infrared with a PIN")
INFRARED_PIN_FORBIDDEN = Kind("infrared-pin-forbidden", "forbade a face under infrared with a PIN")
INFRARED_FACE_ALLOWED = Kind("infrared-face-allowed", "allowed a face alone under infrared")
INFRARED_FACE_FORBIDDEN = Kind("infrared-face-forbidden", "forbade a face alone under infrared")
PAUSE_CLEARED = Kind("pin-pause-cleared", "cleared a pause of PINs")
ADOPTION_ASKED = Kind("adoption-asked", "asked a door to adopt its view")
LIMITS_INHERITED = Kind("limits-inherited", "kept the limits that a door's former device had set")
PERSONS_LIMIT_LIFTED = Kind(
    "persons-limit-lifted", "lifted the limit that a door's former device had set on {person}"
)
LIMITS_LIFTED = Kind("limits-lifted", "lifted the limits that a door's former device had set")
CLOCK_CONFIRMED = Kind("clock-confirmed", "confirmed the console's clock")
