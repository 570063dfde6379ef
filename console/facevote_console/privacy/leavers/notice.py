"""Giving notice on Now, and counting for how long it has really been given.

The count goes by steady seconds while the console runs, so no clock and no date can shorten it.
"""

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam, delete, insert, select, update

from facevote_console.db.tables.leavers import LEAVERS
from facevote_console.privacy.leavers import endings, listing
from facevote_console.privacy.leavers.listing import DAY, NOTICE, NOTICE_GIVEN, Timing
from facevote_console.site.core import Site

SHOWN, COUNTED_AT = "notice shown", "notice counted at"  # facts
LONGEST_STOP = DAY  # a console that was off for longer has given no more notice than this
STORE = insert(LEAVERS).prefix_with("OR REPLACE")
FORGET = delete(LEAVERS).where(LEAVERS.c.person == bindparam("id"))


class Notice(Struct):
    """What Now says. It is stored, since Now asks every second."""

    due: int = 0  # people
    first_due: float | None = None
    undecided: int = 0  # people whose time is nearly up, but who resemble a member


def shown(site: Site) -> Notice | None:
    text = site.db.fact(SHOWN)
    return msgspec.json.decode(text, type=Notice) if text else None


def update_all(site: Site) -> list[str]:
    """Bring the notice up to date, and return the ids of those whose notice has run its time."""
    endings.note_the_admitted(site)
    if not site.clock.is_known():
        site.notice_stopwatch.restart()
        return []
    _count_time(site)
    with site.db.read():
        number, given = site.db.fact("number"), site.db.fact(NOTICE_GIVEN) or 0.0
        timings, is_paused = listing.timings(site), listing.pause(site) is not None
        stored = {row["person"]: dict(row) for row in site.db.rows(select(LEAVERS))}
    near = [] if is_paused else [each for each in timings if _is_near(site, each)]
    warned = {each.leaver.id for each in near if each.leaver.due}
    rows = [_row(each, given if each.leaver.id in warned else None) for each in timings]
    changed = [row for row in rows if row != stored.get(row["person"])]
    gone = [{"id": id} for id in stored.keys() - {row["person"] for row in rows}]
    notice = _notice(near)
    if changed or gone or notice != shown(site):
        with site.db.write():
            if site.db.fact("number") != number:  # the next turn will see what has changed
                return []
            if changed:
                site.db.execute(STORE, changed)
            if gone:
                site.db.execute(FORGET, gone)
            site.db.set_fact(SHOWN, notice and msgspec.json.encode(notice).decode())
            site.db.set_fact(COUNTED_AT, site.clock.stamp())
    return [each.leaver.id for each in near if has_run_out(each, site.clock.stamp(), given)]


def has_run_out(timing: Timing, now: float, given: float) -> bool:
    """Say whether a leaver's days are over, and their notice has been given in full."""
    warned, runs_out = timing.ending.warned, timing.runs_out
    if warned is None or runs_out is None or timing.leaver.resembles:
        return False
    return runs_out <= now and given - warned >= NOTICE


def begin_again(site: Site) -> None:
    """Have every leaver's notice start afresh. Call it in a write."""
    site.db.execute(update(LEAVERS).values(warned=None))
    site.db.set_fact(SHOWN, None)


def _count_time(site: Site) -> None:
    """Add the time since the last turn, if Now had a notice to show in it."""
    now, passed = site.clock.stamp(), site.notice_stopwatch.elapsed()
    if shown(site) is None:
        site.notice_stopwatch.restart()
        return
    with site.db.write():
        if passed is None:  # the console has just started
            passed = min(now - (site.db.fact(COUNTED_AT) or now), LONGEST_STOP)
        site.db.set_fact(NOTICE_GIVEN, (site.db.fact(NOTICE_GIVEN) or 0.0) + max(passed, 0.0))
        site.db.set_fact(COUNTED_AT, now)
        site.notice_stopwatch.restart()


def _is_near(site: Site, timing: Timing) -> bool:
    return timing.runs_out is not None and timing.runs_out - NOTICE <= site.clock.stamp()


def _row(timing: Timing, given: float | None) -> dict[str, object]:
    """With `given`, they are warned: from now, unless they were already."""
    ending = timing.ending
    warned = given if given is None or ending.warned is None else ending.warned
    return {
        "person": timing.leaver.id,
        "cause": ending.cause,
        "ended": ending.ended,
        "warned": warned,
    }


def _notice(near: list[Timing]) -> Notice | None:
    dates = [each.leaver.due.timestamp() for each in near if each.leaver.due]
    return Notice(len(dates), min(dates, default=None), len(near) - len(dates)) if near else None
