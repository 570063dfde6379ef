"""The site's doors: how each one is, and adding, naming, unpairing and limiting them."""

import base64
import json
import secrets
from datetime import UTC, datetime
from itertools import count
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import delete, literal_column, select

from facevote_access import link_security
from facevote_access.protocol import Mode, Status, Zone, is_empty_zone
from facevote_console.auth.hashes import hashed
from facevote_console.changes import doors as kinds
from facevote_console.changes.kind import Kind
from facevote_console.db.database import Row
from facevote_console.db.tables.access import ADMISSIONS, PASSES
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import opening
from facevote_console.errors import Forbidden, Refused
from facevote_console.limits import MAX_DOORS, MAX_NAME
from facevote_console.people.people import USUAL_GROUP
from facevote_console.site import first_door, repeats
from facevote_console.site.abilities import Abilities
from facevote_console.site.checks import check_count, checked_hours, clean_name, free_name
from facevote_console.site.core import Actor, Site, new_id
from facevote_console.site.repeats import Limit
from facevote_console.site.since import refuse_if_changed
from facevote_console.site.snapshot import SiteSnapshot
from facevote_console.storage.certificate import read_certificate
from facevote_models.names import name_key

CODE_LASTS = 3600  # seconds
EVERY_DOOR = select(DOORS).order_by(DOORS.c.state == "unpaired", literal_column("rowid"))


class Door(Struct):
    id: str
    name: str
    state: Literal["waiting", "paired", "unpaired"]
    online: bool
    in_sync: bool  # it acts on every change so far, and on the training that they called for
    has_rules: bool  # the same, whatever its model
    locked_down: bool
    seen: datetime | None
    version: str | None
    clock_ahead: float | None  # seconds
    zone: Zone | None
    modes: dict[Mode, list[str]]  # the hours in which each pair of factors is needed
    infrared_with_pin: bool
    infrared_face: bool  # the owner's tick; `status` says what is in force
    rings_for_waiting: bool
    may_stand_open: bool  # the owner's word; `status.opening` says whether it does
    unlock_hours: list[str]
    first_person_in: bool
    on_fire: opening.OnFire
    locked_at: datetime | None  # when a hold and a period of open hours were last ended
    way_out: bool  # whoever it lets through counts as having left
    status: Status | None  # while it is online; a viewer may see it, so it names no card
    abilities: Abilities | None  # as it last reported them, even while it is offline
    is_copied: bool  # two devices are calling as this door
    unenforced: list[str]  # rules that it cannot enforce, so that access is withheld


def get(site: Site, id: str) -> Door:
    return _doors(site, [site.row(DOORS, id)])[0]


def every(site: Site) -> list[Door]:
    return _doors(site, list(site.db.rows(EVERY_DOOR)))


def _doors(site: Site, rows: list[Row]) -> list[Door]:
    is_trained = site.is_trained  # read first, so that the snapshot has that training's models
    snapshot = site.revisions.current()
    return [_door(site, row, is_trained, snapshot) for row in rows if row["id"] in snapshot.doors]


def _door(site: Site, row: Row, is_trained: bool, snapshot: SiteSnapshot) -> Door:
    line, issued = site.presence.connections[row["id"]], snapshot.issue(row["id"])
    has_confirmed = row["has_revision"] == issued.digest and not row["must_reconcile"]
    has_rules = has_confirmed and site.revisions.holdings.of(row["id"]).keys() <= {issued.digest}
    has_model = is_trained and issued.model is not None and row["has_model"] == issued.model
    seen = site.clock.stamp() - (site.clock.seconds() - line.heard) if line.status else row["seen"]
    status = line.live
    return Door(
        row["id"],
        row["name"],
        row["state"],
        online=status is not None,
        in_sync=has_rules and has_model,
        has_rules=has_rules,
        locked_down=row["locked_down"],
        seen=datetime.fromtimestamp(int(seen), UTC) if seen else None,
        version=row["version"],
        clock_ahead=round(line.skew, 1) if status else None,
        zone=_zone(row),
        modes=json.loads(row["modes"]),
        infrared_with_pin=row["infrared_with_pin"],
        infrared_face=row["infrared_face"],
        rings_for_waiting=row["rings_for_waiting"],
        way_out=row["way_out"],
        may_stand_open=row["may_stand_open"],
        unlock_hours=json.loads(row["unlock_hours"]),
        first_person_in=row["first_person_in"],
        on_fire=row["on_fire"],
        locked_at=datetime.fromtimestamp(row["locked_at"], UTC) if row["locked_at"] else None,
        status=replace(status, shown_card=None, known_card=None) if status else None,
        abilities=Abilities.stored(row["abilities"]) if row["abilities"] else None,
        is_copied=line.is_copied,
        unenforced=issued.unenforced,
    )


