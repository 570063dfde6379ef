"""From a console's revision to rules."""

from datetime import date
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo

from facevote_access.hours import parse_hours
from facevote_access.protocol import GuestPass, Member, Permit, Revision
from facevote_access.rules import (
    EARLIEST,
    LATEST,
    Guest,
    SiteRules,
    Standing,
    Terms,
    demands,
    keyring,
)


def site_rules(revision: Revision, digest: str) -> SiteRules:
    holidays = frozenset(revision.holidays)

    @cache  # most people differ only in id and name
    def all_terms(member: Member) -> tuple[Terms, ...]:
        permits = (revision.permits.get(group) for group in member.groups)
        return tuple(terms(member, permit, holidays) for permit in permits if permit)

    people = {
        x.name: Standing(x.id, all_terms(Member("", "", x.groups, x.is_revoked, x.starts, x.ends)))
        for x in revision.members
    }
    guests = {each.digest: _guest(each) for each in revision.passes}
    zone, keys = ZoneInfo(revision.timezone), keyring(revision.salt, revision.members, guests)
    return SiteRules(
        digest, zone, people, revision.is_locked_down, keys, demands(revision.modes, zone)
    )


def _guest(given: GuestPass) -> Guest:
    refusal: Literal["revoked"] | None = "revoked" if given.is_withdrawn else None
    period = Terms(parse_hours(("always",)), given.starts, given.ends, refusal)
    return Guest(given.id, given.name, period, given.is_single, given.is_used)


def terms(member: Member, permit: Permit, holidays: frozenset[date]) -> Terms:
    """The group's dates and the person's both apply."""
    return Terms(
        parse_hours(permit.hours),
        max(filter(None, (EARLIEST, member.starts, permit.starts))),
        min(filter(None, (LATEST, member.ends, permit.ends))),
        "revoked" if member.is_revoked else None,
        holidays if permit.rests_on_holidays else frozenset(),
    )
