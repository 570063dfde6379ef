"""The periods of a door's open hours, as real moments. Spans that touch make one period.

Hours that never end have one period for each calendar day.
"""

from collections.abc import Container, Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from facevote_access.hours import DAY, Hours, HoursError, parse_hours

MINUTE, ONE_DAY = timedelta(minutes=1), timedelta(days=1)
REACH = 9  # days; hours that end at all do so within a week, in any time zone


class Period(NamedTuple):
    start: datetime
    end: datetime


def period_at(
    now: datetime, hours: tuple[str, ...], zone: tzinfo | None, holidays: frozenset[date]
) -> Period | None:
    """Return the period that `now` is in, in UTC. Hours that are faulty have none."""
    periods = _periods_around(now.astimezone(UTC).date(), hours, zone, holidays)
    return next((each for each in periods if each.start <= now < each.end), None)


@lru_cache(maxsize=64)  # a door asks at every frame
def _periods_around(
    today: date, texts: tuple[str, ...], zone: tzinfo | None, holidays: frozenset[date]
) -> tuple[Period, ...]:
    try:
        hours = parse_hours(texts)
    except HoursError:
        return ()
    if hours.is_always:
        return tuple(_whole_day(day, zone) for day in _days_around(today) if day not in holidays)
    joined: list[Period] = []
    for start, end in sorted(_spans_around(today, hours, holidays)):
        if joined and start <= joined[-1].end:
            joined[-1] = Period(joined[-1].start, max(end, joined[-1].end))
        else:
            joined.append(Period(start, end))
    # Where the clocks go back and show a time twice, the shorter period counts.
    return tuple(Period(max(_moments(a, zone)), min(_moments(b, zone))) for a, b in joined)


def _days_around(today: date) -> list[date]:
    return [today + offset * ONE_DAY for offset in range(-REACH, REACH + 1)]


def _whole_day(day: date, zone: tzinfo | None) -> Period:
    """Where the clocks show midnight twice, the first counts, so that days leave no gap."""
    midnight = datetime.combine(day, time())
    return Period(min(_moments(midnight, zone)), min(_moments(midnight + ONE_DAY, zone)))


def _spans_around(today: date, hours: Hours, holidays: Container[date]) -> Iterator[Period]:
    """Yield spans on the wall clock. None begins on a holiday, or runs on into one."""
    for day in _days_around(today):
        midnight = datetime.combine(day, time())
        for span in hours.spans:
            if day.weekday() in span.days and day not in holidays:
                end = min(span.end, DAY) if day + ONE_DAY in holidays else span.end
                yield Period(midnight + span.start * MINUTE, midnight + end * MINUTE)


def _moments(wall: datetime, zone: tzinfo | None) -> list[datetime]:
    """Return when the wall clock shows this time, or else when it jumps past it."""
    while True:
        both = [wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)]
        if real := [each for each in both if each.astimezone(zone).replace(tzinfo=None) == wall]:
            return real
        wall += MINUTE
