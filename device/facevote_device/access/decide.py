"""The only code that says yes."""

from datetime import datetime
from typing import NamedTuple

from facevote_device.access.credentials import Credential, Face, Remote
from facevote_device.access.rules import NOBODY, Rules, clock_is_set
from facevote_device.events import Code, Event

REASONS: dict[Code, str] = {
    "rules-in-doubt": "the rules are in doubt: run facevote check",
    "no-spoof-check": "this model has no spoof check, and require_spoof_check is true",
    "revoked": "revoked",
    "renamed": "has the photos of a name that was restricted, and the settings do not name them",
    "clock-not-set": "clock not set",
    "not-started": "not started",
    "expired": "expired",
    "outside-hours": "outside hours",
    "remote-off": "remote_unlock is off",
}


class Decision(NamedTuple):
    unlocks: bool
    event: Event


def decide(rules: Rules, credential: Credential, now: datetime) -> Decision:
    if isinstance(credential, Remote):
        if code := _remote_objection(rules, now):
            return Decision(False, Event("denied", code, REASONS[code]))
        return Decision(True, Event("remote", "remote", credential.reason))
    facts = credential.person, credential.score, credential.snapshot
    code = objection(rules, credential.person, now) if credential.person else None
    if not code and (credential.person is None or credential.code != "face"):
        nearest = None if credential.person else credential.nearest
        return Decision(False, Event("denied", credential.code, credential.reason, *facts, nearest))
    if code := code or _face_objection(rules, credential):
        return Decision(False, Event("denied", code, REASONS[code], *facts))
    return Decision(True, Event("granted", "face", credential.reason, *facts))


def objection(rules: Rules, person: str, now: datetime) -> Code | None:
    """Why this person may not come in now, however they prove who they are."""
    if rules.doubt is not None:
        return "rules-in-doubt"
    terms = rules.people.get(person, NOBODY)
    if terms.refusal or terms.is_unlimited:
        return terms.refusal
    if not clock_is_set(now, rules.trained):
        return "clock-not-set"
    if now >= terms.expires:
        return "expired"
    if now < terms.starts:
        return "not-started"
    return None if terms.hours.covers(now.astimezone(rules.zone)) else "outside-hours"


def _face_objection(rules: Rules, face: Face) -> Code | None:
    return "no-spoof-check" if rules.needs_live_face and not face.is_live else None


def _remote_objection(rules: Rules, now: datetime) -> Code | None:
    """It is the owner's way in while the rules are in doubt. Only a set clock can tell its age."""
    if not rules.remote_unlock:
        return "remote-off"
    return None if clock_is_set(now, rules.trained) else "clock-not-set"
