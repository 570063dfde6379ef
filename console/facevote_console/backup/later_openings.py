"""A restore never loses a Lock now, and never brings back an evacuation."""

from sqlalchemy import select

from facevote_access.protocol import Revision
from facevote_console.backup import holding
from facevote_console.backup.aspects import ASPECTS
from facevote_console.backup.edits_since import edits_since
from facevote_console.backup.items import Item
from facevote_console.db.tables.doors import DOORS
from facevote_console.doors.opening import TICK
from facevote_console.site.core import Site
from facevote_console.site.openings import read_evacuation, store_evacuation


def carry_over(site: Site, later: Site) -> None:
    """Keep the replaced site's latest Lock now for each door, and its evacuation if it has one."""
    store_evacuation(site.db, read_evacuation(later.db))
    theirs = dict(later.db.scan(DOORS.c.id, DOORS.c.locked_at))
    for door in site.db.rows(select(DOORS)):
        if (theirs.get(door["id"]) or 0) > (door["locked_at"] or 0):
            site.db.update(DOORS, door["id"], locked_at=theirs[door["id"]])


def follow_door(site: Site, id: str, later: Revision) -> None:
    """Keep a Lock now that only the door remembers."""
    theirs = later.opening.locked_at.timestamp() if later.opening.locked_at else 0
    if theirs > (site.row(DOORS, id)["locked_at"] or 0):
        # Ours may be from after the restore, on a slower clock, so the door must take it as new.
        site.db.update(DOORS, id, locked_at=round(theirs + TICK, 3))


def hold_back_word(site: Site, id: str, restore_number: int) -> None:
    """Keep a door locked if nothing shows that the backup's open hours are still wanted."""
    item = Item("may-stand-open", door=id)
    edited = set(edits_since(site, restore_number))
    holding.hold_stricter(site, ASPECTS[item.kind].read(site), {item: False}, edited)
