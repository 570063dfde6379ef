"""Changes to when doors stand open, and evacuations."""

from facevote.summary import plural
from facevote_access.hours import parse_hours
from facevote_console.changes.kind import Fields, Kind

FIRE_WORDS = {
    "end-open-hours": "end its open hours",
    "stay-locked": "stay locked",
    "release": "release the lock",
}


def _hours(before: Fields, after: Fields) -> str:
    new, old = (parse_hours(tuple(each["unlock_hours"])) for each in (after, before))
    return f"{new} (was: {old})"


def _on_fire(before: Fields, after: Fields) -> str:
    return f"{FIRE_WORDS[after['on_fire']]} (was: {FIRE_WORDS[before['on_fire']]})"


STANDING_OPEN_ALLOWED = Kind("standing-open-allowed", "confirmed that a door may stand open")
STANDING_OPEN_FORBIDDEN = Kind("standing-open-forbidden", "stopped a door from standing open")
OPEN_HOURS_CHANGED = Kind("open-hours-changed", "changed a door's open hours", _hours)
FIRST_PERSON_NEEDED = Kind("first-person-needed", "made open hours wait for the first member")
FIRST_PERSON_WAIVED = Kind("first-person-waived", "let open hours begin with nobody in")
ON_FIRE_CHANGED = Kind("on-fire-changed", "changed what a door does in a fire", _on_fire)
HOLD_ASKED = Kind(
    "hold-asked",
    "asked a door to hold open",
    lambda _, after: f"for {plural(after['minutes'], 'minute')}",
)
LOCKED_NOW = Kind("door-locked-now", "told a door to lock now")
EVACUATION_STARTED = Kind("evacuation-started", "started an evacuation")
EVACUATION_RENEWED = Kind("evacuation-renewed", "renewed the evacuation")
EVACUATION_RAN_OUT = Kind("evacuation-ran-out", "ended the evacuation, since nobody renewed it")
ALL_CLEAR = Kind("all-clear", "gave the all-clear")
