"""Following a door whose last revision is newer than the backup."""

import msgspec

from facevote_access.protocol import Revision
from facevote_console.backup import holding
from facevote_console.backup.aspects import ASPECTS, KNOWN_TO_DOORS, read_values
from facevote_console.backup.door_memory import stricter_values
from facevote_console.backup.edits_since import edits_since
from facevote_console.backup.fields import limits_in
from facevote_console.backup.items import Item, Values
from facevote_console.backup.restored_values import BACKUP_TIMEZONE, NUMBER, TIMEZONE
from facevote_console.backup.strictness import minutes
from facevote_console.site.core import Site
from facevote_console.site.narrowing import narrowed
from facevote_console.site.snapshot import SiteSnapshot


def may_be_stricter(site: Site, door: str, later: Revision, restored: Values) -> bool:
    """Say whether `hold_stricter` could find anything to do. This only reads."""
    revision = _revision(site, door, restored)
    shown = stricter_values(site, door, later, revision, restored)
    return (
        later.timezone != revision.timezone
        or any(item in restored or item.kind == "holiday" for item in shown)
        or bool(holding.gains(site, later, revision))
    )


def hold_stricter(site: Site, door: str, later: Revision, restored: Values) -> None:
    """Hold back what `later` does not allow, but for what was edited after the restore."""
    current = read_values(site, KNOWN_TO_DOORS)
    edited = set(edits_since(site, restored[NUMBER])) | _differing(restored, current)
    shown = stricter_values(site, door, later, _revision(site, door, restored), restored)
    is_zone_news = restored[BACKUP_TIMEZONE] not in (None, later.timezone)
    if is_zone_news and restored[TIMEZONE] == restored[BACKUP_TIMEZONE]:
        shown[TIMEZONE] = later.timezone
    tightened = _tightened_modes(restored, current)
    restored |= tightened
    holding.hold_stricter(site, restored, shown, edited - tightened.keys())

    # Whoever still gains is shut out, unless the gain may be one that was given after the restore.
    revision = _revision(site, door, restored)
    gained = holding.gains(site, later, revision)
    people = set(gained.people) - _touched_by(edited, door, revision)
    if later.timezone != revision.timezone and (TIMEZONE in edited or not is_zone_news):
        people = set()  # the door has only missed a change of zone
    holding.hold_stricter(site, restored, holding.shut_out(sorted(people), gained.passes), edited)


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
