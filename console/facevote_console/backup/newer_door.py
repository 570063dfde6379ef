"""Following a door whose last revision is newer than the backup.

Comparing a large site takes seconds, so it is done while only reading. What is found is then held
back in short writes, each of which first leaves out whatever has been edited in the meantime.
"""

from typing import NamedTuple

import msgspec

from facevote_access.protocol import Revision
from facevote_console.backup import holding, later_learning, restored_values
from facevote_console.backup.aspects import ASPECTS, KNOWN_TO_DOORS, read_values
from facevote_console.backup.door_memory import stricter_values
from facevote_console.backup.edits_since import edits_since
from facevote_console.backup.fields import limits_in
from facevote_console.backup.items import GONE, Aspect, Item, Values
from facevote_console.backup.restored_values import BACKUP_TIMEZONE, NUMBER, TIMEZONE
from facevote_console.backup.strictness import minutes
from facevote_console.site.core import Site
from facevote_console.site.narrowing import narrowed
from facevote_console.site.snapshot import SiteSnapshot

ITEMS_A_WRITE = 100


class _Finding(NamedTuple):
    """What a comparison found to hold back, and what the site was like then."""

    stricter: Values
    edited: set[Item]  # after the restore
    number: int  # the site's count of changes


def may_be_stricter(site: Site, door: str, later: Revision, restored: Values) -> bool:
    """Say whether `hold_stricter` could find anything to do. This only reads."""
    revision = _revision(site, door, restored)
    shown = stricter_values(site, door, later, revision, restored)
    return (
        later.timezone != revision.timezone
        or any(item in restored or item.kind == "holiday" for item in shown)
        or bool(holding.gains(site, later, revision))
    )


def hold_stricter(site: Site, door: str, later: Revision, is_own: bool) -> None:
    """Hold back what `later` does not allow, but for what was edited after the restore.

    If `later` may be another door's, only what it shows of the whole site counts.
    Call it outside a transaction, for one door at a time. If it is cut short, call it again.
    """
    if is_own:
        with site.db.write():
            later_learning.hold_withheld_faces(site, door, later)
    restored = restored_values.load(site)
    comparisons = [_stricter_items, _remaining_gains] if is_own else [_stricter_across_the_site]
    for compare in comparisons:
        with site.db.read():
            current = read_values(site, KNOWN_TO_DOORS)
            edited = set(edits_since(site, restored[NUMBER])) | _differing(restored, current)
            stricter = compare(site, door, later, restored, edited)
            finding = _Finding(stricter, edited, site.db.fact("number") or 0)
        for aspect in KNOWN_TO_DOORS:
            for values in _in_portions(aspect, restored, finding.stricter):
                with site.db.write():
                    _hold(site, aspect, values, restored, finding)


def _stricter_items(
    site: Site, door: str, later: Revision, restored: Values, edited: set[Item]
) -> Values:
    shown = stricter_values(site, door, later, _revision(site, door, restored), restored)
    if _is_zone_news(later, restored) and restored[TIMEZONE] == restored[BACKUP_TIMEZONE]:
        shown[TIMEZONE] = later.timezone
    return shown


def _stricter_across_the_site(
    site: Site, door: str, later: Revision, restored: Values, edited: set[Item]
) -> Values:
    shown = _stricter_items(site, door, later, restored, edited)
    return {item: value for item, value in shown.items() if item.door is None}


def _remaining_gains(
    site: Site, door: str, later: Revision, restored: Values, edited: set[Item]
) -> Values:
    """Shut out whoever still gains, unless the gain may be one that was given after the restore."""
    revision = _revision(site, door, restored)
    gained = holding.gains(site, later, revision)
    people = set(gained.people) - _touched_by(edited, door, revision)
    is_zone_settled = TIMEZONE in edited or not _is_zone_news(later, restored)
    if later.timezone != revision.timezone and is_zone_settled:
        people = set()  # the door has only missed a change of zone
    return holding.shut_out(sorted(people), gained.passes)


def _is_zone_news(later: Revision, restored: Values) -> bool:
    return restored[BACKUP_TIMEZONE] not in (None, later.timezone)


def _in_portions(aspect: Aspect, restored: Values, stricter: Values) -> list[Values]:
    """Return this aspect's part of `stricter`, as much at a time as one write should take."""
    own = [
        (item, value)
        for item, value in stricter.items()
        if item.kind == aspect.kind and aspect.value_in(restored, item) not in (GONE, value)
    ]
    if aspect.kind == "holiday":  # a run of days is listed as one thing
        return [dict(own)] if own else []
    return [dict(own[at : at + ITEMS_A_WRITE]) for at in range(0, len(own), ITEMS_A_WRITE)]


def _hold(site: Site, aspect: Aspect, values: Values, restored: Values, finding: _Finding) -> None:
    """Hold back these values, but for the items that have been edited or deleted by now."""
    current = aspect.read(site)
    ours = {item: restored[item] for item in values if item in restored}
    now = {item: current[item] for item in values if item in current}
    edited = finding.edited | set(edits_since(site, finding.number)) | _differing(ours, now)
    tightened = _tightened_modes(ours, now)
    restored |= tightened
    holding.hold_stricter(site, restored, values, edited - tightened.keys())
    changed = [item for item in values if restored.get(item) != ours.get(item)]
    restored_values.store_some(site, restored, changed)


def _revision(site: Site, door: str, restored: Values) -> Revision:
    """Return the door's revision, as if none of its inherited limits had been lifted since."""
    issued = SiteSnapshot(site.db, site.clock).issue(door).data
    revision = msgspec.msgpack.decode(issued, type=Revision)
    limits = restored.get(Item("inherited-limits", door=door))
    return narrowed(revision, limits_in(limits)) if limits else revision


def _differing(restored: Values, current: Values) -> set[Item]:
    return {
        item
        for item in restored.keys() | current.keys()
        if (aspect := ASPECTS.get(item.kind))
        and aspect.value_in(restored, item) != aspect.value_in(current, item)
    }


def _tightened_modes(restored: Values, current: Values) -> Values:
    """Return the modes that have only been given more hours since. A door's hours add to those."""
    return {
        item: hours
        for item, hours in current.items()
        if item.kind == "mode"
        and restored.get(item, hours) != hours
        and not minutes(restored[item]) & ~minutes(hours)
    }


def _touched_by(edited: set[Item], door: str, revision: Revision) -> set[str]:
    """Return the people whose times at this door an edit may have widened."""
    people, groups = set(), set()
    for item in edited:
        if item.kind in ("person-starts", "person-ends", "revoked"):
            people.add(item.person)
        elif item.kind == "membership":
            if item.grp in revision.permits:
                people.add(item.person)
        elif item.kind == "holiday":
            groups |= {id for id, permit in revision.permits.items() if permit.rests_on_holidays}
        elif item.grp in revision.permits and item.door in (None, door):
            groups.add(item.grp)
    return {x.id for x in revision.members if x.id in people or not groups.isdisjoint(x.groups)}
