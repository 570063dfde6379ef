"""Between policies and the messages that carry them."""

from datetime import date, datetime, tzinfo
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo

from facevote_access.hours import parse_hours, week_in_words
from facevote_access.policy import PAIRS, Guest, LearningRules, Policy, keyring, parse_modes
from facevote_access.protocol import GuestPass, Member, OwnRules, OwnTerms, Permit, Revision
from facevote_access.terms import ALWAYS, EARLIEST, LATEST, Terms


def site_policy(revision: Revision) -> Policy:
    """Compile what a console tells a door."""
    holidays = frozenset(revision.holidays)

    @cache  # most people differ only in id, name and keys
    def all_terms(member: Member) -> tuple[Terms, ...]:
        permits = (revision.permits.get(group) for group in member.groups)
        return tuple(terms(member, permit, holidays) for permit in permits if permit)

    members = {member.id: member for member in revision.members}
    guests = {given.digest: _guest(given) for given in revision.passes}
    return Policy(
        ZoneInfo(revision.timezone),
        people={
            id: all_terms(Member("", "", x.groups, x.is_revoked, x.starts, x.ends))
            for id, x in members.items()
        },
        keys=keyring(revision.salt, members, guests),
        withheld_faces=frozenset(x.id for x in revision.members if x.is_face_withheld),
        # A console sends only the modes that a door has said it can enforce.
        modes=parse_modes({mode: revision.modes.get(mode, []) for mode in PAIRS}),
        is_locked_down=revision.is_locked_down,
        infrared_with_pin=revision.infrared_with_pin,
        infrared_face=revision.infrared_face,
        is_way_out=revision.is_way_out,
        learning=LearningRules(
            revision.learns,
            frozenset(revision.not_learnt),
            revision.enrolling,
            revision.keeps_snapshots,
        ),
        opening=revision.opening,
        holidays=holidays,
    )


def _guest(given: GuestPass) -> Guest:
    refusal: Literal["revoked"] | None = "revoked" if given.is_withdrawn else None
    period = Terms(ALWAYS.hours, given.starts, given.ends, refusal)
    return Guest(given.id, given.name, period, given.is_single, given.is_used)


def terms(member: Member, permit: Permit, holidays: frozenset[date]) -> Terms:
    """Return what one group gives a member. The group's dates and the person's both apply."""
    return Terms(
        parse_hours(permit.hours),
        max(member.starts or EARLIEST, permit.starts or EARLIEST),
        min(member.ends or LATEST, permit.ends or LATEST),
        "revoked" if member.is_revoked else None,
        holidays if permit.rests_on_holidays else frozenset(),
    )


def own_rules(own: Policy, timezone: str | None) -> OwnRules:
    """Describe a door's own policy for its console. Only people who differ are listed."""
    (usual,) = own.others
    return OwnRules(
        timezone,
        usual=_described(usual),
        people={id: _described(terms) for id, (terms,) in own.people.items() if terms != usual},
        modes={mode: week_in_words(hours.minutes) for mode, hours in own.modes.items()},
        infrared_with_pin=own.infrared_with_pin,
        infrared_face=own.infrared_face,
    )


def own_policy(rules: OwnRules, site_zone: tzinfo) -> Policy:
    """Compile what a door has told its console. `site_zone` stands in for an unnamed zone."""
    return Policy(
        ZoneInfo(rules.timezone) if rules.timezone else site_zone,
        people={id: (_own_terms(described),) for id, described in rules.people.items()},
        others=(_own_terms(rules.usual),),
        modes=parse_modes({mode: rules.modes.get(mode, []) for mode in PAIRS}),
        infrared_with_pin=rules.infrared_with_pin,
        infrared_face=rules.infrared_face,
    )


def _described(terms: Terms) -> OwnTerms:
    def limit(moment: datetime) -> datetime | None:
        return None if moment in (EARLIEST, LATEST) else moment

    hours = tuple(week_in_words(terms.hours.minutes))
    return OwnTerms(hours, limit(terms.starts), limit(terms.expires), terms.refusal)


def _own_terms(described: OwnTerms) -> Terms:
    refusal: Literal["revoked", "renamed"] | None = None
    if described.refusal:
        refusal = "renamed" if described.refusal == "renamed" else "revoked"
    period = described.starts or EARLIEST, described.ends or LATEST
    return Terms(parse_hours(described.hours), *period, refusal)
