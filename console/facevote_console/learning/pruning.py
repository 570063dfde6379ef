"""Keeping the stored sightings few, however busy a door is and however often someone tries."""

from sqlalchemy import ColumnElement, delete, select

from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.learning import SIGHTINGS, TAKEN_SIGHTINGS
from facevote_console.learning import limits, stored
from facevote_console.site.core import Site
from facevote_models.learning import SIGHTINGS_USED

AT = SIGHTINGS.c
WITH_THEIR_NEWEST_MODEL = select(DOORS.c.id).where(DOORS.c.has_model == DOORS.c.model)


def remove(site: Site, *conditions: ColumnElement[bool]) -> None:
    if site.db.execute(delete(SIGHTINGS).where(*conditions)).rowcount:
        site.forget_deleted_soon()


def expire(site: Site) -> None:
    """Delete what has waited too long, and what no door's model holds any more."""
    now = site.clock.stamp()

    def is_older(stamp: ColumnElement[float], seconds: float) -> ColumnElement[bool]:
        return ~stamp.between(now - seconds, now + seconds)  # the clock may have been put back

    with site.db.write():
        remove(site, AT.state.in_(("new", "pending")), is_older(AT.stamp, limits.PENDING_LASTS))
        remove(site, AT.state == "retired", AT.door.in_(WITH_THEIR_NEWEST_MODEL))
        is_too_old_to_return = is_older(TAKEN_SIGHTINGS.c.stamp, limits.OLDEST_TAKEN + limits.DAY)
        site.db.execute(delete(TAKEN_SIGHTINGS).where(is_too_old_to_return))


def make_room_to_wait(site: Site, sighting: Row) -> bool:
    """Say whether a sighting may become pending. Only an offer ever takes another's place."""
    here = stored.of(sighting["person"], sighting["door"])
    alike = here, AT.state == "pending", AT.kind == sighting["kind"]
    if sighting["kind"] == "key":
        that_day = site.db.count(SIGHTINGS, *alike, AT.day == sighting["day"])
        return that_day < limits.MOST_VOUCHED_IN_A_DAY
    oldest = select(AT.id).where(*alike).order_by(AT.stamp.desc()).offset(limits.MOST_OFFERS - 1)
    remove(site, AT.id.in_(oldest))
    return True


def cap_untrained(site: Site, person: str, door: str) -> None:
    """Of the grants that wait for a batch, keep the latest, and the last of each recent day."""
    waiting = stored.of(person, door), AT.state == "learnt", AT.kind == "grant", ~AT.is_trained
    rows = site.db.rows(stored.OLDEST_FIRST.with_only_columns(AT.id, AT.day).where(*waiting))
    latest = [row["id"] for row in rows]
    last_of_each_day = list({row["day"]: row["id"] for row in rows}.values())
    kept = {*latest[-SIGHTINGS_USED:], *last_of_each_day[-SIGHTINGS_USED:]}
    remove(site, *waiting, AT.id.not_in(kept))
