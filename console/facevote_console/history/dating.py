"""The time under which an event is listed and kept, when a clock may be wrong."""

from datetime import UTC, datetime

from sqlalchemy import func, or_, select, update

from facevote_access.clocks import EARLIEST_TRUE_TIME
from facevote_console.db.tables.faces import SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.site.core import Site

TOLERANCE = 60  # seconds by which two clocks may differ
UNDATED = "undated events"  # a fact: the first event that came while the time was unknown
# Beyond these, a time cannot be shown in every zone.
FIRST, LAST = datetime(2, 1, 1, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)


def as_text(logged: datetime) -> str:
    """Return a door's own time as it is stored. With the door's row, it names the event."""
    return min(max(logged, FIRST), LAST).astimezone(UTC).isoformat(timespec="milliseconds")


class Dating:
    """Dates the events that a door has just sent."""

    def __init__(self, site: Site, door: str, is_news: bool) -> None:
        self.now, self.is_known = site.clock.stamp(), site.clock.is_known()
        connection = site.presence.connections.get(door)
        skew = connection.skew if connection and is_news else 0
        self._is_door_wrong = abs(skew) > TOLERANCE

    def stamp(self, logged: float, is_alarm: bool) -> float:
        """Return the door's time for an event or, if that cannot be right, the console's."""
        if logged < EARLIEST_TRUE_TIME:
            return self.now
        if not self.is_known:  # the door's clock may be the better one
            return logged
        if logged > self.now + TOLERANCE or (is_alarm and self._is_door_wrong):
            return self.now
        return logged


def note_undated(site: Site) -> None:
    """Remember that the events which follow come while the console does not know the time."""
    if site.db.fact(UNDATED) is None:
        newest = site.db.scalar(select(func.max(EVENTS.c.id)))
        site.db.set_fact(UNDATED, (newest or 0) + 1)


def date_the_undated(site: Site) -> None:
    """Correct those events, now that the time is known. Their alarms count as just come."""
    now = site.clock.stamp()
    with site.db.write():
        first = site.db.fact(UNDATED)
        if first is None:
            return
        # A stamp that is the time of arrival came from the console's own clock.
        is_wrong = or_(
            EVENTS.c.stamp == EVENTS.c.received,
            ~EVENTS.c.stamp.between(EARLIEST_TRUE_TIME, now + TOLERANCE),
        )
        wrong = select(EVENTS.c.id).where(EVENTS.c.id >= first, is_wrong).correlate(None)
        site.db.execute(update(SNAPSHOTS).where(SNAPSHOTS.c.event.in_(wrong)).values(stamp=now))
        site.db.execute(update(EVENTS).where(EVENTS.c.id.in_(wrong)).values(stamp=now))
        alarms = EVENTS.c.id >= first, EVENTS.c.topic == "alarm", EVENTS.c.received > 0
        site.db.execute(update(EVENTS).where(*alarms).values(received=now))
        site.db.set_fact(UNDATED, None)
