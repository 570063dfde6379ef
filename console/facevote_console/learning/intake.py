"""Taking in a door's sightings, once each. They are judged later, in a worker."""

from collections.abc import Sequence
from datetime import datetime
from typing import get_args

import numpy as np
from sqlalchemy import insert

from facevote_access.sightings import CELLS_BYTES, CELLS_TYPE, Sighting
from facevote_console.changes.backup import BACKUP_RESTORED
from facevote_console.changes.settings import SETTINGS_CHANGED
from facevote_console.db.tables.learning import SIGHTINGS, TAKEN_SIGHTINGS
from facevote_console.db.tables.site import CHANGES
from facevote_console.history.dating import TOLERANCE
from facevote_console.learning import grounds
from facevote_console.learning.limits import MOST_UNJUDGED, OLDEST_TAKEN
from facevote_console.site.core import Site
from facevote_models.learning import Kind

NOTE_TAKEN = insert(TAKEN_SIGHTINGS).prefix_with("OR IGNORE")
JPEG_START = b"\xff\xd8\xff"


def take(site: Site, door_id: str, sightings: Sequence[Sighting]) -> None:
    """Store those that may be learnt, and pass over the rest. The door need send none again."""
    db = site.db
    if site.folder.is_nearly_full:  # the room is kept for alarms, and later visits will do as well
        return
    with db.write():
        if not grounds.site_learns(site):
            return
        for sighting in filter(_is_well_formed, sightings):
            stamp = _by_the_consoles_clock(site, door_id, sighting)
            if stamp is None:
                continue
            is_first_time = db.execute(NOTE_TAKEN, {"id": sighting.id, "stamp": stamp}).rowcount
            if is_first_time and _is_wanted(site, door_id, sighting, stamp):
                _store(site, door_id, sighting, stamp)


def _is_well_formed(sighting: Sighting) -> bool:
    if sighting.kind not in get_args(Kind) or len(sighting.cells) != CELLS_BYTES:
        return False
    cells = np.frombuffer(sighting.cells, CELLS_TYPE)
    has_its_key = sighting.kind != "key" or sighting.key is not None
    is_a_score = 0 <= sighting.score <= 1.1  # rounding can take a score a little over 1
    return bool(has_its_key and is_a_score and np.isfinite(cells).all() and cells.any())


def _by_the_consoles_clock(site: Site, door: str, sighting: Sighting) -> float | None:
    """Return when the visit was, or None if that is too long ago or cannot be right."""
    now = site.clock.stamp()
    stamp = sighting.time.timestamp() - site.presence.connections[door].skew
    return min(stamp, now) if now - OLDEST_TAKEN <= stamp <= now + TOLERANCE else None


def _is_wanted(site: Site, door: str, sighting: Sighting, stamp: float) -> bool:
    person, at = sighting.person, SIGHTINGS.c
    unjudged = at.person == person, at.door == door, at.kind == sighting.kind, at.state == "new"
    return (
        grounds.may_learn(site, person, door)
        and grounds.is_their_key(site, person, sighting.key)
        and not _is_overtaken(site, person, stamp)
        and site.db.count(SIGHTINGS, *unjudged) < MOST_UNJUDGED
        and not site.db.has(SIGHTINGS, at.id == sighting.id)
    )


def _is_overtaken(site: Site, person: str, stamp: float) -> bool:
    """Say whether something was changed since a visit that might have dropped its sighting.

    Any change to that person or to the settings counts, since later visits will do as well.
    """
    is_since = CHANGES.c.stamp > stamp, CHANGES.c.stamp <= site.clock.stamp()
    is_about_everyone = CHANGES.c.kind.in_((SETTINGS_CHANGED.name, BACKUP_RESTORED.name))
    return site.db.has(CHANGES, (CHANGES.c.person == person) | is_about_everyone, *is_since)


def _day(site: Site, stamp: float) -> str | None:
    """Return today, if the console knows the time and the visit was today."""
    day, today = (datetime.fromtimestamp(x, site.zone).date() for x in (stamp, site.clock.stamp()))
    return today.isoformat() if day == today and site.clock.is_known() else None


def _store(site: Site, door: str, sighting: Sighting, stamp: float) -> None:
    may_wait = sighting.kind != "grant" and site.preferences.snapshots
    is_jpeg = (sighting.picture or b"").startswith(JPEG_START)
    site.db.insert(
        SIGHTINGS,
        id=sighting.id,
        person=sighting.person,
        door=door,
        kind=sighting.kind,
        stamp=stamp,
        day=_day(site, stamp),
        cells=sighting.cells,
        score=sighting.score,
        key=sighting.key,
        picture=sighting.picture if may_wait and is_jpeg else None,
    )
