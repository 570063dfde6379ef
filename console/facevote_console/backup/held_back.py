"""What a restore held back, and an owner's choice about it."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import delete, func, select

from facevote_console.backup import holding
from facevote_console.backup.aspects import ASPECTS, read_values
from facevote_console.backup.edits_since import edits_since
from facevote_console.backup.fields import limits_in
from facevote_console.backup.items import GONE, Item
from facevote_console.backup.records import Removed
from facevote_console.changes.backup import ITEM_ACCEPTED, PERSON_ACCEPTED, WORDINGS, title
from facevote_console.db.database import Row
from facevote_console.db.tables.access import GROUPS, PASSES
from facevote_console.db.tables.backup import HELD_BACK
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import KEPT_OUT, PHOTOS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.doors import limit_words
from facevote_console.errors import Conflict, Forbidden, NotFound
from facevote_console.site import repeats
from facevote_console.site.core import Actor, Site
from facevote_console.site.repeats import Limit
from facevote_console.site.typed_dates import typed_in_words

CHANGED_SINCE = "A change made after the restore comes first."
ONLY_COPY = (
    "A leaver's own photos cannot come back, and only this copy stops them passing as a member. "
    "You can erase it under Review."
)
ERASURES = "erased", "face-erased", "face-withdrawn", "kept-out-erased"
FINAL = {
    **dict.fromkeys(ERASURES, "An erasure cannot be undone."),
    "pairing": "A pairing can be changed only under Doors.",
}

_WHOSE = func.coalesce(HELD_BACK.c.person, GROUPS.c.owner)
_ROWS = (
    select(
        *(column for column in HELD_BACK.c if column is not HELD_BACK.c.removed),
        PEOPLE.c.id.label("person_id"),
        DOORS.c.state.label("door_state"),
        func.coalesce(PEOPLE.c.name, DOORS.c.name, PASSES.c.name).label("name"),
    )
    .outerjoin(GROUPS, GROUPS.c.id == HELD_BACK.c.grp)
    .outerjoin(PEOPLE, PEOPLE.c.id == _WHOSE)
    .outerjoin(DOORS, DOORS.c.id == HELD_BACK.c.door)
    .outerjoin(PASSES, PASSES.c.id == HELD_BACK.c.subject)
    .order_by(PEOPLE.c.key, DOORS.c.key, HELD_BACK.c.id)
)


class Held(NamedTuple):
    id: int
    kind: str
    name: str | None  # of the person, door or guest that it is about
    person: str | None
    title: str
    backup: str  # in words, like the next
    kept: str  # as it is now
    obstacle: str | None  # why the backup's version cannot be accepted
    photo: str | None  # of a face that is kept out


class Accepted(NamedTuple):
    done: int
    obstacles: list[str]  # one for each thing that was left as it is


def count(site: Site) -> int:
    """Count the things that wait for an owner's choice."""
    return site.db.count(HELD_BACK)


def listed(site: Site, limit: int | None = None, offset: int = 0) -> list[Held]:
    """Return what is held back: of the site as a whole, then of each door, then of each person."""
    with site.db.read():
        rows = site.db.rows(_ROWS.limit(limit).offset(offset))
        now = _values_now(site, rows)
        obstacles = _obstacles(site, rows, now)
        return [_held(site, row, now[row["id"]], obstacles.get(row["id"])) for row in rows]


def thumbnail(site: Site, id: int) -> bytes:
    """Return a small copy of a photo that was held back."""
    query = select(HELD_BACK.c.removed).where(HELD_BACK.c.id == id, HELD_BACK.c.kind == "photo")
    removed = site.db.scalar(query) if abs(id) < 2**63 else None
    if not removed:
        raise NotFound("There is no such photo, or not any more.")
    return Removed.decoded(removed).thumbnail


