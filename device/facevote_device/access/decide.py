"""The only code that says yes."""

from datetime import datetime, tzinfo
from typing import NamedTuple

from facevote_device.access.credentials import Credential, Face, Remote
from facevote_device.access.rules import NOBODY, Rules, SiteRules, Terms, clock_is_set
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
    "no-access": "the console gives them no access to this door",
    "holiday": "a holiday",
    "locked-down": "the door is locked down",
}
# Of several groups that all refuse someone, the one that comes closest to a yes gives the reason.
CLOSEST_FIRST = (
    None,
    "holiday",
    "outside-hours",
    "clock-not-set",
    "not-started",
    "expired",
    "revoked",
    "no-access",
)


class Decision(NamedTuple):
    unlocks: bool
    event: Event


def decide(rules: Rules, credential: Credential, now: datetime) -> Decision:
    if isinstance(credential, Remote):
        if code := _remote_objection(rules, credential, now):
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
    own = terms_objection(rules.people.get(person, NOBODY), now, rules.zone, rules.trained)
    return (rules.site and site_objection(rules.site, person, now, rules.trained)) or own


def site_objection(site: SiteRules, person: str, now: datetime, trained: datetime) -> Code | None:
    if site.is_locked_down:
        return "locked-down"
    options = site.people[person].terms if person in site.people else ()
    codes = [terms_objection(each, now, site.zone, trained) for each in options]
    return min(codes, key=CLOSEST_FIRST.index) if codes else "no-access"


def terms_objection(
    terms: Terms, now: datetime, zone: tzinfo | None, trained: datetime
) -> Code | None:
    if terms.refusal or terms.is_unlimited:
        return terms.refusal
    if not clock_is_set(now, trained):
        return "clock-not-set"
    if now >= terms.expires:
        return "expired"
    if now < terms.starts:
        return "not-started"
    if not terms.hours.covers(local := now.astimezone(zone)):
        return "outside-hours"
    return "holiday" if local.date() in terms.holidays else None


def _face_objection(rules: Rules, face: Face) -> Code | None:
    return "no-spoof-check" if rules.needs_live_face and not face.is_live else None


def _remote_objection(rules: Rules, remote: Remote, now: datetime) -> Code | None:
    """It is the owner's way in while the rules are in doubt. MQTT's age needs a set clock."""
    if not (rules.console_unlock if remote.is_from_console else rules.remote_unlock):
        return "remote-off"
    if rules.is_locked_down:
        return "locked-down"
    return None if remote.is_from_console or clock_is_set(now, rules.trained) else "clock-not-set"
