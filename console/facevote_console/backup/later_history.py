"""Keeping the history of a replaced site, so that nothing in it is announced a second time."""

from typing import Any

from sqlalchemy import Integer, column, delete, func, insert, select, table

from facevote_console.db.database import Row
from facevote_console.db.tables.backup import BACKUPS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.history.dating import UNDATED
from facevote_console.site.core import Site

AT_ONCE = 500  # events, which may each have a snapshot
SEQUENCES = table("sqlite_sequence", column("name"), column("seq", Integer))


def continue_numbering(site: Site, later: Site) -> None:
    """Give nothing new an id or a number that the replaced site has used."""
    site.db.set_fact("number", max(site.db.fact("number") or 0, later.db.fact("number") or 0))
    for row in later.db.rows(select(SEQUENCES)):
        ours = SEQUENCES.c.name == row["name"]
        highest = max(row["seq"], site.db.scalar(select(SEQUENCES.c.seq).where(ours)) or 0)
        site.db.execute(delete(SEQUENCES).where(ours))
        site.db.execute(insert(SEQUENCES).values(name=row["name"], seq=highest))


def carry_over(site: Site, later: Site) -> None:
    _copy_backups(site, later)
    _copy_events(site, later)
    if site.db.fact(UNDATED) is None:
        site.db.set_fact(UNDATED, later.db.fact(UNDATED))


def _copy_backups(site: Site, later: Site) -> None:
    """An erasure says how many backups may hold the person, and the later ones do too."""
    known = set(site.db.scalars(select(BACKUPS.c.stamp)))
    for row in later.db.rows(select(BACKUPS)):
        if row["stamp"] not in known:
            site.db.insert(BACKUPS, **row)


def _copy_events(site: Site, later: Site) -> None:
    """Each keeps its id, so the webhooks go on from where they were."""
    people = set(site.db.scalars(select(PEOPLE.c.id)))
    names = {row["id"]: row["name"] for row in later.db.rows(select(PEOPLE.c.id, PEOPLE.c.name))}
    forgotten = {id: name for id, name in names.items() if id not in people}
    erased = set(site.db.scalars(select(ERASED.c.id)))  # the backup may be the newer of the two
    doors = site.db.scalars(select(DOORS.c.id))
    last = site.db.scalar(select(func.max(EVENTS.c.id))) or 0
    query = select(EVENTS).where(EVENTS.c.door.in_(doors)).order_by(EVENTS.c.id).limit(AT_ONCE)
    while events := later.db.rows(query.where(EVENTS.c.id > last)):
        kept = [x for x in events if erased.isdisjoint((x["person"], x["nearest"], x["other_id"]))]
        if kept:
            rows = [_with_names(event, forgotten) for event in kept]
            site.db.execute(insert(EVENTS).prefix_with("OR IGNORE"), rows)
        if site.preferences.snapshots:
            _copy_snapshots(site, later, last + 1, events[-1]["id"])
        last = events[-1]["id"]


def _with_names(event: Row, forgotten: dict[str, str]) -> dict[str, Any]:
    """Someone who was added after the backup stays by name alone, as if the door had sent it."""
    row = dict(event)
    if (id := event["nearest"]) in forgotten:
        row |= {"nearest": None, "nearest_name": forgotten[id]}
        row["other_id"] = event["other_id"] or (None if event["person"] else id)
    if (id := event["person"]) in forgotten:
        row |= {"person": None, "name": forgotten[id], "other_id": id}
    return row


def _copy_snapshots(site: Site, later: Site, first: int, last: int) -> None:
    """What was said of them is lost with the answers, so the doubtful ones wait again."""
    copied = site.db.scalars(select(EVENTS.c.id).where(EVENTS.c.id.between(first, last)))
    columns = SNAPSHOTS.c.event, SNAPSHOTS.c.stamp, SNAPSHOTS.c.is_doubtful, SNAPSHOTS.c.jpeg
    if rows := later.db.rows(select(*columns).where(SNAPSHOTS.c.event.in_(copied))):
        site.db.execute(insert(SNAPSHOTS), [dict(row) for row in rows])
