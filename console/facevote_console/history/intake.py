"""How doors' events enter the history."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import bindparam, delete, func, insert, select, update

from facevote_access.decide import REASONS
from facevote_access.events import GUEST_ARRIVES
from facevote_access.protocol import Logged
from facevote_console.db.database import Row
from facevote_console.db.tables.access import PASSES
from facevote_console.db.tables.faces import SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.privacy import WITHDRAWN
from facevote_console.history.dating import Dating, as_text, note_undated
from facevote_console.history.directions import Directions
from facevote_console.history.history import Topic
from facevote_console.history.naming import GIVEN, Names
from facevote_console.site.core import Site

Columns = dict[str, Any]

# Any other kind, and so any that a newer door has, is about the door's health.
TOPICS: dict[str, Topic] = {
    **dict.fromkeys(("granted", "denied", "remote", "exit"), "visit"),
    **dict.fromkeys(("alarm", "throttled"), "alarm"),
    **dict.fromkeys(("unlocked", "locked", "opened", "closed"), "lock"),
    "ring": "ring",
}
STANDING_CAUSES = ("open-hours", "hold", "fire", "evacuation")
ENDS_OF_A_VISIT = ("time-up", "door-opened", "remote")  # any other may end standing open
CLOSE_CALL = 0.04  # above the threshold; a grant within this is worth a look

STORED = select(EVENTS.c.id, EVENTS.c.row, EVENTS.c.time, EVENTS.c.event).where(
    EVENTS.c.door == bindparam("door"), EVENTS.c.row.in_(GIVEN)
)
ADD_EVENT, ADD_SNAPSHOT = insert(EVENTS), insert(SNAPSHOTS)
NAMELESS = select(EVENTS.c.id).where(
    EVENTS.c.door == bindparam("door"),
    EVENTS.c.stamp.between(bindparam("since"), bindparam("until")),
    EVENTS.c.person.is_(None),
)
DELETE_NAMELESS_SNAPSHOTS = delete(SNAPSHOTS).where(SNAPSHOTS.c.event.in_(NAMELESS))
IS_PASS = select(PASSES.c.id).where(PASSES.c.id == bindparam("pass"))
DOORS_OF_PASS = select(func.json_each(PASSES.c.doors).table_valued("value").c.value)
USE_PASS = (
    update(PASSES)
    .where(PASSES.c.id == bindparam("pass"), ~PASSES.c.used, bindparam("door").in_(DOORS_OF_PASS))
    .values(used=True)
)


def take(site: Site, door: str, events: Iterable[Logged], is_news: bool = True) -> None:
    """Store all of these events, or none. One that is sent again is stored once."""
    sent = [replace(event, event=event.exact_event or event.event) for event in events]
    with site.db.write():
        names, dating = Names(site, sent), Dating(site, door, is_news)
        logged = [each for event in sent for each in _with_key_named(event, names)]
        new = [
            (event, _columns(event, time, names, dating, door, is_news))
            for event, time in _leave_out_stored(site, door, logged)
            if not names.whom(event.person_id, event.person).is_erased
        ]
        if not new:
            return
        if not dating.is_known:
            note_undated(site)
        directions = Directions(site, door)
        for event, columns in new:
            columns["way_out"] = directions.is_way_out(event, columns["stamp"])
        site.db.execute(ADD_EVENT, [columns for _, columns in new])
        _keep_snapshots(site, door, new, names)
        for event, columns in new:
            if event.person_id and not columns["person"]:
                _note_guest(site, door, event, columns["stamp"])


def alarming(site: Site, events: Sequence[Logged]) -> list[Logged]:
    """Return the events that are an alarm, or that `take` would raise one for."""
    names = Names(site, events)
    return [
        event
        for event in events
        if any(each.event == "alarm" for each in _with_key_named(event, names))
    ]


def _with_key_named(event: Logged, names: Names) -> list[Logged]:
    """Give a refusal to the member whose PIN or card it was, and add the alarm of a duress PIN.

    A door knows only the keys of the people who may use it.
    """
    key = names.key(event)
    if key is None or event.event != "denied":
        return [event]
    refusal = event
    # An opened reader refuses every key, so that refusal says nothing about anyone's access.
    if not event.person_id and (event.exact_code or event.code) != "tamper":
        named = replace(event, person_id=key["person"], reason=REASONS["no-access"])
        refusal = replace(named, code="no-access", exact_code=None)
    if key["kind"] != "duress":
        return [refusal]
    row = -1 - event.row  # a door's own rows are never negative
    alarm = Logged(row, event.time, "alarm", "duress", "a duress PIN", event.model, event.replay)
    return [refusal, replace(alarm, person_id=key["person"])]


def _leave_out_stored(site: Site, door: str, events: Sequence[Logged]) -> list[tuple[Logged, str]]:
    """Return the new events, each with its time as it is stored.

    A stored event stays as it is, unless it is a grant that the door has taken back.
    """
    stored = _stored(site, door, events)
    new: dict[tuple[int, str], tuple[Logged, str]] = {}
    for event in events:
        time = as_text(event.time)
        key = event.row, time
        if key not in stored:
            if key not in new or _takes_back(event, new[key][0].event):
                new[key] = event, time
        elif _takes_back(event, stored[key]["event"]):
            code = event.exact_code or event.code
            refusal = {"event": "denied", "code": code, "reason": event.reason, "way_out": False}
            site.db.update(EVENTS, stored[key]["id"], **refusal)
    return list(new.values())


def _stored(site: Site, door: str, events: Sequence[Logged]) -> dict[tuple[int, str], Row]:
    """Return the stored events that have one of these rows, by the row and the time."""
    rows = site.db.rows(STORED, {"door": door, "given": json.dumps([x.row for x in events])})
    return {(each["row"], each["time"]): each for each in rows}


def _takes_back(event: Logged, earlier_kind: str) -> bool:
    return event.event == "denied" and earlier_kind in ("granted", "remote")


def _topic(event: Logged) -> Topic:
    code = event.exact_code or event.code
    begins = event.event == "unlocked" and code in STANDING_CAUSES
    ends = event.event == "locked" and code not in ENDS_OF_A_VISIT
    return "open" if begins or ends else TOPICS.get(event.event, "health")


def _columns(
    event: Logged, time: str, names: Names, dating: Dating, door: str, is_news: bool
) -> Columns:
    person = names.whom(event.person_id, event.person)
    nearest = names.whom(event.nearest_id, event.nearest)
    topic = _topic(event)
    other_id = event.person_id
    if not other_id and nearest.name:
        other_id = event.nearest_id
    return {
        "door": door,
        "row": event.row,
        "time": time,
        "stamp": dating.stamp(event.time.timestamp(), topic == "alarm"),
        "received": dating.now if is_news else 0,
        "topic": topic,
        "event": event.event,
        "code": event.exact_code or event.code,
        "reason": names.reason(event),
        "person": person.id,
        "name": person.name,
        "nearest": nearest.id,
        "nearest_name": nearest.name,
        "other_id": None if person.id else other_id,
        "score": None if nearest.is_erased else event.score,
        "model": event.model,
        "replay": event.replay,
        "frame": event.frame,
        "is_repeat": event.is_repeat,
    }


def _keep_snapshots(site: Site, door: str, new: list[tuple[Logged, Columns]], names: Names) -> None:
    pictured = [
        (event, columns)
        for event, columns in new
        if event.snapshot and not names.whom(event.nearest_id, event.nearest).is_erased
    ]
    if not pictured or not site.preferences.snapshots:
        return
    # A door that was cut off may still send faces that have been withdrawn since.
    withdrawn = set(site.db.scalars(WITHDRAWN))
    pictured = [
        (event, columns)
        for event, columns in pictured
        if withdrawn.isdisjoint((columns["person"], columns["nearest"]))
    ]
    if not pictured:
        return
    stored = _stored(site, door, [event for event, _ in pictured])
    clear_score = (site.db.fact("threshold") or 0) + CLOSE_CALL
    snapshots = []
    for event, columns in pictured:
        is_close = event.event == "granted" and (event.score or 0) < clear_score
        snapshots.append(
            {
                "event": stored[event.row, columns["time"]]["id"],
                "stamp": columns["stamp"],
                "is_doubtful": is_close or not (event.person or event.person_id),
                "jpeg": event.snapshot,
            }
        )
    site.db.execute(ADD_SNAPSHOT, snapshots)


def _note_guest(site: Site, door: str, event: Logged, stamp: float) -> None:
    """Delete the guest's face from just before their pass, and tell other doors that it is used."""
    if not site.db.scalar(IS_PASS, {"pass": event.person_id}):
        return
    arrival = {"door": door, "since": stamp - GUEST_ARRIVES, "until": stamp}
    if site.db.execute(DELETE_NAMELESS_SNAPSHOTS, arrival).rowcount:
        site.forget_deleted_soon()
    is_use = event.event == "granted" and not event.replay
    if is_use and site.db.execute(USE_PASS, {"pass": event.person_id, "door": door}).rowcount:
        site.advance()
