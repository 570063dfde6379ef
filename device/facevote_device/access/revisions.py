"""From a console's revision to rules."""

from datetime import date
from functools import cache
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from facevote_device.access.hours import parse_hours
from facevote_device.access.rules import EARLIEST, LATEST, SiteRules, Standing, Terms
from facevote_device.protocol import Member, Permit, Revision


def site_rules(revision: Revision, digest: str) -> SiteRules:
    holidays = frozenset(revision.holidays)

    @cache  # most people differ only in id and name
    def all_terms(member: Member) -> tuple[Terms, ...]:
        permits = (revision.permits.get(group) for group in member.groups)
        return tuple(terms(member, permit, holidays) for permit in permits if permit)

    people = {
        each.name: Standing(each.id, all_terms(replace(each, id="", name="")))
        for each in revision.members
    }
    return SiteRules(digest, ZoneInfo(revision.timezone), people, revision.is_locked_down)


def terms(member: Member, permit: Permit, holidays: frozenset[date]) -> Terms:
    """The group's dates and the person's both apply."""
    return Terms(
        parse_hours(permit.hours),
        max(filter(None, (EARLIEST, member.starts, permit.starts))),
        min(filter(None, (LATEST, member.ends, permit.ends))),
        "revoked" if member.is_revoked else None,
        holidays if permit.rests_on_holidays else frozenset(),
    )
