"""Doing one thing to many people.

Whatever can be refused is refused before anyone is changed. The changes are then made in short
writes, so that someone else's revocation never waits for them all. Each can safely be sent again.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqlalchemy import select

from facevote.summary import first_of
from facevote_access.moments import parse_moment
from facevote_console.access import editing, groups, overlaps
from facevote_console.changes.people import PERSON_DATES_CHANGED
from facevote_console.db.database import Row
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Refused
from facevote_console.people import changing, people
from facevote_console.people.changing import PersonChange
from facevote_console.people.people import Person
from facevote_console.site.checks import checked_period, is_wider
from facevote_console.site.core import Actor, Site
from facevote_console.site.since import refuse_if_changed
from facevote_models.schema import MAX_PEOPLE

IN_ONE_WRITE = 50  # people


class Invitation(NamedTuple):
    name: str
    email: str | None
    secret: str


def chosen(site: Site, ids: Sequence[str]) -> list[Person]:
    """Return those of them who are still here, by name."""
    if len(ids) > MAX_PEOPLE:
        raise Refused(f"Select at most {MAX_PEOPLE:,} people.")
    found = people.with_ids(site, ids)
    if not found:
        raise Refused("Nobody is selected. Tick some people first.")
    return found


def revoke(site: Site, by: Actor, ids: Sequence[str]) -> int:
    def revoke_one(row: Row) -> bool:
        changing.change(site, by, row["id"], PersonChange(revoked=True))
        return True

    return _for_each(site, chosen(site, ids), revoke_one)


def join(site: Site, by: Actor, ids: Sequence[str], group: int, overlap: str) -> int:
    """Put them in a group, and return how many were not in it yet."""
    if groups.get(site, group).owner:
        raise Refused("Those are one person's own hours.", "group")
    newcomers = [person for person in chosen(site, ids) if group not in person.groups]
    overlaps.ask_before_joining(site, group, {tuple(each.groups) for each in newcomers}, overlap)

    def join_one(row: Row) -> bool:
        editing.join(site, by, group, row["id"], overlap)
        return True

    return _for_each(site, newcomers, join_one)


def set_end(site: Site, by: Actor, ids: Sequence[str], ends: str | None, since: str | None) -> int:
    """Give them an end, and return how many it changed.

    Those whose access ends sooner keep their end, unless `since` has the token of a page on which
    the manager chose to extend it.
    """
    ends = checked_period(site, None, ends)["ends"]
    if ends is None:
        raise Refused("Give the last day.", "ends")
    zone, them = site.zone, chosen(site, ids)
    end = parse_moment(ends, zone, is_end=True)
    if late := [x.name for x in them if x.starts and parse_moment(x.starts, zone) >= end]:
        raise Refused(f"That is before the start of {first_of(late, 5)}.", "ends")
    seen = {person.id: person.ends for person in them}
    if since is not None:
        sentence = "Someone's dates have changed since this page was opened."
        is_theirs = CHANGES.c.person.in_(list(seen))
        refuse_if_changed(
            site, since, sentence, is_theirs, CHANGES.c.kind == PERSON_DATES_CHANGED.name
        )

    def end_one(row: Row) -> bool:
        may_extend = since is not None and row["ends"] == seen[row["id"]]
        ends_later = is_wider(zone, row["ends"], ends, is_end=True)
        if row["ends"] == ends or not (ends_later or may_extend):
            return False
        changing.change(site, by, row["id"], PersonChange(ends=ends))
        return True

    return _for_each(site, them, end_one)


def invite(site: Site, by: Actor, ids: Sequence[str]) -> list[Invitation]:
    """Make a link for each, but for those who have left, or have said no to their face's use."""
    invitations = []

    def invite_one(row: Row) -> bool:
        if row["revoked"] or row["declined"]:
            return False
        secret = changing.invite(site, by, row["id"])
        invitations.append(Invitation(row["name"], row["email"], secret))
        return True

    current = [person for person in chosen(site, ids) if not person.has_ended]
    if not _for_each(site, current, invite_one):
        raise Refused(
            "Each of them is revoked, is past their end, or has said no. No link was made."
        )
    return invitations


def _for_each(site: Site, them: Sequence[Person], act: Callable[[Row], bool]) -> int:
    """Call `act` with each one's row as it then is. Return how often it did something."""
    count = 0
    for start in range(0, len(them), IN_ONE_WRITE):
        ids = [person.id for person in them[start : start + IN_ONE_WRITE]]
        with site.db.write():
            rows = site.db.rows(select(PEOPLE).where(PEOPLE.c.id.in_(ids)).order_by(PEOPLE.c.key))
            count += sum(act(row) for row in rows)
    return count
