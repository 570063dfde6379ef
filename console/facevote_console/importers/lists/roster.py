"""All of the site that decides what a list does, read at one moment."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal, Self
from zoneinfo import ZoneInfo

from msgspec import Struct
from sqlalchemy import select

from facevote_access.protocol import Permit
from facevote_console.access import groups, holidays
from facevote_console.changes.backup import BACKUP_RESTORED
from facevote_console.changes.people import PERSON_GROUPS_CHANGED
from facevote_console.db.tables.access import GROUPS, MEMBERSHIPS
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.people import KNOWN_CARDS, PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.people import identities
from facevote_console.people.identities import Erased, Mark
from facevote_console.people.people import has_passed
from facevote_console.site.core import Site
from facevote_console.site.revision_parts import read_permits

BY_A_LIST = "by_a_list"  # marks the changes of groups that were not made by hand
A_RESTORE = select(CHANGES.c.id).where(CHANGES.c.kind == BACKUP_RESTORED.name).limit(1)


class Record(Struct, frozen=True):
    """A person. All but `groups` are columns of their row."""

    groups: tuple[int, ...]  # in order
    id: str
    name: str
    external_id: str | None = None
    email: str | None = None
    listed_name: str | None = None
    former: str | None = None
    starts: str | None = None
    ends: str | None = None
    given_starts: str | None = None
    given_ends: str | None = None
    revoked: bool = False
    list_revocation: Literal["marked", "missing"] | None = None
    consent: str | None = None
    declined: bool = False
    created: float | None = None

    @property
    def is_revoked_by_hand(self) -> bool:
        return self.revoked and not self.list_revocation

    @property
    def has_end_by_hand(self) -> bool:
        return self.ends is not None and self.ends != self.given_ends

    def has_ended(self, zone: ZoneInfo, now: datetime) -> bool:
        return has_passed(self.ends, zone, now)


@dataclass(frozen=True)
class Roster:
    people: dict[str, Record]
    former_marks: dict[str, set[Mark]]  # by person, like the next two
    cards: dict[str, set[str]]  # digests
    known_cards: dict[str, set[str]]
    groups_by_hand: dict[str, set[int]]  # joined or left since a list last changed their groups
    erased: Erased
    was_restored: bool
    with_photos: set[str]
    with_keys: set[str]
    keys: set[tuple[str, ...]]  # each one's holder, id, kind and digests
    group_names: dict[int, str | None]  # someone's own hours have none
    door_names: dict[str, str]
    permits: dict[str, dict[int, Permit]]  # by door and group
    holidays: list[date]
    zone: ZoneInfo
    salt: bytes

    @classmethod
    def read(cls, site: Site) -> Self:
        db, zone = site.db, site.zone
        cards: defaultdict[str, set[str]] = defaultdict(set)
        known_cards = defaultdict(set)
        with db.read():
            for person, digest in db.scan(*KNOWN_CARDS.c):
                known_cards[person].add(digest)
            keys = set(db.scan(*KEYS.c["person", "id", "kind", "digest", "number_digest"]))
            for person, _, kind, digest, number_digest in keys:
                if kind == "card":
                    cards[person].update((digest, number_digest or digest))
            return cls(
                people=_people(site),
                former_marks=identities.former_marks(site),
                cards=dict(cards),
                known_cards=dict(known_cards),
                groups_by_hand=_groups_by_hand(site),
                erased=Erased(site),
                was_restored=bool(db.rows(A_RESTORE)),
                with_photos={person for (person,) in db.scan(PHOTOS.c.person) if person},
                with_keys={key[0] for key in keys},
                keys=keys,
                group_names={x["id"]: x["name"] for x in db.rows(select(GROUPS))},
                door_names=groups.door_names(site),
                permits=dict(read_permits(db, zone)),
                holidays=list(holidays.days(site)),
                zone=zone,
                salt=db.fact("salt"),
            )

    def own_hours(self, person: Record) -> list[int]:
        return [group for group in person.groups if self.group_names[group] is None]

    def has_way_in(self, person: Record) -> bool:
        return person.id in self.with_photos or person.id in self.with_keys

    def would_hand_on(self, person: Record) -> bool:
        """Say whether someone who was taken for them would inherit a face, a key or own hours."""
        return self.has_way_in(person) or bool(self.own_hours(person))

    def names_of(self, ids: tuple[int, ...]) -> list[str]:
        return [self.group_names[id] or "their own hours" for id in ids]


def _groups_by_hand(site: Site) -> dict[str, set[int]]:
    is_regrouping = CHANGES.c.kind == PERSON_GROUPS_CHANGED.name
    is_by_hand = CHANGES.c.after[BY_A_LIST].as_boolean().is_(None)
    people = select(CHANGES.c.person).where(is_regrouping, is_by_hand)
    query = select(CHANGES.c.person, CHANGES.c.before, CHANGES.c.after).order_by(CHANGES.c.id)
    found: dict[str, set[int]] = {}
    for row in site.db.rows(query.where(is_regrouping, CHANGES.c.person.in_(people))):
        before, after = row["before"] or {}, row["after"] or {}
        if BY_A_LIST in after:
            found.pop(row["person"], None)
        else:
            moved = set(before.get("groups", ())) ^ set(after.get("groups", ()))
            found[row["person"]] = found.get(row["person"], set()) ^ moved
    return found


def _people(site: Site) -> dict[str, Record]:
    theirs: defaultdict[str, tuple[int, ...]] = defaultdict(tuple)
    for person, group in sorted(site.db.scan(MEMBERSHIPS.c.person, MEMBERSHIPS.c.grp)):
        theirs[person] += (group,)
    columns = [PEOPLE.c[name] for name in Record.__struct_fields__[1:]]
    return {row[0]: Record(theirs[row[0]], *row) for row in site.db.scan(*columns)}
