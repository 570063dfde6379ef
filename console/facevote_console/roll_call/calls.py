"""Beginning and ending a roll call. An old one lapses, so that its ticks never pass for new."""

from sqlalchemy import delete, func, select

from facevote_console.changes.opening import ALL_CLEAR, EVACUATION_RAN_OUT, EVACUATION_STARTED
from facevote_console.changes.roll_call import ROLL_CALL_BEGUN, ROLL_CALL_ENDED
from facevote_console.db.database import Row
from facevote_console.db.tables.roll_call import ROLL_CALLS
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import evacuation
from facevote_console.errors import Conflict
from facevote_console.history import visitors
from facevote_console.roll_call import listing
from facevote_console.roll_call.listing import Listing, Start
from facevote_console.roll_call.marks import Mark, marks_of, store_mark
from facevote_console.site.core import Actor, Site, new_id
from facevote_console.site.since import last_change

LAPSES_AFTER = 4 * 3600  # seconds in which nobody has marked it
SAME_EMERGENCY = 15 * 60  # seconds between a roll call and an evacuation that belong together


def current(site: Site) -> Row | None:
    call = _unended(site)
    return None if call is None or _is_of_an_earlier_alarm(site, call) else call


def _unended(site: Site) -> Row | None:
    """Return the roll call that nobody has ended, unless it has lapsed."""
    call = site.db.first(select(ROLL_CALLS))
    return call if call and abs(site.clock.stamp() - call["used"]) <= LAPSES_AFTER else None


def _is_of_an_earlier_alarm(site: Site, call: Row) -> bool:
    """Evacuate ends a roll call, unless wardens had only been quicker than the button."""
    is_later_start = CHANGES.c.id > call["last_change"], CHANGES.c.kind == EVACUATION_STARTED.name
    starts = site.db.scalars(select(CHANGES.c.stamp).where(*is_later_start))
    if not starts:
        return False
    return call["in_evacuation"] or len(starts) > 1 or starts[0] - call["used"] >= SAME_EMERGENCY


def read(site: Site, call: Row | None) -> Listing:
    """Return this roll call's list or, with none, the list that one would begin with."""
    with site.db.read():
        if call is None:
            return listing.read(site, _start_now(site), _inherited_marks(site))
        return listing.read(site, start(call), marks_of(site, call["id"]))


def _inherited_marks(site: Site) -> dict[str, Mark]:
    """Whoever was added by hand, or was still unaccounted for, outlasts a new alarm, unticked."""
    earlier, marks = _unended(site), {}
    for each in read(site, earlier).listed if earlier else []:
        added_by = each.mark.added_by if each.mark else None
        if added_by or not each.is_accounted_for:
            marks[each.key] = Mark(each.name, added_by)
    return marks


def start(call: Row) -> Start:
    return Start(call["alarm"], call["last_event"])


def begin(site: Site, by: Actor) -> str:
    """Return the id of the roll call that is under way. If none is, one begins."""
    with site.db.write():
        if call := current(site):
            return call["id"]
        inherited = _inherited_marks(site)
        _drop(site)
        id, now = new_id(), site.clock.stamp()
        site.record(by, ROLL_CALL_BEGUN, subject=id)
        site.db.insert(
            ROLL_CALLS,
            id=id,
            began=now,
            began_by=by.name,
            used=now,
            last_change=site.db.scalar(select(func.max(CHANGES.c.id))),
            in_evacuation=bool(evacuation.current(site) or _uncounted_alarm(site, now)),
            **_start_now(site)._asdict(),
        )
        for key, mark in inherited.items():
            store_mark(site, id, key, mark.name, mark.added_by)
    return id


def end(site: Site, by: Actor, id: str) -> None:
    """End this roll call, and no later one. Its marks are deleted, and History keeps the counts."""
    with site.db.write():
        call = current(site)
        if call and call["id"] == id:
            found = read(site, call)
            missing = len(found.unaccounted)
            counts = {"accounted": len(found.listed) - missing, "unaccounted": missing}
            site.record(by, ROLL_CALL_ENDED, subject=id, after=counts)
            _drop(site)


def use(site: Site, id: str) -> Row:
    """Return this roll call for marking, inside a write. A page of an earlier one is refused."""
    call = current(site)
    if call is None or call["id"] != id:
        raise Conflict("That roll call is over. Open the page again for the present one.")
    site.db.update(ROLL_CALLS, id, used=site.clock.stamp())
    return call


def drop_lapsed(site: Site) -> None:
    """Delete the marks of a roll call that nobody ended, since they hold names."""
    if site.clock.is_known() and site.db.has(ROLL_CALLS):
        with site.db.write():
            if _unended(site) is None:
                _drop(site)


def _drop(site: Site) -> None:
    if site.db.execute(delete(ROLL_CALLS)).rowcount:
        site.forget_deleted_soon()


def _start_now(site: Site) -> Start:
    now, going_on = site.clock.stamp(), evacuation.current(site)
    alarm = going_on.started.timestamp() if going_on else _uncounted_alarm(site, now)
    return Start(min(now, alarm or now), visitors.last_event(site))


def _uncounted_alarm(site: Site, now: float) -> float | None:
    """Return when an evacuation began, if it has just ended and no roll call has counted it."""
    ended = last_change(site, CHANGES.c.kind.in_([ALL_CLEAR.name, EVACUATION_RAN_OUT.name]))
    if ended is None or not 0 <= now - ended["stamp"] < SAME_EMERGENCY:
        return None
    last = last_change(site, CHANGES.c.kind.in_([EVACUATION_STARTED.name, ROLL_CALL_ENDED.name]))
    return last["stamp"] if last and last["kind"] == EVACUATION_STARTED.name else None
