"""Ticking people off, and adding those whom no door saw. Doing either twice changes nothing."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, delete, select, update

from facevote_console.db.tables.roll_call import ROLL_MARKS
from facevote_console.errors import NotFound, Refused
from facevote_console.history import visitors
from facevote_console.limits import MAX_ADDED_NAMES
from facevote_console.people import people
from facevote_console.roll_call import calls, listing
from facevote_console.roll_call.listing import Entry, Listing
from facevote_console.roll_call.marks import store_mark
from facevote_console.site.checks import clean_name
from facevote_console.site.core import Actor, Site
from facevote_models.names import name_key


def tick(site: Site, by: Actor, id: str, key: str) -> None:
    """Say that someone is accounted for. The first tick stands, unless they have gone in since."""
    with site.db.write():
        _tick(site, by, id, _entry(site, id, key))


def untick(site: Site, id: str, key: str) -> None:
    """Take a tick back. They stay on the list."""
    with site.db.write():
        calls.use(site, id)
        cleared = update(ROLL_MARKS).values(ticked=None, ticked_by=None, last_event=None)
        site.db.execute(cleared.where(*_is_mark(id, key)))


def put_on_list(site: Site, by: Actor, id: str, key: str) -> None:
    """List someone whom the doors take to have left, or saw too long ago."""
    with site.db.write():
        store_mark(site, id, key, _entry(site, id, key).name, by.name)


def add(site: Site, by: Actor, id: str, typed: str, is_accounted_for: bool) -> str:
    """List someone by name, and return that name. A member's or a guest's name means them."""
    with site.db.write():
        found = calls.read(site, calls.use(site, id))
        entry = _named(site, found, clean_name(typed))
        if is_accounted_for and entry in found.unaccounted:  # a namesake must not clear them
            raise Refused(
                f"{entry.name} is on the list already, and unaccounted for. If this is the same"
                " person, press Safe beside their name. If not, type more of the name.",
                "name",
            )
        is_added = ROLL_MARKS.c.added_by.is_not(None)
        if not entry.mark and site.db.count(ROLL_MARKS, is_added) >= MAX_ADDED_NAMES:
            raise Refused(f"At most {MAX_ADDED_NAMES:,} names can be added.", "name")
        store_mark(site, id, entry.key, entry.name, by.name)
        if is_accounted_for:
            _tick(site, by, id, entry)
        else:  # whoever says that they are missing is believed over an earlier tick
            untick(site, id, entry.key)
    return entry.name


def _named(site: Site, found: Listing, name: str) -> Entry:
    wanted = name_key(name)
    for entries in (found.listed, found.others):
        namesakes = [each for each in entries if name_key(each.name) == wanted]
        if len(namesakes) > 1:
            raise Refused("Several people have that name. Find the right one in the list.", "name")
        if namesakes:
            return namesakes[0]
    if member := people.find(site, name):
        return Entry(member["id"], member["name"], None, None)
    return Entry(visitors.key_of_name(name), name, None, None)


def remove(site: Site, id: str, key: str) -> None:
    """Take back an addition. Someone who has a tick, or whom the doors list, stays."""
    with site.db.write():
        calls.use(site, id)
        is_only_added = ROLL_MARKS.c.added_by.is_not(None), ROLL_MARKS.c.ticked.is_(None)
        site.db.execute(delete(ROLL_MARKS).where(*_is_mark(id, key), *is_only_added))
        site.forget_deleted_soon()


def about(site: Site, person: str) -> dict[str, Any] | None:
    """Return what a roll call holds about a member, for their export."""
    mark = site.db.first(select(ROLL_MARKS).where(ROLL_MARKS.c.person == person))
    if mark is None:
        return None
    ticked = datetime.fromtimestamp(mark["ticked"], UTC) if mark["ticked"] else None
    return {"added_by": mark["added_by"], "ticked": ticked, "ticked_by": mark["ticked_by"]}


def _entry(site: Site, id: str, key: str) -> Entry:
    entry = listing.one(site, calls.start(calls.use(site, id)), id, key)
    if entry is None:
        raise NotFound("They are no longer on the list. Add them by name.")
    return entry


def _tick(site: Site, by: Actor, id: str, entry: Entry) -> None:
    if not entry.is_accounted_for:
        store_mark(site, id, entry.key, entry.name, None)
        now = {"ticked": site.clock.stamp(), "last_event": visitors.last_event(site)}
        ticking = update(ROLL_MARKS).values(ticked_by=by.name, **now)
        site.db.execute(ticking.where(*_is_mark(id, entry.key)))


def _is_mark(id: str, key: str) -> tuple[ColumnElement[bool], ...]:
    return ROLL_MARKS.c.roll_call == id, ROLL_MARKS.c.key == key
