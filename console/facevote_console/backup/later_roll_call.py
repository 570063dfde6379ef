"""A restore brings back no ticks of the backup's, and keeps those of the replaced site."""

from sqlalchemy import delete, select

from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.db.tables.roll_call import ROLL_CALLS, ROLL_MARKS
from facevote_console.site.core import Site


def drop(site: Site) -> None:
    site.db.execute(delete(ROLL_CALLS))


def carry_over(site: Site, later: Site) -> None:
    """Someone who was added after the backup stays by name alone, as they do in History."""
    for call in later.db.rows(select(ROLL_CALLS)):
        site.db.insert(ROLL_CALLS, **call)
    known = set(site.db.scalars(select(PEOPLE.c.id)))
    erased = set(site.db.scalars(select(ERASED.c.id)))
    for mark in later.db.rows(select(ROLL_MARKS)):
        row = dict(mark)
        if mark["person"] and mark["person"] not in known:
            row |= {"person": None, "name": later.row(PEOPLE, mark["person"])["name"]}
        if mark["key"] not in erased:
            site.db.insert(ROLL_MARKS, **row)
