"""How a door sends a kind or a code that the first console does not know.

The first console fails a whole call on such a code, and doors are upgraded before it. So a later
code goes in an `exact_` field, and the first field has its stand-in.
"""

from msgspec.structs import replace

from facevote_access.protocol import Logged, Status

STAND_INS = {  # for each later code, the nearest that the first console knows
    "no-turn": "unsteady",
    "no-arrival": "scene-unknown",
    "camera-behind": "too-slow",
    "camera-slow": "too-slow",
    "tamper": "reader",
    "reader-power": "reader",
    "face-withheld": "no-access",
    "open-hours": "remote",
    "hold": "remote",
    "lock-now": "remote",
    "evacuation": "remote",
    "starting": "remote",
    "fire": "contact",
    **dict.fromkeys(("bell-button", "bell-key", "bell-message", "visitor-waiting"), "reload"),
}
# The first console shows a reload by its reason, and takes it for no visit, fault or alarm.
KIND_STAND_INS = {"ring": "reloaded"}


def with_stand_in(event: Logged) -> Logged:
    """Return the event as a door sends it, so that every console can read it."""
    return replace(
        event,
        event=KIND_STAND_INS.get(event.event, event.event),
        exact_event=event.event,
        code=STAND_INS.get(event.code, event.code),
        exact_code=event.code,
    )


def with_stand_ins(status: Status) -> Status:
    """Return the status as a door sends it, so that every console can read it."""
    troubles = tuple((STAND_INS.get(code, code), reason) for code, reason in status.troubles)
    return replace(status, troubles=troubles, exact_troubles=status.troubles)
