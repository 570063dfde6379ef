"""A door's codes in plain words."""

from facevote_access.events import Code, Kind
from facevote_access.protocol import Mode, Status

CAUSES: dict[Code, str] = {
    "unknown": "Not recognised",
    "unsteady": "Not seen clearly",
    "spoof": "Seemed to be a picture",
    "too-dark": "Too dark",
    "too-small": "Too far away",
    "turned-away": "Turned away",
    "covered": "Face covered",
    "no-colour": "The camera saw no colour",
    "scene-unknown": "The camera's view was unfamiliar",
    "no-turn": "Did not turn their head",
    "no-arrival": "Not seen walking up",
    "revoked": "Revoked",
    "renamed": "Restricted under another name",
    "not-started": "Access had not started",
    "expired": "Access had ended",
    "outside-hours": "Outside their hours",
    "holiday": "A holiday",
    "face-withheld": "Their face was withheld",
    "no-access": "No access to this door",
    "locked-down": "The door was locked down",
    "clock-not-set": "The door's clock was not set",
    "rules-in-doubt": "The door's rules were in doubt",
    "no-spoof-check": "The door cannot check for pictures",
    "remote-off": "Remote unlocking is off",
    "wrong-pin": "Wrong PIN",
    "pin-paused": "PINs were paused",
    "unknown-card": "Unknown card",
    "tamper": "The reader had been opened",
    "unknown-pass": "Unknown pass",
    "pass-used": "The pass had been used",
    "second-factor": "A second factor was needed",
    "log": "The door could not write its log",
    "gpio": "The lock could not be driven",
    "fire": "It stays locked during a fire alarm",
    "evacuation": "It stays locked during an evacuation",
}
# Why a door cannot stand open. Each follows a colon.
OBSTACLES: dict[str, str] = {
    "too-old": "it needs an upgrade",
    "remote-off": "it does not allow this, since its door.toml lacks remote_unlock = true",
    "locked-down": "it is locked down",
    "no-access": "nobody has access to it, so give it to a group first",
    "clock-not-set": "it does not know the time",
    "rules-in-doubt": "its rules are in doubt",
    "log": "it cannot write its log",
    "state": "it cannot store its state",
    "starting": "it is starting, which takes a few seconds",
    "gpio": "its lock cannot be driven",
    "fire": "it is set to stay locked while its fire input is active",
    "evacuation": "it is set to stay locked until the all-clear",
}
WAYS: dict[Code, str] = {
    "pin": "PIN",
    "card": "Card",
    "pass": "Guest pass",
    "face-pin": "Face and PIN",
    "face-card": "Face and card",
    "card-pin": "Card and PIN",
    "face-card-pin": "Face, card and PIN",
}
MODES: dict[Mode, str] = {
    "face_and_pin": WAYS["face-pin"],
    "face_and_card": WAYS["face-card"],
    "card_and_pin": WAYS["card-pin"],
}
HAPPENINGS: dict[Kind, str] = {
    "granted": "Let in",
    "denied": "Refused",
    "remote": "Unlocked remotely",
    "exit": "Exit button",
    "ring": "Doorbell",
    "throttled": "Paused after many refusals",
    "unlocked": "Unlocked",
    "locked": "Locked",
    "opened": "Door opened",
    "closed": "Door closed",
    "alarm": "Alarm",
    "fault": "Fault",
    "recovered": "Working again",
    "started": "Started",
    "reloaded": "Took in changes",
    "stopped": "Stopped",
}
# For these kinds and codes, the kind's own words would mislead.
EXACT_HAPPENINGS: dict[tuple[Kind, Code], str] = {
    ("remote", "hold"): "Held open",
    ("unlocked", "open-hours"): "Stands open",
    ("unlocked", "hold"): "Stands open",
    ("unlocked", "fire"): "Released",
    ("unlocked", "evacuation"): "Released",
    ("recovered", "fire"): "Alarm over",
}
# "{}" stands for the door's own words.
TROUBLES: dict[str, str] = {
    "forced-open": "the door was forced open, and is still open.",
    "held-open": "the door is being held open.",
    "fire": "its fire input is active.",
    "tamper": "{}. Look for anything added to its wires before you close it.",
    "camera-lost": "its camera gives no picture. Check the cable and the power.",
    "camera-frozen": "its camera's picture is frozen.",
    "camera-black": "its camera sees only black. It may be covered, or the light may be off.",
    "scene-unknown": "its camera's view has changed, so no face opens it. Aim the camera.",
    "no-colour": "its view has no colour, as under infrared, so no face opens it by itself. Add "
    "light or a lamp.",
    "listener": "{}. This keeps nobody out.",
    "no-spoof-check": "no face opens it: the classic profile cannot check for pictures.",
    "log": "it cannot write its log, so it lets nobody in. Its disk may be full.",
    "pin-paused": "someone is typing wrong PINs, so its keypad is pausing.",
    "model": "it could not take in its new model: {}",
    "state": "it could not store its rules: {}",
}
OFFER_OF_INFRARED = (
    "Or an owner can tick “Let a face in under infrared” on its page. "
    "No real attack under infrared has been tested."
)
CAMERA_FAULTS = ("camera-lost", "camera-frozen", "camera-black")
SHUT_TO_FACES = (*CAMERA_FAULTS, "scene-unknown", "too-dark")
MILD_TROUBLES = ("camera-slow", "listener")  # the door still does its job
# Each follows "cannot enforce".
RULES: dict[str, str] = {
    "hours": "hours and dates",
    "holidays": "holidays",
    "lock-down": "a lock-down",
    "passes": "guest passes",
    "face_and_pin": "face and PIN together",
    "face_and_card": "face and card together",
    "card_and_pin": "card and PIN together",
    "face-withheld": "withholding only a person's face",
    "known-time": "known time: it trusts its own clock, even after a power cut",
}


def trouble_in_words(status: Status, code: str, reason: str) -> str:
    """Say what is wrong at a door. One that is not upgraded gives no cause, so TROUBLES guesses."""
    reason = reason.replace("`", "") or code  # a door quotes commands as for a terminal
    if code in SHUT_TO_FACES and status.exact_troubles is not None:
        return f"no face opens it just now ({reason})."
    if code == "no-colour" and status.needs_turn and not status.infrared_face:
        return f"{TROUBLES[code]} {OFFER_OF_INFRARED}"
    return TROUBLES.get(code, "{}").format(reason)
