"""Importing the audit log of a door that ran without a console."""

import math
from contextlib import closing
from itertools import islice
from pathlib import Path

from sqlalchemy import func, select

from facevote_access.clocks import EARLIEST_TRUE_TIME
from facevote_console.changes.backup import LOG_IMPORTED
from facevote_console.db.tables.history import EVENTS
from facevote_console.history import intake
from facevote_console.importers.matching import was_imported
from facevote_console.people import changing
from facevote_console.site import preferences
from facevote_console.site.core import Actor, Site
from facevote_device.audit.log import AuditLog

AT_ONCE = 500  # events, so that an import never holds up a revocation
SPARE_DAYS, MOST_DAYS = 30, 3650


def check_log(path: Path) -> None:
    """Refuse a file that is no audit log, before anything else is imported with it."""
    with closing(AuditLog(path)) as log:
        next(log.rows(), None)


def import_log(site: Site, by: Actor, door: str, path: Path) -> int:
    """Add a log's events to the history, and return how many it has."""
    count = 0
    with closing(AuditLog(path)) as log:
        _keep_long_enough(site, by, log)
        rows = log.rows()
        while part := list(islice(rows, AT_ONCE)):
            intake.take(site, door, part, is_news=False)
            count += len(part)
    with site.db.write():
        if not was_imported(site, LOG_IMPORTED, door):
            # A door keeps `facevote revoke` in its state, which may not have come along.
            for id in _last_refused_as_revoked(site, door):
                changing.change(site, by, id, changing.PersonChange(revoked=True))
        site.record(by, LOG_IMPORTED, door=door, after={"events": count})
    return count


def _keep_long_enough(site: Site, by: Actor, log: AuditLog) -> None:
    """Lengthen the site's history if it would delete the log's oldest events at once."""
    now, stamps = site.clock.stamp(), (row.time.timestamp() for row in log.rows())
    oldest = min((stamp for stamp in stamps if stamp >= EARLIEST_TRUE_TIME), default=now)
    age = min(math.ceil((now - oldest) / 86400), MOST_DAYS - SPARE_DAYS)
    if age >= site.preferences.days:
        preferences.change(site, by, days=age + SPARE_DAYS)


def _last_refused_as_revoked(site: Site, door: str) -> list[str]:
    # With `max`, SQLite takes the other columns from each person's latest event.
    latest = (
        select(EVENTS.c.person, EVENTS.c.code, func.max(EVENTS.c.stamp))
        .where(EVENTS.c.door == door, EVENTS.c.person.is_not(None), EVENTS.c.received == 0)
        .group_by(EVENTS.c.person)
        .subquery()
    )
    return site.db.scalars(select(latest.c.person).where(latest.c.code == "revoked"))
