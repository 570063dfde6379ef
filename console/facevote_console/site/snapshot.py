"""From the database to what each door is told."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from facevote_access.moments import parse_moment
from facevote_access.protocol import GuestPass, Member, Permit, Revision, digest
from facevote_console.db.database import Database, Row
from facevote_console.site.clock import Clock


class Issued(NamedTuple):
    data: bytes
    digest: str
    model: str | None


def period(row: Row, zone: ZoneInfo) -> tuple[datetime | None, datetime | None]:
    starts, ends = row["starts"], row["ends"]
    return starts and parse_moment(starts, zone), ends and parse_moment(ends, zone, is_end=True)


def permit(group: Row, zone: ZoneInfo) -> Permit:
    hours = tuple(json.loads(group["hours"]))
    return Permit(hours, *period(group, zone), bool(group["rests_on_holidays"]))


PEOPLE = "SELECT id, name, revoked OR id IN barred AS revoked, starts, ends FROM people"


def member(
    person: Row, groups: tuple[int, ...], zone: ZoneInfo, keys: Sequence[Row] = ()
) -> Member:
    """From a row of PEOPLE."""
    pins = {row["kind"]: row["digest"] for row in keys}
    cards = tuple(row["digest"] for row in keys if row["kind"] == "card")
    starts, ends = period(person, zone)
    held = pins.get("pin"), pins.get("duress"), cards
    return Member(
        person["id"], person["name"], groups, bool(person["revoked"]), starts, ends, *held
    )


def _passes(db: Database, clock: Clock) -> defaultdict[str, list[GuestPass]]:
    """By door. One that has just ended stays, so that the door can say so."""
    passes = defaultdict(list)
    for row in db.all("SELECT * FROM passes WHERE ends > ?", clock.stamp() - 86400):
        times = (datetime.fromtimestamp(row[each], UTC) for each in ("starts", "ends"))
        flags = (bool(row[each]) for each in ("once", "used", "withdrawn"))
        given = GuestPass(row["id"], row["name"], row["digest"], *times, *flags)  # type: ignore[arg-type]
        for door in json.loads(row["doors"]):
            passes[door].append(given)
    return passes


def common(db: Database) -> Revision:
    """What every door is told. By itself it admits nobody."""
    preferences, erased = json.loads(db.fact("preferences")), db.all("SELECT * FROM erased")
    return Revision(
        db.fact("id"),
        preferences["timezone"],
        {},
        [],
        [date.fromisoformat(day) for day in db.column("SELECT day FROM holidays")],
        [row["id"] for row in erased],
        [row["former"] for row in erased if row["former"]],
        None,
        keeps_snapshots=preferences["snapshots"],
        salt=db.fact("salt"),
    )


class SiteSnapshot:
    """The site at one moment. Each person is encoded once, however many doors they may use."""

    def __init__(self, db: Database, clock: Clock) -> None:
        self.number: int = db.fact("number") or 0
        self._common = common(db)
        zone = ZoneInfo(self._common.timezone)
        self._doors = {row["id"]: row for row in db.all("SELECT * FROM doors")}
        permits = {row["id"]: permit(row, zone) for row in db.all("SELECT * FROM groups")}
        self._permits: defaultdict[str, dict[int, Permit]] = defaultdict(dict)
        for door, group in db.all("SELECT door, grp FROM admissions"):
            self._permits[door][group] = permits[group]
        self._ids: defaultdict[int, list[str]] = defaultdict(list)
        groups: defaultdict[str, tuple[int, ...]] = defaultdict(tuple)
        for person, group in db.run("SELECT person, grp FROM memberships"):
            self._ids[group].append(person)
            groups[person] += (group,)
        keys = defaultdict(list)
        for row in db.run("SELECT person, kind, digest FROM keys"):
            keys[row["person"]].append(row)
        self._passes = _passes(db, clock)
        encode = msgspec.msgpack.Encoder().encode
        self._members: dict[str, Any] = {
            row["id"]: msgspec.Raw(
                encode(member(row, groups[row["id"]], zone, keys.get(row["id"], ())))
            )
            for row in db.run(PEOPLE)
        }
        self._issued: dict[str, Issued] = {}

    def audience(self, door: str) -> frozenset[str]:
        """Everyone in a group that has this door. The revoked too, so that it can name them."""
        return frozenset().union(*(self._ids[group] for group in self._permits[door]))

    def issue(self, door: str) -> Issued:
        if door not in self._issued:
            row, audience = self._doors[door], self.audience(door)
            revision = replace(
                self._common,
                permits=self._permits[door],
                members=[data for id, data in self._members.items() if id in audience],
                model=row["model"],
                is_locked_down=bool(row["locked_down"]),
                zone=row["zone"] and json.loads(row["zone"]),
                passes=[] if row["state"] == "unpaired" else self._passes[door],
                modes=json.loads(row["modes"]),
                infrared_with_pin=bool(row["infrared_with_pin"]),
                infrared_face=bool(row["infrared_face"]),
            )
            data = msgspec.msgpack.encode(revision)
            self._issued[door] = Issued(data, digest(data), row["model"])
        return self._issued[door]


class Revisions:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock, self._guard = db, clock, threading.Lock()
        self._snapshot: SiteSnapshot | None = None
        self._announced = 0

    def on_change(self, listener: Callable[[], None]) -> None:
        """Of this process's making. Another's is noticed when a revision is next asked for."""

        def check() -> None:
            if (number := self._db.fact("number")) != self._announced:
                self._announced = number
                listener()

        self._db.after_commit.append(check)

    def current(self) -> SiteSnapshot:
        """Never inside a write, which may yet be rolled back."""
        assert not self._db.in_transaction
        with self._guard, self._db.read():
            if not self._snapshot or self._snapshot.number != (self._db.fact("number") or 0):
                self._snapshot = SiteSnapshot(self._db, self._clock)
            return self._snapshot
