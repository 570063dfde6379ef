"""What people have changed after a restore. Nothing that the restore learns later undoes it."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import select

from facevote_access.policy import PAIRS
from facevote_console.backup.aspects import ASPECTS
from facevote_console.backup.fields import Field, Preference
from facevote_console.backup.holding import RESTORE
from facevote_console.backup.holidays import days_from
from facevote_console.backup.items import Item
from facevote_console.changes.access import HOLIDAY_ADDED, HOLIDAY_REMOVED
from facevote_console.changes.settings import SETTINGS_CHANGED
from facevote_console.db.database import Row
from facevote_console.db.tables.site import CHANGES
from facevote_console.site.core import Site


def edits_since(site: Site, number: int) -> dict[Item, int]:
    """Return the items that were edited after this change, each with its last edit's number.

    An item counts even if a second edit has brought its old value back.
    """
    query = select(CHANGES).where(CHANGES.c.number > number, CHANGES.c.actor != RESTORE.name)
    changes = site.db.rows(query.order_by(CHANGES.c.number))
    return {item: change["number"] for change in changes for item in _edited_by(change)}


def _edited_by(change: Row) -> Iterator[Item]:
    before, after = change["before"] or {}, change["after"] or {}
    if change["kind"] in (HOLIDAY_ADDED.name, HOLIDAY_REMOVED.name):
        holiday = after or before
        yield from days_from(holiday["first"], holiday["last"])
    elif "item" in after:  # an owner accepted it
        item = Item(after["item"], *(change[field] for field in Item._fields[1:]))
        yield item._replace(person=None) if item.grp and item.kind != "membership" else item
    else:
        for name in before.keys() & after.keys():
            if before[name] != after[name]:
                yield from _items_in_field(change, name, before[name], after[name])


def _items_in_field(change: Row, name: str, before: Any, after: Any) -> Iterator[Item]:
    if name == "groups" and change["person"]:
        for group in set(before) ^ set(after):
            yield Item("membership", person=change["person"], grp=group)
    elif name == "doors" and change["grp"]:
        for door in set(before) ^ set(after):
            yield Item("admission", door=door, grp=change["grp"])
    elif name in PAIRS:
        yield Item("mode", door=change["door"], subject=name)
    for aspect in ASPECTS.values():
        if isinstance(aspect, Preference) and aspect.name == name:
            if change["kind"] == SETTINGS_CHANGED.name:
                yield Item(aspect.kind)
        elif isinstance(aspect, Field) and aspect.column == name and _is_about(change, aspect):
            yield aspect.item(change)


def _is_about(change: Row, field: Field) -> bool:
    """A change to someone's own hours names them too, but its dates are the group's."""
    return ("grp" in field.ids) == bool(change["grp"])