def _zone(row: Row) -> Zone | None:
    return tuple(json.loads(row["zone"])) if row["zone"] else None


def add(site: Site, by: Actor, name: str) -> str:
    """Add a door, and return its id. Only the site's very first admits anyone unasked."""
    id = new_id()
    with site.db.write():
        check_count(site, DOORS, MAX_DOORS, "doors")
        site.db.insert(DOORS, id=id, **_take_name(site, by, name))
        if first_door.id_of(site) is None:
            site.db.insert(ADMISSIONS, door=id, grp=USUAL_GROUP)
            first_door.take_waiting_passes(site, id)
        site.record(by, kinds.DOOR_ADDED, door=id, after={"name": clean_name(name)}, retrain=True)
    return id


def rename(site: Site, by: Actor, id: str, name: str) -> None:
    with site.db.write():
        old, new = site.row(DOORS, id)["name"], _take_name(site, by, name, id)
        if new["name"] != old:
            site.db.update(DOORS, id, **new)
            before, after = {"name": old}, {"name": new["name"]}
            site.record(by, kinds.DOOR_RENAMED, door=id, before=before, after=after)


def _take_name(site: Site, by: Actor, text: str, own: str | None = None) -> dict[str, str]:
    """Return the columns for this name. An unpaired door gives it up, and keeps its history."""
    holder = site.db.first(select(DOORS).where(DOORS.c.key == name_key(clean_name(text))))
    if holder and holder["state"] == "unpaired" and holder["id"] != own:
        for number in count(1):
            ending = " (unpaired)" if number == 1 else f" (unpaired {number})"
            aside = clean_name(holder["name"][: MAX_NAME - len(ending)] + ending)
            if not site.db.has(DOORS, DOORS.c.key == name_key(aside)):
                break
        rename(site, by, holder["id"], aside)
    return free_name(site, DOORS, text, own)


def new_code(site: Site, by: Actor, id: str) -> str:
    """Make a pairing code. Whatever device uses it becomes this door, in place of any other."""
    letters = base64.b32encode(secrets.token_bytes(20)).decode()[: link_security.SECRET_LETTERS]
    letters += link_security.pin(read_certificate(site.folder.certificate))
    with site.db.write():
        site.row(DOORS, id)
        expires = site.clock.stamp() + CODE_LASTS
        site.db.update(DOORS, id, code=hashed(letters), code_expires=expires)
        site.record(by, kinds.CODE_MADE, door=id)
    return "-".join(letters[at : at + 6] for at in range(0, len(letters), 6))


def unpair(site: Site, by: Actor, id: str) -> None:
    """Take a door out of use. It keeps its secret, to hear of that and of whom to erase."""
    with site.db.write():
        row = site.row(DOORS, id)
        for given in site.db.rows(select(PASSES).where(PASSES.c.doors.contains(id))):
            others = [door for door in json.loads(given["doors"]) if door != id]
            site.db.update(PASSES, given["id"], doors=json.dumps(others))
        if not (row["secret"] or site.db.has(EVENTS, EVENTS.c.door == id)):
            site.db.execute(delete(DOORS).where(DOORS.c.id == id))
            site.record(by, kinds.DOOR_REMOVED, subject=id, before={"name": row["name"]})
        elif row["state"] == "unpaired":
            site.db.update(DOORS, id, code=None)
        else:
            opening.forbid(site, by, id)
            is_here = ADMISSIONS.c.door == id
            before = {"groups": site.db.scalars(select(ADMISSIONS.c.grp).where(is_here))}
            site.db.execute(delete(ADMISSIONS).where(is_here))
            site.db.update(DOORS, id, state="unpaired", code=None, model=None)
            site.record(by, kinds.DOOR_UNPAIRED, door=id, before=before, retrain=True)


