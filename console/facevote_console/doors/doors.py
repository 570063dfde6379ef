"""The site's doors, as their owner deals with them."""

import base64
import json
import secrets
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from facevote_access import protocol
from facevote_access.protocol import Command, Mode, Status, Zone, is_empty_zone
from facevote_console.auth.links import hashed
from facevote_console.db.database import Row
from facevote_console.errors import Conflict, Forbidden, Refused
from facevote_console.history.labels import MODES
from facevote_console.limits import MAX_DOORS
from facevote_console.people.people import USUAL_GROUP
from facevote_console.site.checks import check_count, checked_hours, free_name
from facevote_console.site.core import Actor, Site, new_id
from facevote_console.site.snapshot import SiteSnapshot
from facevote_console.storage.certificate import read_certificate

CODE_LASTS = 3600  # seconds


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
    status: Status | None  # while it is online


def get(site: Site, id: str) -> Door:
    row = site.row("doors", id)
    return _door(site, row, site.is_trained, site.revisions.current())


def every(site: Site) -> list[Door]:
    rows = site.db.all("SELECT * FROM doors ORDER BY state = 'unpaired', rowid")
    is_trained, snapshot = site.is_trained, site.revisions.current()
    return [_door(site, row, is_trained, snapshot) for row in rows]


def _door(site: Site, row: Row, is_trained: bool, snapshot: SiteSnapshot) -> Door:
    """`is_trained` must be read before the `snapshot`, which then has that training's models."""
    line, issued = site.presence.connections[row["id"]], snapshot.issue(row["id"])
    has_rules = row["has_revision"] == issued.digest and not row["must_reconcile"]
    has_model = is_trained and issued.model is not None and row["has_model"] == issued.model
    seen = site.clock.stamp() - (site.clock.seconds() - line.heard) if line.status else row["seen"]
    return Door(
        row["id"],
        row["name"],
        row["state"],
        online=line.live is not None,
        in_sync=has_rules and has_model,
        has_rules=has_rules,
        locked_down=bool(row["locked_down"]),
        seen=datetime.fromtimestamp(int(seen), UTC) if seen else None,
        version=row["version"],
        clock_ahead=round(line.skew, 1) if line.live else None,
        zone=row["zone"] and tuple(json.loads(row["zone"])),
        modes=json.loads(row["modes"]),
        infrared_with_pin=bool(row["infrared_with_pin"]),
        infrared_face=bool(row["infrared_face"]),
        status=line.live,
    )


def add(site: Site, by: Actor, name: str) -> str:
    """Its id. The site's first door admits the usual group; a later one admits nobody."""
    with site.db.write():
        check_count(site, "doors", MAX_DOORS, "doors")
        is_first = not site.db.one("SELECT 1 FROM doors")
        site.db.insert("doors", id=(id := new_id()), **free_name(site, "doors", name))
        if is_first:
            site.db.insert("admissions", door=id, grp=USUAL_GROUP)
            site.db.run("UPDATE passes SET doors = json_array(?)", id)
        site.record_sentence(by, "added a door", door=id, retrain=True)
    return id


def new_code(site: Site, by: Actor, id: str) -> str:
    """Whatever device uses it becomes this door, in place of any earlier one."""
    letters = base64.b32encode(secrets.token_bytes(20)).decode()[: protocol.SECRET_LETTERS]
    letters += protocol.pin(read_certificate(site.folder.certificate))
    with site.db.write():
        site.row("doors", id)
        site.db.update(
            "doors", id, code=hashed(letters), code_expires=site.clock.stamp() + CODE_LASTS
        )
        site.record_sentence(by, "made a pairing code", door=id)
    return "-".join(letters[at : at + 6] for at in range(0, len(letters), 6))


def rename(site: Site, by: Actor, id: str, name: str) -> None:
    with site.db.write():
        old = site.row("doors", id)["name"]
        site.db.update("doors", id, **free_name(site, "doors", name, id))
        site.record_sentence(by, "renamed a door", door=id, detail=f"was {old}")


