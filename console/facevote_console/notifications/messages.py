"""What a webhook is told of an event or a change."""

import hashlib
from typing import Any, NamedTuple

import msgspec

from facevote_console.db.database import Row
from facevote_console.db.tables.site import CHANGES
from facevote_console.history import changes, history
from facevote_console.site.core import Site


class Message(NamedTuple):
    id: str  # the same whenever it is sent, so that a receiver can ignore a repeat
    body: dict[str, Any]


def of_event(site: Site, stored: Row) -> Message | None:
    event = history.by_id(site, stored["id"])
    if event is None:
        return None
    body = msgspec.to_builtins(event)
    if event.event == "denied":  # as a door's own listeners hear of it
        body |= {"score": None, "nearest": None}
    # After a restore a door sends its events again, and the site numbers them anew.
    return Message(_id("event", event.door_id, stored["row"], stored["time"]), body)


def of_change(site: Site, stored: Row) -> Message:
    (change,) = changes.matching(site, CHANGES.c.id == stored["id"], limit=1)
    body = {"event": "change", **msgspec.to_builtins(change)}
    del body["detail"]  # it may hold former names, addresses and the ends of cards' numbers
    # After a restore, a new change can have the id of one that the site has forgotten.
    return Message(_id("change", change.id, change.kind, stored["stamp"]), body)


def _id(noun: str, *parts: object) -> str:
    return f"{noun}-{hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]}"
