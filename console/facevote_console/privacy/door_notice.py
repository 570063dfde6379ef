"""The notice to print for a door. An owner says who runs it, and the rest follows the settings."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from facevote_console.changes.privacy import DOOR_NOTICE_CHANGED
from facevote_console.db.tables.alerts import RECIPIENTS
from facevote_console.errors import NotFound
from facevote_console.people.consent_text import checked_text
from facevote_console.privacy import without_a_face
from facevote_console.privacy.without_a_face import Ways
from facevote_console.site import retention
from facevote_console.site.core import Actor, Site
from facevote_console.site.edits import edited_fields

FACT = "door notice"
MAX_LETTERS = 200  # of each detail, so that the notice fits on one sheet
PICTURES_ARE_SENT = (
    "A picture of a visit may be sent to those who manage the door. That copy is kept until they "
    "delete it."
)


class Details(Struct, frozen=True):
    operator: str = ""
    contact: str = ""
    other_way: str = ""  # to come in, such as a bell


class DoorNotice(NamedTuple):
    details: Details
    kept: list[str]  # sentences on how long things are kept
    doors: list[Ways]
    chosen: Ways | None  # None while the site has no door


def details(site: Site) -> Details:
    return msgspec.json.decode(site.db.fact(FACT) or "{}", type=Details)


def of(site: Site, door: str) -> DoorNotice:
    """Return the notice for this door or, with no id, for the first."""
    doors = without_a_face.at_doors(site)
    chosen = next((ways for ways in doors if door in ("", ways.door.id)), None)
    if door and not chosen:
        raise NotFound("There is no such door, or not any more.")
    kept = retention.in_words(site)
    if site.preferences.snapshots and site.db.has(RECIPIENTS, RECIPIENTS.c.pictures):
        kept.append(PICTURES_ARE_SENT)
    return DoorNotice(details(site), kept, doors, chosen)


def edit(site: Site, by: Actor, opened: Mapping[str, Any], typed: Mapping[str, str]) -> None:
    texts = {field: checked_text(text, MAX_LETTERS, field) for field, text in typed.items()}
    with site.db.write():
        old = details(site)
        if after := edited_fields(opened, texts, asdict(old)):
            site.db.set_fact(FACT, msgspec.json.encode(replace(old, **after)).decode())
            before = {field: getattr(old, field) for field in after}
            site.record(by, DOOR_NOTICE_CHANGED, before=before, after=after)