def accept(site: Site, by: Actor, ids: Collection[int]) -> Accepted:
    """Take the backup's version of these things. One that was changed since stays as it is."""
    if by.role != "owner":
        raise Forbidden("Only an owner can accept what a restore held back.")
    with site.db.write():
        chosen = set(ids)
        rows = [row for row in site.db.rows(_ROWS) if row["id"] in chosen]
        obstacles = _obstacles(site, rows, _values_now(site, rows))
        waiting = [row for row in rows if row["id"] not in obstacles]
        # One may need another, as a token needs its account, so go on while any succeeds.
        while True:
            refused = {row["id"]: why for row in waiting if (why := _put_back(site, by, row))}
            if len(refused) == len(waiting):
                break
            waiting = [row for row in waiting if row["id"] in refused]
    site.forget_deleted()
    left = [*obstacles.values(), *refused.values()]
    return Accepted(len(rows) - len(left), left)


def accept_all(site: Site, by: Actor, newest: int) -> Accepted:
    """Accept everything up to this id. The owner has not seen what a door has added since."""
    return accept(site, by, site.db.scalars(select(HELD_BACK.c.id).where(HELD_BACK.c.id <= newest)))


def newest(site: Site) -> int:
    return site.db.scalar(select(func.max(HELD_BACK.c.id))) or 0


def _put_back(site: Site, by: Actor, row: Row) -> str | None:
    """Accept one thing, or return why that cannot be done."""
    item, this = Item.of(row), HELD_BACK.c.id == row["id"]
    removed = site.db.scalar(select(HELD_BACK.c.removed).where(this))
    try:
        ASPECTS[item.kind].put_back(site, item, row["backup"], removed)
    except Conflict as error:
        return str(error)
    site.db.execute(delete(HELD_BACK).where(this))
    kinds = ITEM_ACCEPTED, PERSON_ACCEPTED
    holding.record(site, by, kinds, item, row["label"], row["kept"], row["backup"])
    return None


def _values_now(site: Site, rows: Sequence[Row]) -> dict[int, Any]:
    kinds = {row["kind"] for row in rows} - FINAL.keys()
    current, values = read_values(site, (ASPECTS[kind] for kind in kinds)), {}
    for row in rows:
        if row["kind"] in kinds:
            values[row["id"]] = ASPECTS[row["kind"]].value_in(current, Item.of(row))
        elif row["kind"] == "pairing" and row["door_state"] != "paired":
            values[row["id"]] = row["door_state"]
        else:
            values[row["id"]] = row["kept"]
    return values


def _obstacles(site: Site, rows: Sequence[Row], now: dict[int, Any]) -> dict[int, str]:
    found = {row["id"]: FINAL[row["kind"]] for row in rows if row["kind"] in FINAL}
    leavers_faces = set(site.db.scalars(select(KEPT_OUT.c.id).where(KEPT_OUT.c.is_leavers)))
    for row in rows:
        if row["kind"] == "kept-out" and row["subject"] in leavers_faces:
            found[row["id"]] = ONLY_COPY
    if rows := [row for row in rows if row["id"] not in found]:
        edits = edits_since(site, min(row["number"] for row in rows))
        for row in rows:
            is_edited = edits.get(Item.of(row), 0) > row["number"]
            if now[row["id"]] != row["kept"] or is_edited or _is_repeated(site, row):
                found[row["id"]] = CHANGED_SINCE
    return found


def _is_repeated(site: Site, row: Row) -> bool:
    """Say whether someone has repeated this revocation or lock-down since the restore."""
    if row["kind"] not in ("revoked", "lock-down"):
        return False
    return repeats.last(site, Limit(row["kind"], row["person"] or row["door"])) > 0


def _in_words(site: Site, kind: str, value: Any) -> str:
    if value is GONE:
        return "changed for some of these days" if kind == "holiday" else "deleted"
    if kind == "inherited-limits":
        return limit_words.summary(site, limits_in(value))
    if value and kind.endswith(("-starts", "-ends")):
        return typed_in_words(value, site.zone, is_end=kind.endswith("-ends"))
    return WORDINGS[kind].value(value)


def _held(site: Site, row: Row, now: Any, obstacle: str | None) -> Held:
    kind, photo = row["kind"], None
    if kind == "kept-out":
        photo = site.db.scalar(select(PHOTOS.c.id).where(PHOTOS.c.kept_out == row["subject"]))
    return Held(
        row["id"],
        kind,
        row["name"],
        row["person_id"],
        title(kind, row["label"]),
        backup=_in_words(site, kind, row["backup"]),
        kept=_in_words(site, kind, now),
        obstacle=obstacle,
        photo=photo,
    )
