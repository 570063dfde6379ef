"""Where a door cannot enforce a rule, it is not given the access that the rule would limit."""

from collections.abc import Collection

from msgspec.structs import replace

from facevote_access.hours import ALL_WEEK, week_in_words
from facevote_access.protocol import Member, OwnRules, OwnTerms, Permit, Revision
from facevote_console.site.narrowing import minutes_of, narrowed


def within_abilities(revision: Revision, enforces: Collection[str]) -> tuple[Revision, list[str]]:
    """Return what this door may be given, and the rules in it that the door cannot enforce."""
    lacking = []
    for mode, hours in revision.modes.items():
        if mode not in enforces:
            lacking.append(mode)
            other_hours = week_in_words(ALL_WEEK & ~minutes_of(tuple(hours)))
            revision = narrowed(revision, OwnRules(usual=OwnTerms(tuple(other_hours))))
    revision = replace(revision, modes={x: y for x, y in revision.modes.items() if x in enforces})
    for rule, without in WITHOUT.items():
        if rule not in enforces and (less := without(revision)) != revision:
            lacking.append(rule)
            revision = less
    return revision, lacking


def _without_hours(revision: Revision) -> Revision:
    def is_unlimited(given: Permit) -> bool:
        return minutes_of(given.hours) == ALL_WEEK and not (given.starts or given.ends)

    def without_dates(member: Member) -> Member:
        return replace(member, groups=()) if member.starts or member.ends else member

    return replace(
        revision,
        permits={id: given for id, given in revision.permits.items() if is_unlimited(given)},
        members=[without_dates(member) for member in revision.members],
        passes=[],
    )


def _without_holidays(revision: Revision) -> Revision:
    if not revision.holidays:
        return revision
    permits = {id: given for id, given in revision.permits.items() if not given.rests_on_holidays}
    return replace(revision, permits=permits)


def _without_lock_down(revision: Revision) -> Revision:
    return replace(revision, permits={}, passes=[]) if revision.is_locked_down else revision


def _without_passes(revision: Revision) -> Revision:
    return replace(revision, passes=[])


def _without_withheld_faces(revision: Revision) -> Revision:
    members = [replace(x, is_revoked=True) if x.is_face_withheld else x for x in revision.members]
    return replace(revision, members=members)


WITHOUT = {
    "hours": _without_hours,
    "holidays": _without_holidays,
    "lock-down": _without_lock_down,
    "passes": _without_passes,
    "face-withheld": _without_withheld_faces,
}
