"""Whether an evacuation's alert has reached anybody."""

from sqlalchemy import select

from facevote.summary import plural
from facevote_console.changes.opening import EVACUATION_STARTED
from facevote_console.db.tables.alerts import LAST_CHANGE, TOLD_EVACUATION, WAITING_ALERTS
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import evacuation
from facevote_console.notifications.alerts import recipients
from facevote_console.notifications.alerts.batches import ROW
from facevote_console.site.core import Site

STARTED = EVACUATION_STARTED.name
AWAITING = select(ROW.recipient).where(ROW.code == STARTED).distinct()


def note_delivery(site: Site, recipient: str) -> None:
    """Call it in the write that has removed a recipient's delivered alerts of an evacuation."""
    going_on = evacuation.current(site)
    has_more = site.db.has(WAITING_ALERTS, ROW.recipient == recipient, ROW.code == STARTED)
    if going_on and not has_more and not _is_unread(site):
        site.db.set_fact(TOLD_EVACUATION, going_on.started.timestamp())


def shortfall(site: Site) -> str | None:
    """Say who was not alerted of the evacuation or, with none going on, that nobody would be."""
    going_on = evacuation.current(site)
    hearing = [each for each in recipients.every(site) if "alarm" in each.kinds]
    if not going_on:
        if not hearing:
            return "Nobody would be alerted, since no recipient hears of alarms."
        is_hopeless = all(each.failure for each in hearing)
        return "Nobody may be alerted, since alerts are failing." if is_hopeless else None
    awaiting = len(site.db.scalars(AWAITING))
    if site.db.fact(TOLD_EVACUATION) == going_on.started.timestamp():
        return f"The alert has not reached {plural(awaiting, 'recipient')}." if awaiting else None
    if not hearing:
        return "Nobody was alerted, since no recipient hears of alarms. Tell people yourself."
    if awaiting or _is_unread(site):
        return "Nobody has been alerted yet: the alert is not delivered. Tell people yourself."
    return "Nobody was alerted. Tell people yourself."


def _is_unread(site: Site) -> bool:
    """Say whether an evacuation is so new that its alert is not even queued."""
    is_new = CHANGES.c.id > (site.db.fact(LAST_CHANGE) or 0)
    return site.db.has(CHANGES, is_new, CHANGES.c.kind == STARTED)
