"""The only code that says yes."""

from collections.abc import Container, Iterable
from datetime import datetime, tzinfo
from typing import NamedTuple, cast

from facevote_access.credentials import Credential, Face, Key, Remote
from facevote_access.events import Code, Event
from facevote_access.guessing import ANYONE
from facevote_access.rules import (
    FACTORS,
    NOBODY,
    Factor,
    Rules,
    SiteRules,
    Terms,
    clock_is_set,
)

REASONS: dict[Code, str] = {
    "rules-in-doubt": "the rules are in doubt: run facevote check",
    "no-spoof-check": "this model has no spoof check, and require_spoof_check is true",
    "no-turn": "they did not turn their head, or too little",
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
    "wrong-pin": "a wrong PIN",
    "pin-paused": "PINs are paused after wrong ones",
    "unknown-card": "a card that nobody has",
    "unknown-pass": "a pass that this door does not know",
    "pass-used": "the pass has been used",
    "second-factor": "this door needs two factors now, so a pass is not enough",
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


class Context(NamedTuple):
    """What the door remembers."""

    earlier: tuple[Face | Key, ...] = ()  # from the last seconds, each waiting for its second
    paused: Container[str] = ()  # accounts for which no PIN is tried just now
    used: Container[str] = ()  # ids of one-use passes
    has_true_clock: bool = False


FRESH = Context()


class Decision(NamedTuple):
    unlocks: bool
    event: Event  # if it `wants` more, the refusal that stands unless that comes
    wants: Factor | None = None
    guessed: tuple[str, ...] = ()  # the accounts that a wrong PIN counts against


def decide(
    rules: Rules, credential: Credential, now: datetime, context: Context = FRESH
) -> Decision:
    if isinstance(credential, Remote):
        if code := _remote_objection(rules, credential, now):
            return _refusal(code)
        return Decision(True, Event("remote", "remote", credential.reason))
    if isinstance(credential, Face):
        return _decide_face(rules, credential, now, context)
    if rules.doubt is not None:
        return _refusal("rules-in-doubt")
    if credential.kind == "pass":
        return _decide_pass(rules, credential, now, context)
    return _decide_key(rules, credential, now, context)


def _refusal(code: Code, person: str | None = None) -> Decision:
    return Decision(False, Event("denied", code, REASONS[code], person))


def _decide_face(rules: Rules, face: Face, now: datetime, context: Context) -> Decision:
    facts = face.person, face.score, face.snapshot
    code = objection(rules, face.person, now) if face.person else None
    counts_by_night = _is_whole_by_infrared(rules, face) or _may_lean_on_pin(rules, face, now)
    if not code and (face.person is None or (face.code != "face" and not counts_by_night)):
        nearest = None if face.person else face.nearest
        return Decision(False, Event("denied", face.code, face.reason, *facts, nearest))
    if not code and rules.needs_live_face and not (face.is_live or counts_by_night):
        code = "no-spoof-check"
    if not code and rules.needs_turn and not face.is_solid:
        code = "no-turn"
    if code:
        return Decision(False, Event("denied", code, REASONS[code], *facts))
    return _add_up(rules, face, now, context)


def _is_whole_by_infrared(rules: Rules, face: Face) -> bool:
    """Where the owner allows it, the scene and a turn stand in for the spoof network."""
    is_proved = face.code == "no-colour" and face.is_by_infrared and face.is_solid
    return rules.infrared_face and is_proved


def _may_lean_on_pin(rules: Rules, face: Face, now: datetime) -> bool:
    """Under infrared a face passes every check but the network's, and a PIN stands in for that."""
    is_unproved = face.code == "no-colour" and face.is_by_infrared
    is_allowed = rules.infrared_with_pin and face.person in rules.keys.with_pin
    return is_unproved and is_allowed and "card" not in rules.needed(now)


def _decide_key(rules: Rules, key: Key, now: datetime, context: Context) -> Decision:
    person = whose(rules, key)
    if key.kind == "pin":
        first = {
            x for each in context.earlier if _factor(each) != "pin" and (x := whose(rules, each))
        }
        # Where a PIN alone will do, any guess may be at anybody's.
        accounts = first if first and rules.needed(now) else first | {ANYONE}
        named = min(first) if len(first) == 1 else None
        if not (tried := tuple(each for each in accounts if each not in context.paused)):
            return _refusal("pin-paused", named)
        if not (person and (person in tried or ANYONE in tried)):
            return _refusal("wrong-pin", named)._replace(guessed=tried)
    if not person:
        return _refusal("unknown-card")
    if code := objection(rules, person, now):
        return _refusal(code, person)
    return _add_up(rules, key, now, context)


def _add_up(rules: Rules, last: Face | Key, now: datetime, context: Context) -> Decision:
    """`last` is good, and its person may come in."""
    person, needed = whose(rules, last), rules.needed(now)
    own = {_factor(x): x for x in (*context.earlier, last) if whose(rules, x) == person}
    face = face if isinstance(face := own.get("face"), Face) else None
    is_by_infrared = face is not None and _is_whole_by_infrared(rules, face)
    if face and face.code != "face" and not is_by_infrared:
        if _may_lean_on_pin(rules, face, now) and (needed or _factor(last) != "card"):
            needed |= {"pin"}
        else:
            del own["face"]
    facts = (person, face.score, face.snapshot) if face else (person, None, None)
    if missing := [each for each in FACTORS if each in needed and each not in own]:
        reason = f"{_listed(own)}, but no {_listed(missing, 'or')}"
        return Decision(False, Event("denied", "second-factor", reason, *facts), missing[0])
    used = [each for each in FACTORS if each in own]
    if is_by_infrared:
        reason = f"{_listed(used)}, under infrared"
    else:
        reason = face.reason if face and used == ["face"] else _listed(used)
    return Decision(True, Event("granted", cast(Code, "-".join(used)), reason, *facts))


def _listed(factors: Iterable[Factor], joint: str = "and") -> str:
    return f" {joint} ".join(factors).replace("pin", "PIN")


def _factor(credential: Face | Key) -> Factor:
    return "face" if isinstance(credential, Face) else "pin" if credential.kind == "pin" else "card"


def whose(rules: Rules, credential: Face | Key) -> str | None:
    if isinstance(credential, Face):
        return credential.person
    return rules.keys.people.get(credential.digest)


def _decide_pass(rules: Rules, key: Key, now: datetime, context: Context) -> Decision:
    if not (guest := rules.keys.guests.get(key.digest)):
        return _refusal("unknown-pass")
    is_spent = guest.is_single and (guest.is_used or guest.id in context.used)
    objections: tuple[Code | None, ...] = (
        "locked-down" if rules.is_locked_down else guest.terms.refusal,
        None if context.has_true_clock else "clock-not-set",
        *(terms_objection(x, now, rules.zone, rules.trained) for x in (guest.terms, rules.usual)),
        "pass-used" if is_spent else None,
        "second-factor" if rules.needed(now) else None,
    )
    if code := next(filter(None, objections), None):
        return Decision(False, Event("denied", code, REASONS[code], guest.name, pass_id=guest.id))
    return Decision(True, Event("granted", "pass", "guest pass", guest.name, pass_id=guest.id))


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


def _remote_objection(rules: Rules, remote: Remote, now: datetime) -> Code | None:
    """It is the owner's way in while the rules are in doubt. MQTT's age needs a set clock."""
    if not (rules.console_unlock if remote.is_from_console else rules.remote_unlock):
        return "remote-off"
    if rules.is_locked_down:
        return "locked-down"
    return None if remote.is_from_console or clock_is_set(now, rules.trained) else "clock-not-set"
