"""After a restore, each door says what it remembers before it is told anything."""

import threading

from sqlalchemy import select

from facevote_access.protocol import Revision, digest
from facevote_console.backup import holding, newer_door, restored_values
from facevote_console.backup.door_memory import read_memory
from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.privacy import erasing
from facevote_console.site.core import Site

_following_a_door = threading.Lock()  # each door is compared with what the last one left


def unheard_doors(site: Site) -> list[str]:
    """Return the names of the paired doors that have not called since the restore."""
    query = select(DOORS.c.name).where(DOORS.c.must_reconcile, DOORS.c.state == "paired")
    return site.db.scalars(query.order_by(DOORS.c.key))


def reconcile(site: Site, door: Row, memory: bytes) -> None:
    """Hold back whatever this door knew to have been taken away. `memory` is its last revision."""
    id, later, remembered = door["id"], read_memory(site, memory), digest(memory)
    if later:
        _follow(site, id, later, remembered)
    with site.db.write():
        if not _is_unheard(site, id):  # it called twice
            return
        site.db.update(DOORS, id, must_reconcile=False, has_revision=remembered if later else None)
        restored_values.drop_if_unneeded(site)
        site.advance()
    if later:  # so that the pages compare with what it obeys, and not with what the backup knew
        site.revisions.current()
        site.revisions.holdings.hear(id, remembered, remembered, {remembered: memory})
    erasing.discard_models(site)
    site.forget_deleted()


def _is_unheard(site: Site, door: str) -> bool:
    return bool(site.row(DOORS, door)["must_reconcile"])


def _follow(site: Site, door: str, later: Revision, remembered: str) -> None:
    """Do the slow part, in writes so short that no lock-down need wait for it."""
    with site.db.read():
        if not _is_unheard(site, door):
            return
        has_news = _has_news(site, door, later, remembered)
    _erase_again(site, later)
    if has_news:
        with _following_a_door:
            if _is_unheard(site, door):
                newer_door.hold_stricter(site, door, later)


def _has_news(site: Site, door: str, later: Revision, remembered: str) -> bool:
    restored = restored_values.load(site)
    is_old = restored_values.old_memory(door, remembered) in restored
    return not is_old and newer_door.may_be_stricter(site, door, later, restored)


def _erase_again(site: Site, later: Revision) -> None:
    for id in sorted(set(later.erased).intersection(site.db.scalars(select(PEOPLE.c.id)))):
        with site.db.write():
            holding.erase_again(site, {id: None})
    with site.db.write():
        holding.erase_again(site, dict.fromkeys(later.erased))
        # The door cannot say whose each name was, so the hash stands in for the id too.
        known = site.db.scalars(select(ERASED.c.former).union(select(PEOPLE.c.former)))
        holding.erase_again(site, {name: name for name in set(later.erased_names) - set(known)})
