"""Deleting events, snapshots, scores and guest passes that are older than the site keeps them."""

import time

from sqlalchemy import ColumnElement, Integer, Table, and_, delete, literal_column, select

from facevote_access.clocks import EARLIEST_TRUE_TIME, believe
from facevote_console.db.tables.access import PASSES
from facevote_console.db.tables.faces import SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.learning import SIGHTINGS, VISIT_SCORES
from facevote_console.history.dating import date_the_undated
from facevote_console.history.history import AT_ONCE, IS_ALARM
from facevote_console.site import dropping
from facevote_console.site.core import Site

DAY = 86400  # seconds
PAUSE = 0.01  # seconds between deletions, since a lock has no queue for other writers


def prune(site: Site) -> None:
    """Delete what is too old. While the time is unknown, nothing is."""
    if not site.clock.is_known() or site.clock.stamp() < EARLIEST_TRUE_TIME:
        return
    date_the_undated(site)
    preferences = site.preferences
    now = _believed_time(site, preferences.days * DAY)
    oldest = now - preferences.days * DAY
    _delete_passes(site, oldest)
    oldest_picture = now - preferences.snapshot_days * DAY
    _delete(site, SNAPSHOTS, SNAPSHOTS.c.stamp < oldest_picture)
    with site.db.write():
        dropping.drop_pictures(site, SIGHTINGS.c.stamp < max(oldest, oldest_picture))
    _delete(site, VISIT_SCORES, VISIT_SCORES.c.stamp < oldest)
    # A door's clock may have been slow, so an alarm's age counts from when it came.
    is_recent_alarm = and_(IS_ALARM, EVENTS.c.received >= oldest)
    _delete(site, EVENTS, and_(EVENTS.c.stamp < oldest, ~is_recent_alarm))


def _believed_time(site: Site, kept_for: float) -> float:
    """Return a time that a jump of the clock moves only a little."""
    now = site.clock.stamp()
    with site.db.write():
        last_believed, last_read = site.db.fact("believed") or now, site.db.fact("read") or now
        believed = believe(last_believed, last_read, now, kept_for)
        site.db.set_fact("believed", believed)
        site.db.set_fact("read", now)
    return believed


def _delete_passes(site: Site, oldest: float) -> None:
    with site.db.write():
        for id in site.db.scalars(select(PASSES.c.id).where(PASSES.c.ends < oldest)):
            site.db.execute(delete(PASSES).where(PASSES.c.id == id))
            site.forget_details(id)
            site.forget_deleted_soon()


def _delete(site: Site, table: Table, is_old: ColumnElement[bool]) -> None:
    """Delete the old rows, a part at a time."""
    rowid = literal_column("rowid", Integer)
    some = select(rowid).select_from(table).where(is_old).limit(AT_ONCE).correlate(None)
    statement = delete(table).where(rowid.in_(some))
    while True:
        with site.db.write():
            count = site.db.execute(statement).rowcount
        if count:
            site.forget_deleted_soon()
        if count < AT_ONCE:
            return
        time.sleep(PAUSE)
