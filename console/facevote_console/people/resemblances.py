"""Whom the site's new faces resemble: those of visitors, and those that await approval."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, delete, func, literal_column, select, update

from facevote_console.db.database import Row
from facevote_console.db.tables.faces import KEPT_OUT, PHOTOS, RESEMBLANCES, SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.faces.tasks import PhotoComparison, Sorting
from facevote_console.faces.values import Resemblance, Snapshot, SortedSnapshot
from facevote_console.people import gallery
from facevote_console.site.core import Site

# A job asks several times a second, and SQLite uses its index of them only for these very words.
IS_PENDING: ColumnElement[bool] = literal_column("is_pending")


def people_like(site: Site, *conditions: ColumnElement[bool]) -> Sequence[Row]:
    """Return the `id`, `name` and `is_sure` of whom some new faces resemble, the closest first."""
    return site.db.rows(
        select(PEOPLE.c.id, PEOPLE.c.name, func.max(RESEMBLANCES.c.is_sure).label("is_sure"))
        .join(RESEMBLANCES, RESEMBLANCES.c.person == PEOPLE.c.id)
        .where(*conditions)
        .group_by(PEOPLE.c.id)
        .order_by(func.max(RESEMBLANCES.c.score).desc())
    )


def has_uncompared_photos(site: Site, *conditions: ColumnElement[bool]) -> bool:
    """Say whether a pending photo has yet to be compared with the gallery as it now is."""
    is_behind = PHOTOS.c.compared.is_distinct_from(gallery.version(site))
    return site.db.has(PHOTOS, IS_PENDING, is_behind, *conditions)


def compare_pending_photos(site: Site) -> None:
    if not has_uncompared_photos(site):
        return
    by_person = defaultdict(list)
    with site.db.read():
        version, known = gallery.version(site), gallery.current(site)
        pending = site.db.rows(gallery.PHOTOS_IN_ORDER.where(PHOTOS.c.is_pending))
    for photo in pending:
        by_person[photo["person"]].append(gallery.source(site, photo))
    found = site.inspector.do(PhotoComparison(site.tools, [*by_person.values()], known))
    with site.db.write():
        for id in (photo["id"] for photo in pending):
            if site.db.has(PHOTOS, PHOTOS.c.id == id, PHOTOS.c.is_pending):
                site.db.update(PHOTOS, id, compared=version)
                site.db.execute(delete(RESEMBLANCES).where(RESEMBLANCES.c.photo == id))
                _store(site, found.get(id, []), photo=id)


def has_unsorted_visits(site: Site, events: Sequence[int]) -> bool:
    """Say whether one of these visits has yet to be compared with the gallery as it now is."""
    is_behind = SNAPSHOTS.c.compared.is_distinct_from(gallery.version(site))
    return site.db.has(SNAPSHOTS, SNAPSHOTS.c.event.in_(events), is_behind)


def sort_visits(site: Site, events: Sequence[int]) -> None:
    """Group these visits by face, and find whom each resembles, at whichever door."""
    if not has_unsorted_visits(site, events):
        return
    query = select(*SNAPSHOTS.c[Snapshot._fields]).where(SNAPSHOTS.c.event.in_(events))
    with site.db.read():
        version, known = gallery.version(site), gallery.current(site)
        snapshots = [Snapshot(**row) for row in site.db.rows(query)]
    sorted_snapshots = site.inspector.do(Sorting(site.tools, snapshots, known))
    with site.db.write():
        for snapshot in sorted_snapshots:
            _store_snapshot(site, snapshot, version)


def _store_snapshot(site: Site, snapshot: SortedSnapshot, version: int) -> None:
    db, event = site.db, snapshot.event
    if not db.has(SNAPSHOTS, SNAPSHOTS.c.event == event):
        return
    db.execute(delete(RESEMBLANCES).where(RESEMBLANCES.c.event == event))
    stored = _store(site, snapshot.resemblances, event=event)
    # If a door let in a face that is kept out, someone must hear of it.
    was_refused = db.has(EVENTS, EVENTS.c.id == event, EVENTS.c.event != "granted")
    kept_out = stored[0].kept_out if was_refused and stored and stored[0].is_sure else None
    db.execute(
        update(SNAPSHOTS)
        .where(SNAPSHOTS.c.event == event)
        .values(
            face=snapshot.face, descriptor=snapshot.descriptor, compared=version, kept_out=kept_out
        )
    )


def _store(site: Site, found: list[Resemblance], **new_face: str | int) -> list[Resemblance]:
    """Store and return those whose person, or face that is kept out, was not erased meanwhile."""
    stored = []
    for each in found:
        table, id = (PEOPLE, each.person) if each.person else (KEPT_OUT, each.kept_out)
        if site.db.has(table, table.c.id == id):
            site.db.insert(RESEMBLANCES, **each._asdict(), **new_face)
            stored.append(each)
    return stored
