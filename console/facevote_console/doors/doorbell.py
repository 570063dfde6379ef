"""Answering a ring, and choosing whether a visitor who waits rings."""

from facevote_console.changes import doorbell as kinds
from facevote_console.db.tables.doors import DOORS
from facevote_console.doors import commands, doors, rings
from facevote_console.doors.rings import Ring
from facevote_console.errors import Conflict, Forbidden, NotFound
from facevote_console.site.core import Actor, Site


def unlock(site: Site, by: Actor, door: str, ring: int) -> None:
    """Answer a ring by asking its door to unlock. Only the first of several managers can."""
    _unanswered(site, door, ring)  # first, since that is the more useful thing to hear
    commands.check_unlock(site, door)
    with site.db.write():
        _unanswered(site, door, ring)
        # The door opens for whoever is there now, so this answers any later ring too.
        newest = rings.latest(site, door)
        answered = _unanswered(site, door, newest.id if newest else ring)
        site.record(by, kinds.RING_UNLOCKED, door=door, subject=str(answered.id))
    commands.unlock(site, by, door)


def ignore(site: Site, by: Actor, door: str, ring: int) -> None:
    """Dismiss this ring, and no later one. The door is told nothing."""
    with site.db.write():
        _unanswered(site, door, ring)
        site.record(by, kinds.RING_IGNORED, door=door, subject=str(ring))


def _unanswered(site: Site, door: str, id: int) -> Ring:
    site.row(DOORS, door)
    ring = rings.by_id(site, door, id)
    if ring is None:
        raise NotFound("This door has no such ring.")
    if ring.state == "missed":
        raise Conflict(
            f"That ring is over {rings.WAITS_FOR // 60} minutes old, so nothing was done. "
            "Someone else may be at the door now."
        )
    if ring.state != "waiting":
        raise Conflict(f"{ring.answered_by or 'Someone'} has already answered that ring.")
    return ring


def ring_for_waiting(site: Site, by: Actor, door: str, is_on: bool) -> None:
    if by.role != "owner":
        raise Forbidden("Only an owner can change whether a visitor who waits rings the bell.")
    kind = kinds.WAITING_RINGS if is_on else kinds.WAITING_SILENT
    doors.switch(site, by, door, "rings_for_waiting", is_on, kind)
