"""How doors' events enter the history, and how they leave it."""

import json
import time
from collections.abc import Iterable
from datetime import UTC

from facevote_access.clocks import EARLIEST_TRUE_TIME, believe
from facevote_access.events import GUEST_ARRIVES
from facevote_access.protocol import Logged
from facevote_access.redaction import ERASED, LISTED, name_hash
from facevote_console.history.history import AT_ONCE, Topic
from facevote_console.site.core import Site

TOPICS: dict[str, Topic] = {
    **dict.fromkeys(("granted", "denied", "remote", "exit"), "visit"),
    **dict.fromkeys(("alarm", "throttled"), "alarm"),
    **dict.fromkeys(("unlocked", "locked", "opened", "closed"), "lock"),
}
CLOSE_CALL = 0.04  # above the threshold; a grant within this is worth a look


def take(site: Site, door: str, events: Iterable[Logged], is_news: bool = True) -> None:
    """All or none. One that is here already stays, unless it is a grant that was taken back."""
    db, keeps_snapshots = site.db, site.preferences.snapshots
    with db.write():
        threshold, now = db.fact("threshold") or 0, site.clock.stamp()
        for each in events:
            person, name, is_erased = _whom(site, each.person_id, each.person)
            nearest, nearest_name, resembles_erased = _whom(site, each.nearest_id, each.nearest)
            when = each.time.astimezone(UTC).isoformat(timespec="milliseconds")
            key, facts = (door, each.row, when), _facts(site, each)
            known = db.one("SELECT id, event FROM events WHERE (door, row, time) = (?, ?, ?)", *key)
            if known and (known["event"], each.event) in (
                ("granted", "denied"),
                ("remote", "denied"),
            ):
                db.update("events", known["id"], **facts)
            if known or is_erased:
                continue
            stamp = each.time.timestamp()
            stamp = stamp if EARLIEST_TRUE_TIME <= stamp <= now + 60 else now
            id = db.insert(
                "events",
                **dict(zip(("door", "row", "time"), key)),
                **facts,
                stamp=stamp,
                person=person,
                name=name,
                other_id=None if person else each.person_id or (nearest_name and each.nearest_id),
                received=now * is_news,
                nearest=nearest,
                nearest_name=nearest_name,
                score=None if resembles_erased else each.score,
                model=each.model,
                replay=each.replay,
                frame=each.frame,
            )
            if each.person_id and not person:
                _note_guest(site, door, each, stamp)
            if each.event == "granted":
                db.set_fact("has granted", True)
            if each.snapshot and keeps_snapshots and not resembles_erased:
                is_close = each.event == "granted" and (each.score or 0) < threshold + CLOSE_CALL
                is_doubtful = is_close or not each.person
                db.insert(
                    "snapshots", event=id, stamp=stamp, is_doubtful=is_doubtful, jpeg=each.snapshot
                )


def _note_guest(site: Site, door: str, event: Logged, stamp: float) -> None:
    """Other doors hear that a pass is spent, and the guest's face goes from just before it."""
    if not (given := site.db.one("SELECT * FROM passes WHERE id = ?", event.person_id)):
        return
    nameless = "SELECT id FROM events WHERE door = ? AND stamp BETWEEN ? AND ? AND person IS NULL"
    statement = f"DELETE FROM snapshots WHERE event IN ({nameless})"
    site.is_untidy |= site.db.run(statement, door, stamp - GUEST_ARRIVES, stamp).rowcount > 0
    is_use = event.event == "granted" and not event.replay and door in json.loads(given["doors"])
    if is_use and not given["used"]:
        site.db.update("passes", given["id"], used=True)
        site.advance()


def _facts(site: Site, event: Logged) -> dict[str, str]:
    reason = event.reason
    if event.event == "reloaded":  # before it had a console, a door listed people there
        reason = LISTED.sub(lambda x: ERASED if _whom(site, None, x[1])[2] else x[0], reason)
    topic, code = TOPICS.get(event.event, "health"), event.exact_code or event.code
    return {"topic": topic, "event": event.event, "code": code, "reason": reason}


def _whom(site: Site, id: str | None, name: str | None) -> tuple[str | None, str | None, bool]:
    """Their id here, or else their name as text; and whether they have been erased."""
    if not (id or name):
        return None, None, False
    column, value = ("id", id) if id else ("former", name_hash(name or ""))
    if site.db.one(f"SELECT 1 FROM erased WHERE {column} = ?", value):
        return None, None, True
    found = site.db.value(f"SELECT id FROM people WHERE {column} = ?", value)
    return found, None if found else name, False


def prune(site: Site) -> None:
    """By a time that a jump of the clock moves only a little, as a door does."""
    db, preferences, now = site.db, site.preferences, site.clock.stamp()
    with db.write():
        earlier, read = db.fact("believed") or now, db.fact("read") or now
        now_believed = believe(earlier, read, now, preferences.days * 86400)
        if now >= EARLIEST_TRUE_TIME:
            db.set_fact("believed", now_believed)
            db.set_fact("read", now)
    kept = {"snapshots": preferences.snapshot_days, "events": preferences.days}
    with db.write():
        ended = "SELECT id FROM passes WHERE ends < ?"
        for id in db.column(ended, now_believed - preferences.days * 86400):
            db.run("DELETE FROM passes WHERE id = ?", id)
            site.forget_details(id)
    for table, days in kept.items():
        old, count = f"SELECT rowid FROM {table} WHERE stamp < ? LIMIT {AT_ONCE}", AT_ONCE
        while count == AT_ONCE:
            with db.write():
                count = db.run(
                    f"DELETE FROM {table} WHERE rowid IN ({old})", now_believed - days * 86400
                ).rowcount
            site.is_untidy |= count > 0
            time.sleep(0.01 * (count == AT_ONCE))  # a lock has no queue
