"""Who gains and who loses what, from one policy to another."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from facevote_access.compare_openings import Way, opens_more
from facevote_access.hours import minutes_between
from facevote_access.moments import parse_moment
from facevote_access.policy import Guest, Policy
from facevote_access.protocol import Mode
from facevote_access.terms import EARLIEST, LATEST, Terms

Options = tuple[Terms, ...]  # any one of them admits its holder


@dataclass(frozen=True)
class Excess:
    """What one policy allows and another does not. It is false if there is nothing."""

    people: list[str] = field(default_factory=list)  # ids; they get in at more times, or by face
    keys: dict[str, str] = field(default_factory=dict)  # the holder's id, by digest
    passes: list[str] = field(default_factory=list)  # ids
    modes: list[Mode] = field(default_factory=list)  # pairs that are needed at fewer times
    lacks_lock_down: bool = False
    infrared_with_pin: bool = False
    infrared_face: bool = False
    opening: list[Way] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())


class Difference(NamedTuple):
    gained: Excess
    lost: Excess  # someone whose hours moved is in both


def compare(before: Policy, after: Policy, since: datetime = EARLIEST) -> Difference:
    """Compare what two policies allow from `since` on. A lock-down hides no other difference."""
    return Difference(_excess(after, before, since), _excess(before, after, since))


def _excess(policy: Policy, other: Policy, since: datetime) -> Excess:
    return Excess(
        people=list(_people(policy, other, since)),
        keys={
            digest: holder
            for digest, holder in policy.keys.people.items()
            if other.keys.people.get(digest) != holder
            and admits_more(policy.terms_of(holder), (), since, policy.zone)
        },
        passes=[
            guest.id
            for digest, guest in policy.keys.guests.items()
            if admits_more(_visit(guest), _visit(other.keys.guests.get(digest)), since, policy.zone)
        ],
        modes=[mode for mode in other.modes if _needs_less(policy, other, mode)],
        lacks_lock_down=other.is_locked_down and not policy.is_locked_down,
        infrared_with_pin=policy.infrared_with_pin and not other.infrared_with_pin,
        infrared_face=bool(policy.infrared_face) and not other.infrared_face,
        opening=list(opens_more(policy, other, since)),
    )


def _people(policy: Policy, other: Policy, since: datetime) -> Iterator[str]:
    # Thousands of people share a few tuples of terms, so each pair of those is compared once.
    known: dict[tuple[int, int], bool] = {}
    for person, options in policy.people.items():
        others = other.people.get(person, ())
        pair = id(options), id(others)
        if pair not in known:
            if policy.zone != other.zone:  # the same hours then mean other moments
                others = tuple(x for x in others if x.hours.is_always and not x.holidays)
            known[pair] = admits_more(options, others, since, policy.zone)
        has_face_only_here = person in other.withheld_faces and person not in policy.withheld_faces
        if known[pair] or (has_face_only_here and admits_more(options, (), since, policy.zone)):
            yield person


def _visit(guest: Guest | None) -> Options:
    return (guest.terms,) if guest and not (guest.is_single and guest.is_used) else ()


def _needs_less(policy: Policy, other: Policy, mode: Mode) -> bool:
    if mode not in policy.modes:
        return True
    if policy.zone != other.zone:
        return not policy.modes[mode].is_always
    return bool(other.modes[mode].minutes & ~policy.modes[mode].minutes)


def admits_more(options: Options, others: Options, since: datetime, zone: tzinfo | None) -> bool:
    """Say whether, at some moment from `since` on, `options` admit someone and `others` do not."""
    if options == others:
        return False
    edges = {since, LATEST}
    for terms in options + others:
        edges |= {terms.starts, terms.expires, *_midnights(terms.holidays, zone)}
    # Between two edges the same terms are in force, so one week stands for every week.
    for start, end in pairwise(sorted(edge for edge in edges if edge >= since)):
        extra = _minutes(options, start, zone) & ~_minutes(others, start, zone)
        if extra and extra & minutes_between(start, end, zone):
            return True
    return False


def _minutes(options: Options, moment: datetime, zone: tzinfo | None) -> int:
    """Return the minutes of the week that are open by the terms in force at this moment."""
    minutes = 0
    for terms in options:
        if terms.refusal or not terms.starts <= moment < terms.expires:
            continue
        if moment == EARLIEST or moment.astimezone(zone).date() not in terms.holidays:
            minutes |= terms.hours.minutes
    return minutes


@lru_cache(maxsize=16)  # every group of a site has the same holidays
def _midnights(days: frozenset[date], zone: tzinfo | None) -> frozenset[datetime]:
    """Return the moments at which these days begin and end."""
    return frozenset(
        parse_moment(str(day), zone, is_end) for day in days for is_end in (False, True)
    )
