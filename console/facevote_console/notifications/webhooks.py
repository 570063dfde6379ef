"""Telling an owner's own addresses of events and changes, in the order in which they came."""

import json
from collections.abc import Collection
from typing import NamedTuple, get_args

from sqlalchemy import bindparam, delete, func, literal_column, select

from facevote_console.changes.settings import WEBHOOK_ADDED, WEBHOOK_REMOVED
from facevote_console.db.database import Row
from facevote_console.db.tables.history import EVENTS, WEBHOOKS
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Refused, Unavailable
from facevote_console.history.history import AT_ONCE, Topic
from facevote_console.limits import MAX_WEBHOOKS
from facevote_console.notifications import messages
from facevote_console.notifications.messages import Message
from facevote_console.notifications.posting import check_url, host_of, new_secret, post
from facevote_console.site.checks import check_count
from facevote_console.site.core import Actor, Site, new_id

TOPICS = (*get_args(Topic), "change")
TRIED_FOR = 3600  # seconds from when the console heard of it

NEWEST_EVENT = select(func.coalesce(func.max(EVENTS.c.id), 0)).scalar_subquery()
NEWEST_CHANGE = select(func.coalesce(func.max(CHANGES.c.id), 0)).scalar_subquery()
IDS = select(WEBHOOKS.c.id)
EVERY = select(WEBHOOKS).order_by(literal_column("rowid"))
HOOK = select(
    WEBHOOKS, NEWEST_EVENT.label("newest_event"), NEWEST_CHANGE.label("newest_change")
).where(WEBHOOKS.c.id == bindparam("id"))
WANTED_TOPICS = select(func.json_each(bindparam("topics")).table_valued("value").c.value)
NEXT_EVENT = (
    select(EVENTS.c.id, EVENTS.c.row, EVENTS.c.time, EVENTS.c.received)
    .with_hint(EVENTS, "NOT INDEXED")
    .where(EVENTS.c.id > bindparam("sent"), EVENTS.c.received > bindparam("since"))
    .where(~EVENTS.c.replay, EVENTS.c.topic.in_(WANTED_TOPICS))
    .order_by(EVENTS.c.id)
    .limit(1)
)
NEXT_CHANGE = (
    select(CHANGES.c.id, CHANGES.c.stamp)
    .where(CHANGES.c.id > bindparam("sent"), CHANGES.c.stamp > bindparam("since"))
    .order_by(CHANGES.c.id)
    .limit(1)
)


class Webhook(NamedTuple):
    """All of a webhook that may be shown."""

    id: str
    host: str
    topics: list[str]
    failure: str | None


def every(site: Site) -> list[Webhook]:
    return [
        Webhook(row["id"], host_of(row["url"]), json.loads(row["topics"]), row["failure"])
        for row in site.db.rows(EVERY)
    ]


def ids(site: Site) -> list[str]:
    return site.db.scalars(IDS)


def add(site: Site, by: Actor, url: str, topics: Collection[str]) -> str:
    """Add a webhook that hears of what happens from now on, and return its secret."""
    url, id, secret = url.strip(), new_id(), new_secret()
    check_url(url)
    if not topics or not set(topics) <= set(TOPICS):
        raise Refused("Choose what it is to hear of.", "topics")
    topics = [topic for topic in TOPICS if topic in topics]
    with site.db.write():
        check_count(site, WEBHOOKS, MAX_WEBHOOKS, "webhooks")
        site.db.insert(WEBHOOKS, id=id, url=url, secret=secret, topics=json.dumps(topics), sent=0)
        site.record(by, WEBHOOK_ADDED, subject=id, after={"host": host_of(url), "topics": topics})
        site.db.update(WEBHOOKS, id, sent=NEWEST_EVENT, sent_change=NEWEST_CHANGE)
    return secret


def remove(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        host = host_of(site.row(WEBHOOKS, id)["url"])
        site.db.execute(delete(WEBHOOKS).where(WEBHOOKS.c.id == id))
        site.record(by, WEBHOOK_REMOVED, subject=id, before={"host": host})


def test(site: Site, id: str) -> None:
    failure = _post(site, site.row(WEBHOOKS, id), Message(f"test-{new_id()}", {"event": "test"}))
    if failure:
        raise Unavailable(f"It did not work: {failure}.")


def deliver_next(site: Site, id: str) -> bool | None:
    """Send the oldest message that waits, and say whether it arrived. Return None if none waits."""
    hook = site.db.first(HOOK, {"id": id})
    if hook is None:
        return None
    event, change = _next_event(site, hook), _next_change(site, hook)
    if change and (not event or change["stamp"] < event["received"]):
        return _deliver(site, hook, messages.of_change(site, change), sent_change=change["id"])
    if event:
        return _deliver(site, hook, messages.of_event(site, event), sent=event["id"])
    _skip_the_rest(site, hook)
    return None


def _next_event(site: Site, hook: Row) -> Row | None:
    if hook["sent"] >= hook["newest_event"]:
        return None
    since = max(0, site.clock.stamp() - TRIED_FOR)  # an imported event is never sent
    values = {"sent": hook["sent"], "since": since, "topics": hook["topics"]}
    return site.db.first(NEXT_EVENT, values)


def _next_change(site: Site, hook: Row) -> Row | None:
    if hook["sent_change"] >= hook["newest_change"] or "change" not in json.loads(hook["topics"]):
        return None
    since = site.clock.stamp() - TRIED_FOR
    return site.db.first(NEXT_CHANGE, {"sent": hook["sent_change"], "since": since})


def _deliver(site: Site, hook: Row, message: Message | None, **progress: int) -> bool:
    """Send a message, unless it has just been erased, and store how that went."""
    failure = _post(site, hook, message) if message else None
    with site.db.write():
        if failure:
            site.db.update(WEBHOOKS, hook["id"], failure=failure)
        else:
            site.db.update(WEBHOOKS, hook["id"], failure=None, **progress)
    return not failure


def _skip_the_rest(site: Site, hook: Row) -> None:
    """Pass over a long run of rows that are not to be sent, so that they are not read again."""
    event, change = hook["newest_event"], hook["newest_change"]
    if max(event - hook["sent"], change - hook["sent_change"]) > AT_ONCE:
        with site.db.write():
            site.db.update(WEBHOOKS, hook["id"], sent=event, sent_change=change)


def _post(site: Site, hook: Row, message: Message) -> str | None:
    return post(hook["url"], hook["secret"], message.id, message.body, site.clock.stamp())
