"""Receipts: what an erasure or a withdrawal took away, and which doors have confirmed it."""

import secrets
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import func, insert, literal, literal_column, select, update

from facevote_console.db.bulk import among
from facevote_console.db.database import Row
from facevote_console.db.tables.backup import BACKUPS
from facevote_console.db.tables.doors import DOORS, REPLACED_DEVICES
from facevote_console.db.tables.faces import PHOTOS, SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.learning import SIGHTINGS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.privacy import RECEIPT_DOORS, RECEIPTS
from facevote_console.doors import doors
from facevote_console.people import kept_out
from facevote_console.privacy.faces import is_snapshot_of
from facevote_console.site.core import Actor, Site

ReceiptKind = Literal["erasure", "withdrawal"]
IS_AWAITED = RECEIPT_DOORS.c.confirmed.is_(None)
# A job asks several times a second, so a door that lacks its model is not even looked at.
AWAITED_DEVICES = select(DOORS.c.id, DOORS.c.bearer).where(
    DOORS.c.has_model == DOORS.c.model,
    select(1).where(RECEIPT_DOORS.c.bearer == DOORS.c.bearer, IS_AWAITED).exists(),
)


class Erased(Struct):
    people: int = 0
    photos: int = 0  # and clips
    snapshots: int = 0  # of them, or of a stranger whose nearest member they were
    visits: int = 0
    keys: int = 0  # PINs and cards
    sightings: int = 0  # codes of their visits, which doors had learnt or might have


class DoorAnswer(Struct):
    id: str
    name: str
    state: Literal["confirmed", "waiting", "replaced"]  # a replaced device can no longer confirm
    confirmed: datetime | None
    keeps_snapshots: bool  # it is too old to erase its own snapshots of a withdrawn face


class Receipt(Struct):
    number: str
    kind: ReceiptKind
    time: datetime
    actor: str
    person_id: str | None  # who withdrew, until they are erased
    erased: Erased
    doors: list[DoorAnswer]
    backups: int  # that may still hold what was erased
    former_devices: int  # that had been replaced by then, and may hold it too
    faces_kept_out: int  # copies of their face that were not erased with the rest
    faces_still_kept_out: int  # those of them that nobody has erased since


def issue(site: Site, by: Actor, kind: ReceiptKind, ids: Collection[str]) -> str:
    """Store a receipt, and return its number. Call it in the write that erases, just before."""
    db = site.db
    number = secrets.token_bytes(6).hex("-", 2).upper()  # a count would repeat after a restore
    first_added = db.scalar(select(func.min(PEOPLE.c.created)).where(PEOPLE.c.id.in_(among(ids))))
    db.insert(
        RECEIPTS,
        id=number,
        kind=kind,
        stamp=site.clock.stamp(),
        actor=by.name,
        person=next(iter(ids)) if kind == "withdrawal" else None,
        erased=msgspec.to_builtins(_count(site, kind, ids)),
        backups=db.count(BACKUPS, BACKUPS.c.stamp >= first_added),
        former_devices=db.count(REPLACED_DEVICES),
        kept_out=kept_out.of_people(site, ids),
    )
    devices = select(literal(number), DOORS.c.id, DOORS.c.name, DOORS.c.bearer)
    columns = ["receipt", "door", "name", "bearer"]
    db.execute(
        insert(RECEIPT_DOORS).from_select(columns, devices.where(DOORS.c.bearer.is_not(None)))
    )
    return number


def _count(site: Site, kind: ReceiptKind, ids: Collection[str]) -> Erased:
    db = site.db
    erased = Erased(
        photos=db.count(PHOTOS, PHOTOS.c.person.in_(among(ids))),
        snapshots=db.count(SNAPSHOTS, is_snapshot_of(ids)),
        sightings=db.count(SIGHTINGS, SIGHTINGS.c.person.in_(among(ids))),
    )
    if kind == "erasure":
        erased.people = len(ids)
        erased.visits = db.count(EVENTS, EVENTS.c.person.in_(among(ids)))
        erased.keys = db.count(KEYS, KEYS.c.person.in_(among(ids)))
    return erased


def note_confirmations(site: Site) -> None:
    """Note each door that has confirmed today's rules, and a model of today's faces."""
    db = site.db
    awaited = {row["id"]: row["bearer"] for row in db.rows(AWAITED_DEVICES)}
    if not awaited or not site.is_trained:
        return
    number = db.fact("number")
    for id in awaited:
        door = doors.get(site, id)
        # Until a door has run, it is not known whether it erases its snapshots.
        if not door.in_sync or door.is_copied or door.abilities is None:
            continue
        is_old = not door.abilities.erases_faces
        its_own = update(RECEIPT_DOORS).where(RECEIPT_DOORS.c.bearer == awaited[id], IS_AWAITED)
        with db.write():
            if db.fact("number") == number:  # or a receipt may be newer than what it confirmed
                db.execute(its_own.values(confirmed=site.clock.stamp(), keeps_snapshots=is_old))


def get(site: Site, number: str) -> Receipt:
    note_confirmations(site)
    return _receipt(site, site.row(RECEIPTS, number.strip().upper()))


def newest(site: Site, limit: int, offset: int = 0, person: str | None = None) -> list[Receipt]:
    """Return a page of them all or, with `person`, of that person's withdrawals."""
    note_confirmations(site)
    query = select(RECEIPTS).order_by(literal_column("rowid").desc()).limit(limit).offset(offset)
    if person:
        query = query.where(RECEIPTS.c.person == person)
    return [_receipt(site, row) for row in site.db.rows(query)]


def erase_kept_out(site: Site, by: Actor, number: str) -> None:
    """Erase the faces that this receipt says are still kept out."""
    kept_out.erase_many(site, by, site.row(RECEIPTS, number)["kept_out"])


def count(site: Site) -> int:
    return site.db.count(RECEIPTS)


def _receipt(site: Site, row: Row) -> Receipt:
    its_doors = (
        select(RECEIPT_DOORS, DOORS.c.bearer.label("present_bearer"))
        .outerjoin(DOORS, DOORS.c.id == RECEIPT_DOORS.c.door)
        .where(RECEIPT_DOORS.c.receipt == row["id"])
        .order_by(RECEIPT_DOORS.c.name)
    )
    return Receipt(
        number=row["id"],
        kind=row["kind"],
        time=datetime.fromtimestamp(row["stamp"], UTC),
        actor=row["actor"],
        person_id=row["person"],
        erased=Erased(**row["erased"]),
        doors=[_answer(door, row["kind"]) for door in site.db.rows(its_doors)],
        backups=row["backups"],
        former_devices=row["former_devices"],
        faces_kept_out=len(row["kept_out"]),
        faces_still_kept_out=len(kept_out.still_kept(site, row["kept_out"])),
    )


def _answer(row: Row, kind: ReceiptKind) -> DoorAnswer:
    answer = DoorAnswer(row["door"], row["name"], "waiting", None, keeps_snapshots=False)
    if row["confirmed"] is not None:
        answer.state, answer.confirmed = "confirmed", datetime.fromtimestamp(row["confirmed"], UTC)
        answer.keeps_snapshots = kind == "withdrawal" and row["keeps_snapshots"]
    elif row["bearer"] != row["present_bearer"]:
        answer.state = "replaced"
    return answer
