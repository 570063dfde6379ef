"""The site at one moment, and what each door is told of it."""

import json
import threading
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace
from sqlalchemy import select

from facevote_access.protocol import (
    FIRST_RULES,
    GuestPass,
    Member,
    OwnRules,
    Permit,
    Revision,
    digest,
)
from facevote_access.terms import LATEST
from facevote_console.db.database import Database
from facevote_console.db.tables.doors import DOORS
from facevote_console.site.abilities import Abilities
from facevote_console.site.clock import Clock
from facevote_console.site.holdings import Held, Holdings
from facevote_console.site.members import Members
from facevote_console.site.narrowing import narrowed
from facevote_console.site.openings import read_evacuation, read_opening
from facevote_console.site.revision_parts import (
    read_bars,
    read_common,
    read_enrolling,
    read_learning,
    read_passes,
    read_permits,
)
from facevote_console.site.withholding import within_abilities


class Issued(NamedTuple):
    data: bytes
    digest: str
    model: str | None
    unenforced: list[str]  # the rules for whose sake access is withheld

    def as_held(self) -> Held:
        return {self.digest: self.data}


class SiteSnapshot:
    """It is read whole from the database, and takes nothing from an earlier snapshot."""

    def __init__(self, db: Database, clock: Clock) -> None:
        self.number: int = db.fact("number") or 0
        self.common = read_common(db)
        self.doors = {row["id"]: row for row in db.rows(select(DOORS))}
        self._empty_model: str | None = db.fact("empty model")
        zone = ZoneInfo(self.common.timezone)
        self._permits = read_permits(db, zone)
        self._passes = read_passes(db, clock)
        self._bars = read_bars(db)
        self._members = Members(db, zone)
        self._learns, self._not_learnt = read_learning(db)
        self._enrolling = read_enrolling(db, clock)
        self._evacuation = read_evacuation(db)
        self._audiences: dict[frozenset[int], list[Any]] = {}
        self._issued: dict[str, Issued] = {}

    def audience(self, door: str) -> frozenset[str]:
        """Return everyone in a group that has this door. The revoked too, so that it names them."""
        return frozenset(self._members.ids_in(self._permits[door]))

    def admits_anyone(self, door: str, now: datetime) -> bool:
        """Say whether any member or guest has access to this door that has not ended."""
        for group, permit in self._permits[door].items():
            is_open = permit.hours and now < (permit.ends or LATEST)
            if is_open and any(self._members.with_access(group, now)):
                return True
        unspent = (x for x in self._passes[door] if not (x.is_single and x.is_used))
        return any(now < given.ends and not given.is_withdrawn for given in unspent)

    def issue(self, door: str) -> Issued:
        if door not in self._issued:
            members = self._encoded_audience(door)
            self._issued[door] = _issued(*self._revision(door, members, self._passes[door]))
        return self._issued[door]

    def issue_to_replaced_device(self) -> Issued:
        return _issued(replace(self.common, model=self._empty_model, is_locked_down=True), [])

    def about_member(self, door: str, person: str) -> Revision:
        """Return this door's revision, with no other member and no pass."""
        members = [self.member(person)] if self.is_in_audience(door, person) else []
        return self._revision(door, members, [])[0]

    def is_in_audience(self, door: str, person: str) -> bool:
        member = self.member(person)
        return member is not None and any(group in self._permits[door] for group in member.groups)

    def about_pass(self, door: str, id: str) -> Revision:
        """Return this door's revision, with no other pass and no member."""
        return self._revision(door, [], [x for x in self._passes[door] if x.id == id])[0]

    def member(self, person: str) -> Member | None:
        return self._members.get(person)

    def permits(self, door: str) -> dict[int, Permit]:
        """Return what the groups give, before any limit of the door's own."""
        return self._permits[door]

    def _encoded_audience(self, door: str) -> list[Any]:
        groups = frozenset(self._permits[door])  # doors often have the same ones
        if groups not in self._audiences:
            self._audiences[groups] = self._members.encoded_in(groups)
        return self._audiences[groups]

    def _revision(
        self, door: str, members: list[Any], passes: list[GuestPass]
    ) -> tuple[Revision, list[str]]:
        row = self.doors[door]
        is_unpaired = row["state"] == "unpaired"
        revision = replace(
            self.common,
            permits=self._permits[door],
            members=members,
            model=row["model"],
            # Only a lock-down stops the unlocks that a door takes over MQTT.
            is_locked_down=row["locked_down"] or is_unpaired,
            zone=row["zone"] and json.loads(row["zone"]),
            passes=[] if is_unpaired else passes,
            modes=json.loads(row["modes"]),
            infrared_with_pin=row["infrared_with_pin"],
            infrared_face=row["infrared_face"],
            rings_for_waiting=row["rings_for_waiting"] and not is_unpaired,
            is_way_out=row["way_out"],
            learns=self._learns and not is_unpaired,
            not_learnt=self._not_learnt,
            enrolling={
                id: ends for id, ends in self._enrolling.items() if self.is_in_audience(door, id)
            },
            opening=read_opening(row, self._evacuation),
        )
        inherited, enforces = row["inherited_rules"], Abilities.stored(row["abilities"]).enforces
        barred = self._bars[door]
        if not (inherited or barred) and {*FIRST_RULES, *revision.modes} <= set(enforces):
            return revision, []
        # Only such a door pays for decoding its members again.
        revision = msgspec.msgpack.decode(msgspec.msgpack.encode(revision), type=Revision)
        revision.members = [
            replace(member, is_face_withheld=True) if member.id in barred else member
            for member in revision.members
        ]
        if inherited:
            revision = narrowed(revision, msgspec.msgpack.decode(inherited, type=OwnRules))
        return within_abilities(revision, enforces)


def _issued(revision: Revision, unenforced: list[str]) -> Issued:
    data = msgspec.msgpack.encode(revision)
    return Issued(data, digest(data), revision.model, unenforced)


class Revisions:
    """Keeps the latest snapshot, and which revisions each door may still be obeying."""

    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock, self._guard = db, clock, threading.Lock()
        self._snapshot: SiteSnapshot | None = None
        self._announced = 0
        self.holdings = Holdings(db, clock)

    def on_change(self, listener: Callable[[], None]) -> None:
        """Call `listener` after this process's changes. Another's are noticed in `current`."""

        def check() -> None:
            if (number := self._db.fact("number")) != self._announced:
                self._announced = number
                listener()
                self.holdings.store_lagging()

        self.current()  # a door that is off may have these rules, and the next change ends them
        self._db.after_commit.append(check)

    def current(self) -> SiteSnapshot:
        """Return the site as it is now. Never call it in a write, which may be rolled back."""
        assert not self._db.in_transaction
        with self._guard:
            if not self._snapshot or self._snapshot.number != (self._db.fact("number") or 0):
                with self._db.read():
                    self._snapshot = SiteSnapshot(self._db, self._clock)
                    self._recall_holdings(self._snapshot)
            return self._snapshot

    def _recall_holdings(self, snapshot: SiteSnapshot) -> None:
        for id, door in snapshot.doors.items():
            if id not in self.holdings:
                current = snapshot.issue(id).as_held() if door["has_revision"] else {}
                self.holdings.recall(id, door["has_revision"], current)
