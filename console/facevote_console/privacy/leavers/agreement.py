"""What the site would delete by itself, and an owner's agreement to that after an upgrade."""

import hashlib

import msgspec
from msgspec import Struct

from facevote_console.changes.leavers import RETENTION_AGREED
from facevote_console.doors import logs
from facevote_console.doors.logs import DoorLog
from facevote_console.errors import Conflict, Forbidden
from facevote_console.privacy.leavers import listing, notice
from facevote_console.privacy.leavers.listing import Leaver, Pause
from facevote_console.site import retention
from facevote_console.site.core import Actor, Site
from facevote_console.site.revision_parts import AGREED, read_retention

CHANGED = "What would be deleted has changed since you looked. Nothing was agreed: look again."


class Outlook(Struct):
    agreed: bool
    pause: Pause | None  # why no face is being erased by itself just now
    leavers: list[Leaver]
    doors: list[DoorLog]
    seen: str  # stands for all of this, in an agreement


def outlook(site: Site) -> Outlook:
    asked, leaver_days = read_retention(site.db), site.preferences.leaver_days
    leavers, doors = listing.every(site), logs.every(site)
    # Dates and counts creep by the hour, so they are left out, or no page would stay good.
    shown = (
        asked,
        leaver_days,
        sorted((each.id, each.kept, each.kept_until, each.due is None) for each in leavers),
        [(each.id, bool(each.events), bool(each.snapshots)) for each in doors],
    )
    seen = hashlib.sha256(msgspec.json.encode(shown)).hexdigest()[:32]
    return Outlook(asked.is_agreed, listing.pause(site), leavers, doors, seen)


def agree(site: Site, by: Actor, seen: str) -> None:
    """Let leavers' faces be erased, and doors delete, if that is still as the owner saw it."""
    if by.role != "owner":
        raise Forbidden("Only an owner can agree to what is deleted.")
    if retention.is_agreed(site):
        return
    if not site.clock.is_known():
        raise Conflict("The console does not know the time, so it cannot say what is due.")
    number, shown = site.db.fact("number"), outlook(site)
    with site.db.write():
        if shown.seen != seen or site.db.fact("number") != number:
            raise Conflict(CHANGED)
        site.db.set_fact(AGREED, True)
        asked = read_retention(site.db)
        after = {
            "agreed": True,
            "days": asked.days,
            "snapshot_days": asked.snapshot_days,
            "leaver_days": site.preferences.leaver_days,
            "leavers": len(shown.leavers),
        }
        site.record(by, RETENTION_AGREED, before={"agreed": False}, after=after)
    notice.update_all(site)
