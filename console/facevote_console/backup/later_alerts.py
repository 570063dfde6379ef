"""What a restore does with alerts: none is sent twice, and none that waited is lost."""

from typing import Any

from sqlalchemy import delete, insert, select

from facevote_console.backup.records import pass_over_unalerted
from facevote_console.db.tables.alerts import (
    CHOSEN_PEOPLE,
    HEARD_UNTIL,
    LAST_EVENT,
    RECIPIENTS,
    REPORTED,
    TOLD_EVACUATION,
    WAITING_ALERTS,
)
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.site.core import Site


def begin_again(site: Site) -> None:
    """Pass over what the backup had yet to send, since that was sent after it was made."""
    site.db.execute(delete(WAITING_ALERTS))
    pass_over_unalerted(site)
    site.db.set_fact(HEARD_UNTIL, site.clock.stamp())
    site.db.set_fact(REPORTED, None)


def carry_over(site: Site, later: Site) -> None:
    """Take the replaced site's recipients and what waited for them. Its events must be here."""
    people = {None, *site.db.scalars(select(PEOPLE.c.id))}
    versions = {row["id"]: row["version"] for row in site.db.rows(select(RECIPIENTS))}
    for row in later.db.rows(select(RECIPIENTS)):
        tables = [WAITING_ALERTS]
        if row["version"] >= versions.get(row["id"], 0):  # or the backup is the newer of the two
            site.db.execute(delete(RECIPIENTS).where(RECIPIENTS.c.id == row["id"]))
            site.db.insert(RECIPIENTS, **row)
            tables.append(CHOSEN_PEOPLE)
        for table in tables:
            rows = later.db.rows(select(table).where(table.c.recipient == row["id"]))
            copies = [_keeping_alarm(site, dict(x)) for x in rows if x["person"] in people]
            kept = [x for x in copies if _has(site, x.get("event"))]
            if kept:
                site.db.execute(insert(table), kept)
    site.db.set_fact(LAST_EVENT, max(x.db.fact(LAST_EVENT) or 0 for x in (site, later)))
    if not later.db.has(RECIPIENTS):  # it was not reading its record
        pass_over_unalerted(site)
    for name in (HEARD_UNTIL, REPORTED, TOLD_EVACUATION):
        site.db.set_fact(name, later.db.fact(name))


def _keeping_alarm(site: Site, row: dict[str, Any]) -> dict[str, Any]:
    """An alarm whose event was erased here is sent with no name."""
    is_orphan = row.get("kind") == "alarm" and not _has(site, row["event"])
    return row | {"event": None} if is_orphan else row


def _has(site: Site, event: int | None) -> bool:
    return event is None or site.db.has(EVENTS, EVENTS.c.id == event)
