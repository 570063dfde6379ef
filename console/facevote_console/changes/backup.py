"""Backups, restores and imports."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec

from facevote.summary import plural
from facevote_access.hours import parse_hours
from facevote_access.protocol import OwnRules
from facevote_console.changes.kind import Fields, Kind
from facevote_console.changes.opening import FIRE_WORDS
from facevote_console.changes.settings import setting_in_words


class Wording(NamedTuple):
    """How to speak of one kind of thing that a restore can hold back."""

    title: str  # "{}" stands for its label
    value: Callable[[Any], str] = str


def _yes_or_no(yes: str, no: str) -> Callable[[Any], str]:
    return lambda value: yes if value else no


def _date(value: str | None) -> str:
    return value or "none"


def _hours(value: list[str]) -> str:
    return str(parse_hours(tuple(value)))


def _days(value: int) -> str:
    return plural(value, "day")


def _keeping(value: str | bool) -> str:
    if isinstance(value, str):
        return f"kept until {value}"
    return "kept until further notice" if value else "erased when it is due"


def _zone(edges: list[float] | None) -> str:
    if not edges:
        return "the whole picture"
    left, top, right, bottom = edges
    return f"{left:.0%} to {right:.0%} across, {top:.0%} to {bottom:.0%} down"


def _limits(rules: Fields | None) -> str:
    """Describe a door's inherited limits with no names, which a change may not hold."""
    if not rules:
        return "none"
    people = msgspec.convert(rules, OwnRules).people
    revoked = sum(1 for terms in people.values() if terms.refusal)
    parts = []
    if revoked:
        parts.append(f"{plural(revoked, 'person', 'people')} revoked")
    if others := len(people) - revoked:
        parts.append(f"{plural(others, 'person', 'people')} with hours or dates of their own")
    return ", ".join(parts) or "on everyone alike"


_PRESENT, _ALLOWED = _yes_or_no("not removed", "removed"), _yes_or_no("allowed", "forbidden")
_WORKS = _yes_or_no("works", "taken away")
_ERASED = _yes_or_no("erased", "not yet erased")
_PAIRINGS = {
    None: "no such door",
    "waiting": "not yet paired",
    "paired": "paired",
    "replaced": "paired with another device",
    "unpaired": "unpaired",
}
WORDINGS = {
    "erased": Wording("A person or a guest pass", _ERASED),
    "face-erased": Wording("Their face", _yes_or_no("face erased", "not yet erased")),
    "face-withdrawn": Wording("Their face", _yes_or_no("face withdrawn", "not yet withdrawn")),
    "kept-out-erased": Wording("A face that was kept out", _ERASED),
    "pairing": Wording("Pairing", _PAIRINGS.__getitem__),
    "timezone": Wording("Time zone"),
    "snapshots": Wording("Snapshots", _yes_or_no("on", "off")),
    "risk": Wording("Risk", lambda risk: f"1 in {round(1 / risk):,}"),
    "profile": Wording("Profile"),
    "days": Wording("History is kept for", _days),
    "snapshot-days": Wording("Snapshots are kept for", _days),
    "leaver-days": Wording("Leavers' faces are kept for", lambda x: _days(x) if x else "ever"),
    "site-learns": Wording("Doors learn their people", lambda x: setting_in_words("learns", x)),
    "person-learns": Wording("Doors may learn their face", _yes_or_no("yes", "no")),
    "face-kept": Wording("Their face, once they have left", _keeping),
    "revoked": Wording("Access", _yes_or_no("revoked", "not revoked")),
    "person-starts": Wording("Start", _date),
    "person-ends": Wording("End", _date),
    "consent": Wording("Consent", _yes_or_no("given", "none")),
    "declined": Wording("Recognition by face", _yes_or_no("declined", "not declined")),
    "membership": Wording("Membership of {}", _yes_or_no("a member", "not a member")),
    "key": Wording("Their {}", _WORKS),
    "photo": Wording("A photo", _PRESENT),
    "kept-out": Wording("A face", _yes_or_no("kept out", "not kept out")),
    "group-hours": Wording("Hours of {}", _hours),
    "group-starts": Wording("Start of {}", _date),
    "group-ends": Wording("End of {}", _date),
    "group-rests": Wording("Holidays of {}", _yes_or_no("refused", "admitted")),
    "admission": Wording("Entry for {}", _yes_or_no("admitted", "not admitted")),
    "holiday": Wording("Holiday, {}", lambda name: f"“{name}”" if name else "none"),
    "pass-withdrawn": Wording("Guest pass", _yes_or_no("withdrawn", "not withdrawn")),
    "pass-used": Wording("Guest pass for one visit", _yes_or_no("used", "not used")),
    "pass-doors": Wording("Guest pass", lambda doors: f"opens {plural(len(doors), 'door')}"),
    "lock-down": Wording("Lock-down", _yes_or_no("locked down", "none")),
    "mode": Wording("{} needed", _hours),
    "infrared-with-pin": Wording("A face with a PIN under infrared", _ALLOWED),
    "infrared-face": Wording("A face alone under infrared", _ALLOWED),
    "may-stand-open": Wording("Standing open", _ALLOWED),
    "open-hours": Wording("Open hours", _hours),
    "first-person-in": Wording("Open hours wait for the first member", _yes_or_no("yes", "no")),
    "on-fire": Wording("In a fire", FIRE_WORDS.__getitem__),
    "way-out": Wording("Direction", _yes_or_no("a way out", "a way in")),
    "zone": Wording("Zone", _zone),
    "inherited-limits": Wording("Limits that its former device had set", _limits),
    "account": Wording("The account {}", _PRESENT),
    "account-role": Wording("Role of the account {}"),
    "token": Wording("The token {}", _WORKS),
    "token-role": Wording("Rights of the token {}"),
    "webhook": Wording("The webhook to {}", _PRESENT),
    "recipient": Wording("Alerts to {}", _PRESENT),
}


def title(kind: str, label: str | None) -> str:
    """Name a thing that was held back. Only a person's own hours lack the label that it needs."""
    return WORDINGS[kind].title.replace("{}", label or "their own hours")


def _item(before: Fields, after: Fields) -> str:
    in_words = WORDINGS[after["item"]].value
    name = title(after["item"], after["label"])
    return f"{name}: {in_words(after['value'])} (was: {in_words(before['value'])})"


def _made(before: Fields, after: Fields) -> str:
    return f"of {datetime.fromtimestamp(after['made'], UTC):%Y-%m-%d %H:%M} UTC"


BACKUP_MADE = Kind("backup-made", "made a backup")
BACKUP_RESTORED = Kind("backup-restored", "put back a backup", _made)
RESTORE_CHECKED = Kind("restore-checked", "checked the site after a restore")
REPLACED_SITE_DELETED = Kind("replaced-site-deleted", "deleted the site that a restore replaced")

# `before` and `after` each hold a `value`. `after` also has the `item`'s kind, and its `label`.
ITEM_HELD_BACK = Kind("item-held-back", "held back part of the backup", _item)
PERSON_HELD_BACK = Kind("person-held-back", "held back part of the backup for {person}", _item)
ITEM_ACCEPTED = Kind("item-accepted", "accepted part of the backup", _item)
PERSON_ACCEPTED = Kind("person-accepted", "accepted part of the backup for {person}", _item)

LOG_IMPORTED = Kind(
    "log-imported", "imported an audit log", lambda _, after: plural(after["events"], "event")
)
RULES_IMPORTED = Kind("rules-imported", "imported the rules of a door.toml")
KEYS_IMPORTED = Kind("keys-imported", "imported a door's PINs and cards")