def unpair(site: Site, by: Actor, id: str) -> None:
    """It keeps its secret, but only to be told that it admits nobody, and whom to erase."""
    with site.db.write():
        row = site.row("doors", id)
        if not (row["secret"] or site.db.one("SELECT 1 FROM events WHERE door = ?", id)):
            site.db.run("DELETE FROM doors WHERE id = ?", id)
            site.record_sentence(by, "removed a door that was never paired", detail=row["name"])
            return
        site.db.run("DELETE FROM admissions WHERE door = ?", id)
        site.db.update("doors", id, state="unpaired", code=None, model=None)
        site.record_sentence(by, "unpaired a door", door=id, retrain=True, shuts_out=True)


def lock_down(site: Site, by: Actor, id: str, is_on: bool) -> None:
    with site.db.write():
        if bool(site.row("doors", id)["locked_down"]) != is_on:
            site.db.update("doors", id, locked_down=is_on)
            what = "locked a door down" if is_on else "lifted a lock-down"
            site.record_sentence(by, what, door=id, shuts_out=is_on)


def set_zone(site: Site, by: Actor, id: str, zone: Zone | None) -> None:
    if zone and (not all(0 <= edge <= 1 for edge in zone) or is_empty_zone(zone)):
        raise Refused("The zone must lie inside the picture, and not be empty.", "left")
    with site.db.write():
        site.row("doors", id)
        site.db.update("doors", id, zone=zone and json.dumps(zone))
        site.record_sentence(by, "drew the zone" if zone else "cleared the zone", door=id)


def set_mode(site: Site, by: Actor, id: str, mode: Mode, hours: list[str]) -> None:
    """With no hours, that pair is never needed."""
    detail = f"{MODES[mode].lower()}: {checked_hours(hours)}".replace("pin", "PIN")
    with site.db.write():
        modes = json.loads(site.row("doors", id)["modes"]) | {mode: hours}
        site.db.update("doors", id, modes=json.dumps({x: y for x, y in modes.items() if y}))
        site.record_sentence(
            by, "changed what a door asks for", door=id, detail=detail, shuts_out=True
        )


def allow_infrared(site: Site, by: Actor, id: str, is_allowed: bool) -> None:
    with site.db.write():
        if bool(site.row("doors", id)["infrared_with_pin"]) != is_allowed:
            site.db.update("doors", id, infrared_with_pin=is_allowed)
            what = f"{'allowed' if is_allowed else 'forbade'} a face under infrared with a PIN"
            site.record_sentence(by, what, door=id, shuts_out=not is_allowed)


def allow_infrared_face(site: Site, by: Actor, id: str, is_allowed: bool) -> None:
    """Let a face in under infrared with no PIN, or stop that."""
    if by.role != "owner":
        raise Forbidden("Only an owner can change whether a face alone counts under infrared.")
    with site.db.write():
        if bool(site.row("doors", id)["infrared_face"]) != is_allowed:
            site.db.update("doors", id, infrared_face=is_allowed)
            what = f"{'allowed' if is_allowed else 'forbade'} a face alone under infrared"
            site.record_sentence(by, what, door=id, shuts_out=not is_allowed)


def clear_pause(site: Site, by: Actor, id: str) -> None:
    _online(site, id)
    with site.db.write():
        site.record_sentence(by, "cleared a pause of PINs", door=id)
    site.presence.send(id, Command("forgive", by.name))


def unlock(site: Site, by: Actor, id: str) -> None:
    """The door decides, and logs it. A command is never kept for later."""
    door = _online(site, id)
    if not (door.status and door.status.allows_unlock):
        raise Conflict(f"{door.name} does not allow this. Its door.toml can: see the Doors page.")
    if door.locked_down:
        raise Conflict(f"{door.name} is locked down. Lift that first.")
    site.presence.send(id, Command("unlock", by.name))


def look(site: Site, by: Actor, id: str) -> None:
    """Ask for the camera's view. It arrives in `site.presence`."""
    site.presence.send(_online(site, id).id, Command("look", by.name))


def adopt_view(site: Site, by: Actor, id: str) -> None:
    _online(site, id)
    with site.db.write():
        site.record_sentence(by, "asked a door to adopt its view", door=id)
    site.presence.send(id, Command("adopt", by.name))


def _online(site: Site, id: str) -> Door:
    if not (door := get(site, id)).online or door.state != "paired":
        raise Conflict(f"{door.name} is not connected just now.")
    return door
