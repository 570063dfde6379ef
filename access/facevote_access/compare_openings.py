"""How one policy lets a door stand open, or take a hold, where another does not."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from facevote_access.hours import HoursError, parse_hours, runs_by_day
from facevote_access.policy import Policy
from facevote_access.terms import EARLIEST

Way = Literal[
    "standing-open",  # it may stand open, and the other may not
    "hours",  # at more times
    "nobody-in",  # with no first person
    "lock-now",  # it lacks the other's latest
    "fire",  # it is less strict in a fire
    "evacuation",  # it lacks the other's, or that one's renewal
]
_STRICTNESS = {"release": 0, "end-open-hours": 1}  # any other stays locked


def fire_strictness(on_fire: str) -> int:
    return _STRICTNESS.get(on_fire, len(_STRICTNESS))


def opens_more(policy: Policy, other: Policy, since: datetime) -> Iterator[Way]:
    ours, theirs = policy.opening, other.opening
    if (theirs.evacuation_until or EARLIEST) > max(since, ours.evacuation_until or EARLIEST):
        yield "evacuation"
    is_idle_release = ours.on_fire == "release" and not ours.may_stand_open
    strictness = fire_strictness("end-open-hours" if is_idle_release else ours.on_fire)
    if strictness < fire_strictness(theirs.on_fire):
        yield "fire"
    if not ours.may_stand_open:
        return
    if not theirs.may_stand_open:
        yield "standing-open"
        return
    if (theirs.locked_at or EARLIEST) > (ours.locked_at or EARLIEST):
        yield "lock-now"
    if ours.hours and _has_more_hours(policy, other, since):
        yield "hours"
    if ours.hours and theirs.hours and theirs.first_person_in and not ours.first_person_in:
        yield "nobody-in"


def _has_more_hours(policy: Policy, other: Policy, since: datetime) -> bool:
    try:
        ours, theirs = (parse_hours(each.opening.hours).minutes for each in (policy, other))
    except HoursError:  # a later console wrote them
        return policy.opening.hours != other.opening.hours
    today = since.date() if since == EARLIEST else since.astimezone(policy.zone).date()
    lacking = {day.weekday() for day in other.holidays - policy.holidays if day >= today}
    is_open_on_a_holiday = any(runs_by_day(ours)[weekday] for weekday in lacking)
    # In another zone, the same hours mean other moments.
    return bool(ours & ~theirs) or is_open_on_a_holiday or policy.zone != other.zone
