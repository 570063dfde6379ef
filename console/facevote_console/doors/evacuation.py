"""Evacuating the site, and the all-clear. Each door acts on it by its own fire setting."""

from datetime import timedelta

from msgspec.structs import replace
from sqlalchemy import select

from facevote_console.changes import opening as kinds
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import confirmed, opening
from facevote_console.doors.doors import Door
from facevote_console.errors import Conflict
from facevote_console.site.core import Actor, Site
from facevote_console.site.openings import Evacuation, read_evacuation, store_evacuation
from facevote_console.site.since import refuse_if_changed

LASTS = timedelta(hours=2)
CONSOLE = Actor("the console")


def current(site: Site) -> Evacuation | None:
    found = read_evacuation(site.db)
    return found if found and site.clock.now() < found.ends else None


def has_arrived(site: Site, door: Door) -> bool:
    """Say whether a door has confirmed the evacuation or, if there is none, the all-clear."""
    if not (door.abilities and door.abilities.can_stand_open):  # it would ignore one
        return current(site) is None
    behind = confirmed.lag(site, door)
    if behind is None:
        return door.has_rules
    differences = behind.too_much.opening + behind.too_little.opening
    return behind.is_known and "evacuation" not in differences


def start(site: Site, by: Actor) -> Evacuation:
    """Start an evacuation, or renew the one that is going on."""
    now = site.clock.now()
    with site.db.write():
        if going_on := current(site):
            evacuation, kind = replace(going_on, ends=now + LASTS), kinds.EVACUATION_RENEWED
        else:
            evacuation, kind = Evacuation(now, now + LASTS, by.name), kinds.EVACUATION_STARTED
            _end_periods(site)
        store_evacuation(site.db, evacuation)
        site.record(by, kind, after={"ends": evacuation.ends.isoformat()})
    return evacuation


def _end_periods(site: Site) -> None:
    """A door that hears of this only after the all-clear, or on another clock, still locks."""
    locking = select(DOORS.c.id).where(DOORS.c.may_stand_open, DOORS.c.on_fire != "release")
    for id in site.db.scalars(locking):
        opening.end_period(site, id)


def renew(site: Site, by: Actor, since: str) -> None:
    """Renew the evacuation that a page showed. `since` is that page's token."""
    with site.db.write():
        if not current(site):
            raise Conflict("That evacuation is over. Nothing was changed.")
        _refuse_if_newer(site, since)
        start(site, by)


def all_clear(site: Site, by: Actor, since: str | None = None) -> None:
    """End the evacuation. `since` is the token of the page that asks."""
    with site.db.write():
        if read_evacuation(site.db):
            if since is not None:
                _refuse_if_newer(site, since)
            store_evacuation(site.db, None)
            site.record(by, kinds.ALL_CLEAR)


def end_if_run_out(site: Site) -> None:
    """Put the end on record, and tell it to any door that does not know the time."""
    if read_evacuation(site.db) and not current(site):
        with site.db.write():
            if read_evacuation(site.db) and not current(site):
                store_evacuation(site.db, None)
                site.record(CONSOLE, kinds.EVACUATION_RAN_OUT)


def _refuse_if_newer(site: Site, since: str) -> None:
    is_start = CHANGES.c.kind.in_([kinds.EVACUATION_STARTED.name, kinds.EVACUATION_RENEWED.name])
    sentence = "An evacuation has been started or renewed since this page was opened."
    refuse_if_changed(site, since, sentence, is_start)
