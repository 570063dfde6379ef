"""Putting further limits into a revision, in terms that every door obeys. Nothing here widens."""

from datetime import UTC, datetime, timedelta
from functools import cache, reduce
from itertools import count
from operator import and_, or_
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from facevote_access.hours import (
    WEEK,
    minute_of_week,
    minutes_between,
    parse_hours,
    rotated,
    week_in_words,
)
from facevote_access.policy import PAIRS
from facevote_access.protocol import GuestPass, Member, OwnRules, OwnTerms, Permit, Revision

UNLIMITED = OwnTerms(("always",))


def narrowed(revision: Revision, limits: OwnRules) -> Revision:
    """Return a revision that allows only what both it and these limits allow."""
    limits = in_zone(limits, revision.timezone)
    permits = {group: _permit(given, limits.usual) for group, given in revision.permits.items()}
    spare_ids = count(min([0, *permits]) - 1, -1)  # no group has a negative id

    @cache
    def group_under(terms: OwnTerms, group: int) -> int:
        id = next(spare_ids)
        permits[id] = _permit(revision.permits[group], terms)
        return id

    def limited(member: Member) -> Member:
        terms = limits.people.get(member.id, limits.usual)
        if terms.refusal:
            return replace(member, is_revoked=True)
        if terms == limits.usual:
            return member
        here = [group for group in member.groups if group in revision.permits]
        return replace(member, groups=tuple(group_under(terms, group) for group in here))

    members = [limited(member) for member in revision.members]
    zone = ZoneInfo(revision.timezone)
    return replace(
        revision,
        permits=permits,
        members=members,
        passes=[_pass(given, limits.usual, zone) for given in revision.passes],
        modes=_all_modes(revision.modes, limits.modes),
        infrared_with_pin=revision.infrared_with_pin and limits.infrared_with_pin,
        infrared_face=revision.infrared_face and limits.infrared_face is not False,
    )


def together(first: OwnRules, second: OwnRules, timezone: str) -> OwnRules:
    """Return the limits that refuse whatever either of these refuses."""
    first, second = in_zone(first, timezone), in_zone(second, timezone)
    usual = _both(first.usual, second.usual)
    people = {
        id: _both(first.people.get(id, first.usual), second.people.get(id, second.usual))
        for id in first.people | second.people
    }
    forbids_infrared = False in (first.infrared_face, second.infrared_face)
    return OwnRules(
        timezone,
        usual,
        {id: terms for id, terms in people.items() if terms != usual},
        _all_modes(first.modes, second.modes),
        first.infrared_with_pin and second.infrared_with_pin,
        False if forbids_infrared else None,
    )


def in_zone(limits: OwnRules, timezone: str) -> OwnRules:
    """Move the hours to another zone. Where summer time makes two readings, the stricter holds."""
    if limits.timezone in (None, timezone):
        return limits
    shifts = _shifts(limits.timezone, timezone)

    def readings(hours: tuple[str, ...]) -> list[int]:
        return [rotated(minutes_of(hours), shift) for shift in shifts]

    def moved(terms: OwnTerms) -> OwnTerms:
        return replace(terms, hours=_hours(reduce(and_, readings(terms.hours))))

    return replace(
        limits,
        timezone=timezone,
        usual=moved(limits.usual),
        people={id: moved(terms) for id, terms in limits.people.items()},
        modes={
            mode: week_in_words(reduce(or_, readings(tuple(limits.modes[mode]))))
            for mode in PAIRS
            if mode in limits.modes
        },
    )


def minutes_of(hours: tuple[str, ...]) -> int:
    return parse_hours(hours).minutes


def _hours(minutes: int) -> tuple[str, ...]:
    return tuple(week_in_words(minutes))


@cache
def _shifts(source: str, target: str) -> frozenset[int]:
    """Return the minutes by which the target's wall clock is ahead, over the course of a year."""
    shifts = set()
    for day in range(366):
        moment = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(day)
        there, here = (
            moment.astimezone(ZoneInfo(name)).replace(tzinfo=None) for name in (source, target)
        )
        shifts.add((here - there) // timedelta(minutes=1))
    return frozenset(shifts)


def _both(first: OwnTerms, second: OwnTerms) -> OwnTerms:
    return OwnTerms(
        _hours(minutes_of(first.hours) & minutes_of(second.hours)),
        max(filter(None, (first.starts, second.starts)), default=None),
        min(filter(None, (first.ends, second.ends)), default=None),
        first.refusal or second.refusal,
    )


def _permit(given: Permit, terms: OwnTerms) -> Permit:
    both = _both(OwnTerms(given.hours, given.starts, given.ends), terms)
    return replace(given, hours=both.hours, starts=both.starts, ends=both.ends)


def _all_modes(first: dict[str, list[str]], second: dict[str, list[str]]) -> dict[str, list[str]]:
    modes = dict(first)
    for mode in PAIRS:
        if hours := second.get(mode):
            minutes = minutes_of(tuple(first.get(mode, ()))) | minutes_of(tuple(hours))
            modes[mode] = week_in_words(minutes)
    return modes


def _pass(given: GuestPass, terms: OwnTerms, zone: ZoneInfo) -> GuestPass:
    """A pass has no weekly hours, so it is cut to its first unbroken stretch within them."""
    starts = max(given.starts, terms.starts or given.starts)
    ends = min(given.ends, terms.ends or given.ends)
    allowed = 0 if terms.refusal else minutes_of(terms.hours)
    if starts < ends and minutes_between(starts, ends, zone) & ~allowed:
        opens, closes = _first_stretch(allowed, starts.astimezone(zone))
        starts, ends = max(starts, opens), min(ends, closes)
    return replace(given, starts=starts, ends=max(starts, ends))


def _first_stretch(allowed: int, since: datetime) -> tuple[datetime, datetime]:
    """Return when these minutes of the week next open and close, on the wall clock of `since`."""
    since = since.replace(second=0, microsecond=0)
    ahead = f"{rotated(allowed, -minute_of_week(since)):0{WEEK}b}"[::-1]
    from_opening = ahead.lstrip("0")
    from_closing = from_opening.lstrip("1")
    opens, closes = (
        since + timedelta(minutes=WEEK - len(rest)) for rest in (from_opening, from_closing)
    )
    return opens.astimezone(UTC), closes.astimezone(UTC)
