"""Could someone get in? It plays their visit to `decide`, so it answers as their door would."""

from datetime import datetime
from typing import Literal, NamedTuple

from facevote_access.credentials import Face, Key
from facevote_access.decide import Context, decide
from facevote_access.events import Code
from facevote_access.policy import FACTORS, Factor
from facevote_access.rules import Rules

Reason = Code | Literal["no-credential"]


class Verdict(NamedTuple):
    code: Reason | None  # None is a yes
    needed: list[Factor]  # all of these; if it is empty, any one
    usable: list[Factor]  # what they have that this door can read


def check_member(
    rules: Rules,
    name: str,
    has_face: bool,
    now: datetime | None,
    checks_pictures: bool = True,
    is_kept_out: bool = False,
) -> Verdict:
    """Show the door all that this member has, on a good day.

    `has_face` says that they are in the door's model, and `checks_pictures` that this model has
    a spoof check. `is_kept_out` says that it also holds their face with no name, so that it takes
    them for nobody.
    """
    shown = _credentials(rules, name, has_face and not is_kept_out, checks_pictures)
    needed = [factor for factor in FACTORS if factor in rules.needed(now)]
    code: Reason | None = rules.objection(name, now) or "no-credential"
    is_withheld = "face" in shown and rules.is_face_withheld(name)
    usable = [factor for factor in shown if not (factor == "face" and is_withheld)]
    context = Context()
    for credential in shown.values():
        decision = decide(rules, credential, now, context)
        if decision.unlocks:
            return Verdict(None, needed, usable)
        if decision.wants:
            context = Context((*context.earlier, credential))
        code = decision.event.code
    if code == "second-factor" and is_withheld and "face" in needed:
        code = "face-withheld"
    lacks_face = code == "no-credential" or (code == "second-factor" and "face" in needed)
    if has_face and is_kept_out and lacks_face:
        code = "unknown"
    return Verdict(code, needed, usable)


def check_pass(rules: Rules, digest: str, now: datetime | None) -> Code | None:
    decision = decide(rules, Key("pass", digest), now)
    return None if decision.unlocks else decision.event.code


def _credentials(
    rules: Rules, name: str, has_face: bool, checks_pictures: bool
) -> dict[Factor, Face | Key]:
    keys, id = rules.keys, rules.ids.get(name)
    shown: dict[Factor, Face | Key] = {}
    if has_face and id:
        shown["face"] = Face(name, "face", "", is_live=checks_pictures, is_solid=True)
    pin = keys.pins.get(id or "")
    for digest, holder in keys.people.items():
        is_card = digest != pin and digest not in keys.duress
        if holder == id and is_card and "card" in rules.reads:
            shown["card"] = Key("card", digest)
    if pin and "pin" in rules.reads:
        shown["pin"] = Key("pin", pin)
    return shown
