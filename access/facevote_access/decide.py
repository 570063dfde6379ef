"""The only code that says yes. Throughout, `now` is None while the time is unknown."""

from collections.abc import Container, Iterable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, cast

from facevote_access.credentials import Credential, Face, Key, Remote
from facevote_access.events import Code, Event
from facevote_access.guessing import ANYONE
from facevote_access.policy import FACTORS, Factor, Guest
from facevote_access.rules import Rules
from facevote_access.terms import objection_of_all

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
    "no-access": "they have no access to this door",
    "holiday": "a holiday",
    "locked-down": "the door is locked down",
    "face-withheld": "the console has withheld this person's face",
    "wrong-pin": "a wrong PIN",
    "pin-paused": "PINs are paused after wrong ones",
    "unknown-card": "a card that nobody has",
    "unknown-pass": "a pass that this door does not know",
    "pass-used": "the pass has been used",
    "second-factor": "this door needs two factors now, so a pass is not enough",
}

UNPAIRED = "this door is unpaired, or its console gives it to nobody"


class Context(NamedTuple):
    """What the door remembers."""

    earlier: tuple[Face | Key, ...] = ()  # from the last seconds, each waiting for its second
    paused: Container[str] = ()  # accounts for which no PIN is tried just now
    used: Container[str] = ()  # ids of one-use passes


FRESH = Context()


class Decision(NamedTuple):
    unlocks: bool
    event: Event  # if it `wants` more, the refusal that stands unless that comes
    wants: Factor | None = None
    guessed: tuple[str, ...] = ()  # the accounts that a wrong PIN counts against


def decide(
    rules: Rules, credential: Credential, now: datetime | None, context: Context = FRESH
) -> Decision:
    if isinstance(credential, Remote):
        return _decide_remote(rules, credential, now)
    is_inside = _is_from_inside(credential)
    # What is shown inside never adds up with what is shown outside.
    outside = () if is_inside else tuple(x for x in context.earlier if not _is_from_inside(x))
    decision = _decide_visitor(rules, credential, now, context._replace(earlier=outside))
    if decision.unlocks and (is_inside or rules.is_way_out):
        reason = f"{decision.event.reason}, on the way out"
        return decision._replace(event=replace(decision.event, reason=reason, is_way_out=True))
    return decision


def _is_from_inside(credential: Face | Key) -> bool:
    return isinstance(credential, Key) and credential.is_way_out


def _decide_visitor(
    rules: Rules, credential: Face | Key, now: datetime | None, context: Context
) -> Decision:
    if isinstance(credential, Face):
        return _decide_face(rules, credential, now, context)
    if rules.doubt is not None:
        return _refusal("rules-in-doubt")
    if credential.kind == "pass":
        return _decide_pass(rules, credential, now, context)
    return _decide_key(rules, credential, now, context)


def _refusal(code: Code, person: str | None = None) -> Decision:
    return Decision(False, Event("denied", code, REASONS[code], person))


def _decide_face(rules: Rules, face: Face, now: datetime | None, context: Context) -> Decision:
    facts = face.person, face.score, face.snapshot
    code = None if face.person is None else rules.objection(face.person, now)
    if not code and rules.is_face_withheld(face.person):
        code = "face-withheld"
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


def _may_lean_on_pin(rules: Rules, face: Face, now: datetime | None) -> bool:
    """Under infrared a face passes every check but the network's, and a PIN stands in for that."""
    is_unproved = face.code == "no-colour" and face.is_by_infrared
    is_allowed = rules.infrared_with_pin and rules.ids.get(face.person or "") in rules.keys.pins
    return is_unproved and is_allowed and "card" not in rules.needed(now)


def _decide_key(rules: Rules, key: Key, now: datetime | None, context: Context) -> Decision:
    person = whose(rules, key)
    if key.kind == "pin":
        shown = (whose(rules, each) for each in context.earlier if _factor(each) != "pin")
        first = {name for name in shown if name}
        # Where a PIN alone will do, any guess may be at anybody's.
        accounts = first if first and rules.needed(now) else first | {ANYONE}
        named = min(first) if len(first) == 1 else None
        tried = tuple(each for each in accounts if each not in context.paused)
        if not tried:
            return _refusal("pin-paused", named)
        if not (person and (person in tried or ANYONE in tried)):
            return _refusal("wrong-pin", named)._replace(guessed=tried)
    if not person:
        return _refusal("unknown-card")
    if code := rules.objection(person, now):
        return _refusal(code, person)
    return _add_up(rules, key, now, context)


def _add_up(rules: Rules, last: Face | Key, now: datetime | None, context: Context) -> Decision:
    """`last` is good, and its person may come in."""
    person = whose(rules, last)
    # The modes guard the way in, so one key is enough for someone who is already inside.
    needed = frozenset() if _is_from_inside(last) else rules.needed(now)
    own = {_factor(x): x for x in (*context.earlier, last) if whose(rules, x) == person}
    if rules.is_face_withheld(person):  # it may have been shown just before these rules came
        own.pop("face", None)
    face = next((each for each in own.values() if isinstance(each, Face)), None)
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
    if isinstance(credential, Face):
        return "face"
    return "pin" if credential.kind == "pin" else "card"


def whose(rules: Rules, credential: Face | Key) -> str | None:
    """Return the name of the member whose face, PIN or card this is."""
    if isinstance(credential, Face):
        return credential.person
    return rules.names.get(rules.keys.people.get(credential.digest, ""))


def _decide_pass(rules: Rules, key: Key, now: datetime | None, context: Context) -> Decision:
    guest = rules.keys.guests.get(key.digest)
    if not guest:
        return _refusal("unknown-pass")
    if code := _pass_objection(rules, guest, now, context):
        return Decision(False, Event("denied", code, REASONS[code], guest.name, pass_id=guest.id))
    return Decision(True, Event("granted", "pass", "guest pass", guest.name, pass_id=guest.id))


def _pass_objection(
    rules: Rules, guest: Guest, now: datetime | None, context: Context
) -> Code | None:
    if rules.is_locked_down:
        return "locked-down"
    if code := guest.terms.objection(now, rules.own.zone):
        return code
    if code := objection_of_all(rules.own.others, now, rules.own.zone):
        return code
    if guest.is_single and (guest.is_used or guest.id in context.used):
        return "pass-used"
    return "second-factor" if rules.needed(now) else None


def _decide_remote(rules: Rules, remote: Remote, now: datetime | None) -> Decision:
    """Judge a remote unlock, which is the owner's way in while the rules are in doubt."""
    if not (rules.console_unlock if remote.is_from_console else rules.remote_unlock):
        return _refusal("remote-off")
    if rules.is_locked_down:
        return _refusal("locked-down")
    # A console sends no command to a door that it has let go, and its commands need no clock.
    if rules.is_unpaired and not remote.is_from_console:
        return Decision(False, Event("denied", "remote-off", UNPAIRED))
    if now is None and not remote.is_from_console:
        return _refusal("clock-not-set")
    return Decision(True, Event("remote", "remote", remote.reason))
