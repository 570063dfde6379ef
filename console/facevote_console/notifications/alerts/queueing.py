"""Reading the site's events and changes, and putting each alert in its recipients' queues."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, delete, select

from facevote_console.changes.alerts import DOOR_BACK, DOOR_OFFLINE
from facevote_console.db.database import Row
from facevote_console.db.tables.alerts import HEARD_UNTIL, LAST_CHANGE, LAST_EVENT, WAITING_ALERTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.site import CHANGES
from facevote_console.history.dating import TOLERANCE
from facevote_console.notifications.alerts import kinds, recipients
from facevote_console.notifications.alerts.kinds import AT_ANY_HOUR, LASTING, AlertKind
from facevote_console.notifications.alerts.recipients import Recipient
from facevote_console.notifications.webhooks import NEWEST_CHANGE, NEWEST_EVENT
from facevote_console.site.core import Site

AT_ONCE = 200  # rows, so that a door's backlog holds up no revocation
STALE_AFTER = 86400  # seconds, from which only an alarm is still worth telling
CRASHES, CRASHES_WITHIN = 3, 3600  # fewer in so many seconds count as restarts

NEWEST = select(NEWEST_EVENT.label("event"), NEWEST_CHANGE.label("change"))
NEXT_EVENTS = (
    select(EVENTS).where(EVENTS.c.id > bindparam("last")).order_by(EVENTS.c.id).limit(AT_ONCE)
)
NEXT_CHANGES = (
    select(*CHANGES.c["id", "kind", "door", "stamp", "after"])
    .where(CHANGES.c.id > bindparam("last"))
    .order_by(CHANGES.c.id)
    .limit(AT_ONCE)
)


class News(NamedTuple):
    kind: AlertKind
    code: str
    door: str | None
    happened: float
    event: int | None = None
    person: str | None = None  # who arrived


def queue_next(site: Site) -> set[str] | None:
    """Queue some of what is new, and return for whom. Return None if nothing is new."""
    if not recipients.ids(site) or _cursors(site) == _newest(site):
        return None
    with site.db.write():
        last_event, last_change = _cursors(site)
        events = site.db.rows(NEXT_EVENTS, {"last": last_event})
        changes = site.db.rows(NEXT_CHANGES, {"last": last_change})
        every, told = recipients.every(site), set()
        for news in (*_of_events(site, list(events)), *_of_changes(list(changes))):
            told |= {each.id for each in every if _wants(each, news) and _queue(site, each, news)}
        newest_event, newest_change = _newest(site)
        site.db.set_fact(LAST_EVENT, events[-1]["id"] if events else newest_event)
        site.db.set_fact(LAST_CHANGE, changes[-1]["id"] if changes else newest_change)
    return told


def catch_up(site: Site) -> None:
    """Deal with all that has happened so far, in the write that changes who hears of what."""
    while queue_next(site) is not None:
        pass
    for name, newest in zip((LAST_EVENT, LAST_CHANGE), _newest(site)):
        site.db.set_fact(name, newest)


def drop_unwanted(site: Site, recipient: Recipient) -> None:
    waiting = WAITING_ALERTS.c
    unwanted: list[ColumnElement[bool]] = [
        waiting.kind.not_in(recipient.kinds),
        waiting.person.is_not(None) & waiting.person.not_in(recipient.people),
    ]
    if recipient.doors is not None:
        unwanted.append(waiting.door.not_in(recipient.doors))
    for condition in unwanted:
        site.db.execute(delete(WAITING_ALERTS).where(waiting.recipient == recipient.id, condition))


def _newest(site: Site) -> tuple[int, int]:
    (row,) = site.db.rows(NEWEST)
    return row["event"], row["change"]


def _cursors(site: Site) -> tuple[int, int]:
    return site.db.fact(LAST_EVENT) or 0, site.db.fact(LAST_CHANGE) or 0


def _of_changes(changes: list[Row]) -> Iterator[News]:
    for change in changes:
        if kind := kinds.OF_CHANGES.get(change["kind"]):
            happened = (change["after"] or {}).get("since") or change["stamp"]
            yield News(kind, change["kind"], change["door"], happened)


def _of_events(site: Site, events: list[Row]) -> Iterator[News]:
    for event in events:
        kind = kinds.of_event(event)
        is_imported = not event["received"]
        if kind is None or is_imported or event["replay"] or event["is_repeat"]:
            continue
        happened = _happened(site, event)
        if kind == "alarm" or not (_is_old(site, event, happened) or _is_restart(site, event)):
            person = event["person"] if kind == "arrival" else None
            yield News(kind, event["code"], event["door"], happened, event["id"], person)


def _happened(site: Site, event: Row) -> float:
    """Return an event's time by the console's clock, so that a slow door's is not called late."""
    skew = site.presence.connections[event["door"]].skew
    return min(event["received"], event["stamp"] - (skew if skew < -TOLERANCE else 0))


def _is_old(site: Site, event: Row, happened: float) -> bool:
    """Say whether it is stale, or was sent again to a site that a restore had made forget it."""
    is_forgotten = happened < (site.db.fact(HEARD_UNTIL) or 0) <= event["received"]
    return is_forgotten or event["received"] - happened > STALE_AFTER


def _is_restart(site: Site, event: Row) -> bool:
    """Say whether this is a crash that the door got over by itself, and does not keep having."""
    if event["code"] != "crash":
        return False
    lately = EVENTS.c.stamp.between(event["stamp"] - CRASHES_WITHIN, event["stamp"])
    is_crash = EVENTS.c.event == "fault", EVENTS.c.code == "crash", EVENTS.c.id <= event["id"]
    return site.db.count(EVENTS, EVENTS.c.door == event["door"], lately, *is_crash) < CRASHES


def _wants(recipient: Recipient, news: News) -> bool:
    is_chosen = news.person is None or news.person in recipient.people
    return news.kind in recipient.kinds and recipient.follows(news.door) and is_chosen


def _queue(site: Site, recipient: Recipient, news: News) -> bool:
    """Queue an alert unless the recipient's hours rule it out, and say whether it was queued."""
    is_on_duty = recipient.is_on_duty(site)
    if news.code == DOOR_OFFLINE.name:  # the word that it is back would no longer be true
        _take_back(site, recipient, DOOR_BACK.name, news.door)
    is_over_unheard = news.code == DOOR_BACK.name and not is_on_duty
    if is_over_unheard and _take_back(site, recipient, DOOR_OFFLINE.name, news.door):
        return False
    if not (is_on_duty or news.code in AT_ANY_HOUR or news.kind in LASTING):
        return False
    site.db.insert(WAITING_ALERTS, recipient=recipient.id, **news._asdict())
    return True


def _take_back(site: Site, recipient: Recipient, code: str, door: str | None) -> bool:
    waiting = WAITING_ALERTS.c
    these = waiting.recipient == recipient.id, waiting.code == code, waiting.door == door
    return bool(site.db.execute(delete(WAITING_ALERTS).where(*these)).rowcount)
