"""The site as it was restored, which each door's memory is compared with, however late it calls.

It is kept until the next restore, since a device that the backup lacks may be paired at any time.
"""

from collections.abc import Iterable

from sqlalchemy import bindparam, delete, insert, select, update

from facevote_console.backup.aspects import KNOWN_TO_DOORS, read_values
from facevote_console.backup.items import Item, Values
from facevote_console.db.tables.backup import RESTORED_VALUES
from facevote_console.db.tables.doors import DOORS, HELD_REVISIONS
from facevote_console.site.core import Site

# These are kept among the restored values. The last is None if a replaced site settled the zone.
NUMBER, TIMEZONE, BACKUP_TIMEZONE = Item("number"), Item("timezone"), Item("backup-timezone")
UNCHECKED = "unchecked"

DELETE_ITEM = delete(RESTORED_VALUES).where(
    *(RESTORED_VALUES.c[field].is_not_distinct_from(bindparam(field)) for field in Item._fields)
)


def known_to_backup(site: Site) -> Values:
    """Return what tells an old memory from a new one. Read it before the site is changed."""
    known: Values = {BACKUP_TIMEZONE: site.preferences.timezone}
    confirmed = select(DOORS.c.id.label("door"), DOORS.c.has_revision.label("digest"))
    sent = select(HELD_REVISIONS.c.door, HELD_REVISIONS.c.digest)
    for row in site.db.rows(confirmed.union(sent)):
        known[old_memory(row["door"], row["digest"])] = True
    return known


def await_doors(site: Site, known: Values) -> None:
    """Remember the site as it now is, to compare each door's memory with."""
    site.db.execute(update(DOORS).values(must_reconcile=DOORS.c.secret.is_not(None)))
    store(site, known | _as_it_is(site))


def old_memory(door: str, revision: str) -> Item:
    """Return the item that is present if the door had this revision before the backup was made."""
    return Item("old-memory", door=door, subject=revision)


def unchecked(door: str) -> Item:
    """Return the item that is present while no device has told this door's latest memory."""
    return Item(UNCHECKED, door=door)


def paired_anew(door: str) -> Item:
    """Return the item that is present if this door's device was paired after the restore."""
    return Item("paired-anew", door=door)


def has_door(restored: Values, door: str) -> bool:
    return Item("lock-down", door=door) in restored


def _as_it_is(site: Site) -> Values:
    awaited = site.db.scalars(select(DOORS.c.id).where(DOORS.c.must_reconcile))
    values = read_values(site, KNOWN_TO_DOORS) | {unchecked(door): True for door in awaited}
    return values | {NUMBER: site.db.fact("number") or 0}


def load(site: Site) -> Values:
    if rows := site.db.rows(select(RESTORED_VALUES)):
        return {Item.of(row): row["value"] for row in rows}
    return known_to_backup(site) | _as_it_is(site)  # the first console restored it, and kept none


def store(site: Site, restored: Values) -> None:
    site.db.execute(delete(RESTORED_VALUES))
    rows = [item._asdict() | {"value": value} for item, value in restored.items()]
    site.db.execute(insert(RESTORED_VALUES), rows)


def store_if_missing(site: Site) -> None:
    """Keep the site as it is now, if the first console restored it. Call it in a write."""
    if not site.db.has(RESTORED_VALUES):
        store(site, load(site))


def store_some(site: Site, restored: Values, items: Iterable[Item]) -> None:
    """Store the new values of these items, and leave the others."""
    if rows := [item._asdict() | {"value": restored[item]} for item in items]:
        site.db.execute(DELETE_ITEM, rows)
        site.db.execute(insert(RESTORED_VALUES), rows)


def mark(site: Site, item: Item) -> None:
    store_some(site, {item: True}, [item])


def unmark(site: Site, item: Item) -> None:
    site.db.execute(DELETE_ITEM, [item._asdict()])
