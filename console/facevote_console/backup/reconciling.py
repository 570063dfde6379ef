"""After a restore, each door says what it remembers before it is told anything."""

import threading

from sqlalchemy import select

from facevote_access.protocol import Revision, digest
from facevote_console.backup import (
    holding,
    later_openings,
    later_privacy,
    newer_door,
    restored_values,
)
from facevote_console.backup.door_memory import read_memory
from facevote_console.backup.items import Values
from facevote_console.db.database import Row
from facevote_console.db.tables.backup import RESTORED_VALUES
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.privacy import faces
from facevote_console.site.core import Site

_following_a_door = threading.Lock()  # each door is compared with what the last one left
_UNCHECKED = select(RESTORED_VALUES.c.door).where(
    RESTORED_VALUES.c.kind == restored_values.UNCHECKED
)
_CALLED_IN_VAIN = DOORS.c.id.in_(_UNCHECKED), ~DOORS.c.must_reconcile


def unheard_doors(site: Site) -> list[str]:
    """Return the names of the paired doors that have not called since the restore."""
    query = select(DOORS.c.name).where(DOORS.c.must_reconcile, DOORS.c.state == "paired")
    return site.db.scalars(query.order_by(DOORS.c.key))


def unchecked_doors(site: Site) -> list[str]:
    """Return the names of the doors that have called, but could not say what they had been told."""
    query = select(DOORS.c.name).where(*_CALLED_IN_VAIN, DOORS.c.state == "paired")
    return site.db.scalars(query.order_by(DOORS.c.key))


def dismiss_unchecked(site: Site) -> None:
    """Stop warning of those doors, since an owner has checked in their place."""
    for door in site.db.scalars(select(DOORS.c.id).where(*_CALLED_IN_VAIN)):
        restored_values.unmark(site, restored_values.unchecked(door))


def await_new_device(site: Site, door: Row) -> None:
    """Have a device that is being paired tell its memory first, if the site was ever restored."""
    if not (door["must_reconcile"] or site.db.fact("restored") or site.db.has(RESTORED_VALUES)):
        return
    restored_values.store_if_missing(site)
    restored_values.mark(site, restored_values.paired_anew(door["id"]))
    if door["has_revision"] and not door["must_reconcile"]:
        restored_values.mark(site, restored_values.old_memory(door["id"], door["has_revision"]))
    site.db.update(DOORS, door["id"], must_reconcile=True)


def reconcile(site: Site, door: Row, memory: bytes) -> None:
    """Hold back whatever this door knew to have been taken away. `memory` is its last revision."""
    id, later, remembered = door["id"], read_memory(site, memory), digest(memory)
    with site.db.write():
        if not _is_unheard(site, door):  # it called twice
            return
        restored_values.store_if_missing(site)
    restored = restored_values.load(site)
    is_own = later is not None and _is_own(site, id, later, restored)
    is_obeyed = later is not None and restored_values.paired_anew(id) not in restored
    if later:
        _follow(site, door, later, remembered, is_own)
    with site.db.write():
        if not _is_unheard(site, door):
            return
        has_revision = remembered if is_obeyed else None
        site.db.update(DOORS, id, must_reconcile=False, has_revision=has_revision)
        if later and is_own:
            later_openings.follow_door(site, id, later)
            restored_values.unmark(site, restored_values.unchecked(id))
        elif later is None and site.db.fact("restored"):  # an older device may have called first
            restored_values.mark(site, restored_values.unchecked(id))
            if site.db.fact("pairings lost"):  # no replaced site could vouch for it either
                later_openings.hold_back_word(site, id, restored[restored_values.NUMBER])
        site.advance()
    if is_obeyed:  # so that the pages compare with that, and not with what the backup knew
        site.revisions.current()
        site.revisions.holdings.hear(id, remembered, remembered, {remembered: memory})
    faces.clean_up(site)


def _is_unheard(site: Site, door: Row) -> bool:
    """Say whether this device's memory is awaited. Another may have just taken its place."""
    now = site.row(DOORS, door["id"])
    return bool(now["must_reconcile"]) and now["bearer"] == door["bearer"]


def _is_own(site: Site, door: str, later: Revision, restored: Values) -> bool:
    """Say whether to take a memory as this door's, and not only as this site's.

    A revision does not name its door. In doubt it is this door's, which holds back more.
    """
    if restored_values.paired_anew(door) not in restored:
        return True
    # This is what a device is told when it is replaced or unpaired.
    was_dismissed = later.is_locked_down and not (later.permits or later.passes)
    if was_dismissed or not restored_values.has_door(restored, door):
        return False
    return restored_values.unchecked(door) in restored or bool(site.db.fact("restored"))


def _follow(site: Site, door: Row, later: Revision, remembered: str, is_own: bool) -> None:
    """Do the slow part, in writes so short that no lock-down need wait for it."""
    with site.db.read():
        has_news = _has_news(site, door["id"], later, remembered, is_own)
    _erase_again(site, later)
    if has_news:
        with _following_a_door:
            if _is_unheard(site, door):
                newer_door.hold_stricter(site, door["id"], later, is_own)


def _has_news(site: Site, door: str, later: Revision, remembered: str, is_own: bool) -> bool:
    restored = restored_values.load(site)
    if is_own:
        is_old = restored_values.old_memory(door, remembered) in restored
        return not is_old and newer_door.may_be_stricter(site, door, later, restored)
    return not any(
        restored_values.old_memory(any_door["id"], remembered) in restored
        or (any_door["has_revision"] == remembered and not any_door["must_reconcile"])
        for any_door in site.db.rows(select(DOORS))
    )


def _erase_again(site: Site, later: Revision) -> None:
    for id in sorted(set(later.erased).intersection(site.db.scalars(select(PEOPLE.c.id)))):
        with site.db.write():
            holding.erase_again(site, {id: None})
    with site.db.write():
        holding.erase_again(site, dict.fromkeys(later.erased))
        later_privacy.erase_faces_again(site, later.erased_faces)
        # The door cannot say whose each name was, so the hash stands in for the id too.
        known = site.db.scalars(select(ERASED.c.former).union(select(PEOPLE.c.former)))
        holding.erase_again(site, {name: name for name in set(later.erased_names) - set(known)})