def lock_down(site: Site, by: Actor, id: str, is_on: bool) -> None:
    kind = kinds.LOCKED_DOWN if is_on else kinds.LOCK_DOWN_LIFTED
    with site.db.write():
        row = site.row(DOORS, id)
        if is_on and row["locked_down"]:
            repeats.note(site, Limit("lock-down", id))
        elif is_on and row["may_stand_open"]:  # the door may hear only after it is lifted
            opening.end_period(site, id)
        switch(site, by, id, "locked_down", is_on, kind)
        if is_on != row["locked_down"]:
            site.presence.forget_openings(id)


def lift_lock_down(site: Site, by: Actor, id: str, since: str) -> None:
    """Lift the lock-down that a page showed, and no later one. `since` is that page's token."""
    with site.db.write():
        if site.row(DOORS, id)["locked_down"]:
            sentence = "This door has been locked down again since this page was opened."
            is_switch = CHANGES.c.kind.in_([kinds.LOCKED_DOWN.name, kinds.LOCK_DOWN_LIFTED.name])
            limit = Limit("lock-down", id)
            refuse_if_changed(site, since, sentence, CHANGES.c.door == id, is_switch, limit=limit)
            lock_down(site, by, id, False)


def allow_infrared(site: Site, by: Actor, id: str, is_allowed: bool) -> None:
    """Let a face in under infrared together with its PIN, or stop that."""
    kind = kinds.INFRARED_PIN_ALLOWED if is_allowed else kinds.INFRARED_PIN_FORBIDDEN
    switch(site, by, id, "infrared_with_pin", is_allowed, kind)


def allow_infrared_face(site: Site, by: Actor, id: str, is_allowed: bool) -> None:
    """Let a face in under infrared with no PIN, or stop that."""
    if by.role != "owner":
        raise Forbidden("Only an owner can change whether a face alone counts under infrared.")
    kind = kinds.INFRARED_FACE_ALLOWED if is_allowed else kinds.INFRARED_FACE_FORBIDDEN
    switch(site, by, id, "infrared_face", is_allowed, kind)


def switch(site: Site, by: Actor, id: str, column: str, is_on: bool, kind: Kind) -> None:
    """Set one of a door's ticks, and record that if it is a change."""
    with site.db.write():
        if site.row(DOORS, id)[column] != is_on:
            site.db.update(DOORS, id, **{column: is_on})
            site.record(by, kind, door=id, before={column: not is_on}, after={column: is_on})


def set_zone(site: Site, by: Actor, id: str, zone: Zone | None) -> None:
    if zone and (not all(0 <= edge <= 1 for edge in zone) or is_empty_zone(zone)):
        raise Refused("The zone must lie inside the picture, and not be empty.", "left")
    with site.db.write():
        old = _zone(site.row(DOORS, id))
        if zone != old:
            site.db.update(DOORS, id, zone=json.dumps(zone) if zone else None)
            kind = kinds.ZONE_DRAWN if zone else kinds.ZONE_CLEARED
            site.record(by, kind, door=id, before={"zone": old}, after={"zone": zone})


def set_mode(site: Site, by: Actor, id: str, mode: Mode, hours: list[str]) -> None:
    """Set the hours in which a pair of factors is needed. With none, it never is."""
    checked_hours(hours)
    with site.db.write():
        modes = json.loads(site.row(DOORS, id)["modes"])
        old = modes.pop(mode, [])
        if hours != old:
            if hours:
                modes[mode] = hours
            site.db.update(DOORS, id, modes=json.dumps(modes))
            site.record(by, kinds.MODE_CHANGED, door=id, before={mode: old}, after={mode: hours})
