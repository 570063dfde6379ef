"""What a door's last revision shows of the site that sent it."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from sqlalchemy import select

from facevote_access.policy import PAIRS
from facevote_access.protocol import Member, Revision
from facevote_access.revisions import site_policy
from facevote_console.backup.aspects import ASPECTS
from facevote_console.backup.items import Item, Values
from facevote_console.db.tables.keys import KEYS
from facevote_console.site.core import Site
from facevote_console.site.typed_dates import as_typed

Facts = Iterator[tuple[Item, Any]]


def read_memory(site: Site, memory: bytes) -> Revision | None:
    """Return the revision, or None if it is missing, damaged or another site's."""
    try:
        revision = msgspec.msgpack.decode(memory, type=Revision)
        site_policy(revision)
    except (ValueError, KeyError, OSError, OverflowError, msgspec.DecodeError):
        return None
    return revision if revision.site == site.id else None


def stricter_values(
    site: Site, door: str, later: Revision, ours: Revision, restored: Values
) -> Values:
    """Return the values by which a door's `later` revision is stricter than `ours` for it.

    Both hold limits that are this door's alone, and those say nothing about the rest of the site.
    """
    expected, stricter = _values_shown(site, door, ours, restored), {}
    for item, value in _values_shown(site, door, later, restored).items():
        if item not in expected or _is_stricter(site, item, value, expected[item]):
            stricter[item] = value
    return stricter


def _is_stricter(site: Site, item: Item, value: Any, than: Any) -> bool:
    return value != than and ASPECTS[item.kind].stricter(site, than, value) != than


def _values_shown(site: Site, door: str, revision: Revision, restored: Values) -> Values:
    members = {member.id: member for member in revision.members}
    return dict(
        [
            *_of_the_door(door, revision),
            *_dates_and_hours(revision),
            *_groups(door, revision, members, restored),
            *_keys(site, members),
        ]
    )


def _of_the_door(door: str, revision: Revision) -> Facts:
    yield Item("snapshots"), revision.keeps_snapshots
    if revision.retention and revision.retention.is_agreed:
        yield Item("days"), revision.retention.days
        if revision.retention.snapshot_days:
            yield Item("snapshot-days"), revision.retention.snapshot_days
    # A door that admits nobody may have been unpaired, and is then told to learn nothing.
    yield Item("site-learns"), revision.learns or not revision.permits
    for person in revision.not_learnt:
        yield Item("person-learns", person=person), False
    yield Item("lock-down", door=door), revision.is_locked_down
    yield Item("infrared-with-pin", door=door), revision.infrared_with_pin
    yield Item("infrared-face", door=door), revision.infrared_face
    yield Item("way-out", door=door), revision.is_way_out
    yield Item("zone", door=door), list(revision.zone) if revision.zone else None
    yield Item("may-stand-open", door=door), revision.opening.may_stand_open
    yield Item("open-hours", door=door), list(revision.opening.hours)
    yield Item("first-person-in", door=door), revision.opening.first_person_in
    yield Item("on-fire", door=door), revision.opening.on_fire
    for mode in PAIRS:
        yield Item("mode", door=door, subject=mode), revision.modes.get(mode, [])
    for day in revision.holidays:
        yield Item("holiday", subject=str(day)), "Holiday"  # a door is not told its name
    for given in revision.passes:
        yield Item("pass-withdrawn", subject=given.id), given.is_withdrawn
        yield Item("pass-used", subject=given.id), given.is_single and given.is_used


def _dates_and_hours(revision: Revision) -> Facts:
    zone = ZoneInfo(revision.timezone)

    def typed(moment: datetime | None, is_end: bool = False) -> str | None:
        return as_typed(moment, zone, is_end) if moment else None

    for member in revision.members:
        yield Item("revoked", person=member.id), member.is_revoked
        yield Item("person-starts", person=member.id), typed(member.starts)
        yield Item("person-ends", person=member.id), typed(member.ends, is_end=True)
    for group, permit in revision.permits.items():
        yield Item("group-hours", grp=group), list(permit.hours)
        yield Item("group-starts", grp=group), typed(permit.starts)
        yield Item("group-ends", grp=group), typed(permit.ends, is_end=True)
        yield Item("group-rests", grp=group), permit.rests_on_holidays


def _groups(door: str, revision: Revision, members: dict[str, Member], restored: Values) -> Facts:
    """A door knows everyone in its own groups, and all the groups of those people."""
    for item in restored:
        if item.kind == "admission" and item.door == door:
            yield item, item.grp in revision.permits
        elif item.kind == "membership" and item.person in members:
            yield item, item.grp in members[item.person].groups
        elif item.kind == "membership" and item.grp in revision.permits:
            yield item, False


def _keys(site: Site, members: dict[str, Member]) -> Facts:
    for key in site.db.rows(select(KEYS)):
        if member := members.get(key["person"]):
            held = {"pin": (member.pin,), "duress": (member.duress,), "card": member.cards}
            yield (
                Item("key", person=member.id, subject=key["id"]),
                key["digest"] in held[key["kind"]],
            )
