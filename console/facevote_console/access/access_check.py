"""Can someone get in at some time, and why? The door's own `decide` answers."""

import json
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import select

from facevote_access.checker import Reason, check_member, check_pass
from facevote_access.events import Code
from facevote_access.policy import FACTORS, Factor, Policy
from facevote_access.protocol import Revision
from facevote_access.revisions import site_policy
from facevote_access.rules import Rules
from facevote_console.access import groups
from facevote_console.db.tables.access import PASSES
from facevote_console.db.tables.faces import FINDINGS
from facevote_console.doors import doors, own_rules
from facevote_console.doors.doors import Door
from facevote_console.people import people
from facevote_console.site.abilities import Abilities
from facevote_console.site.core import Site
from facevote_console.site.snapshot import SiteSnapshot


class Answer(NamedTuple):
    door: Door
    code: Reason | None  # None is yes
    by_group: list[tuple[groups.Group, Code | None]]  # theirs that have this door
    needed: list[Factor]  # empty if any one will do
    lacking: list[Factor]  # of those, what they do not have; all three if they have nothing
    unread: list[Factor]  # what they have or need, and the door has no reader for
    is_doors_own: bool  # a group lets them in then, and a limit of the door's does not
    is_face_withheld: bool  # a door that is too old for that refuses them altogether, as "revoked"
    is_kept_out: bool  # a face that is kept out seems to be their own


class Objection(NamedTuple):
    door: Door
    code: Code


def ask(site: Site, person: str, when: datetime | None = None) -> list[Answer]:
    """Answer for each door, by today's rules and by what that door last said of itself.

    With no `when`, it answers for now, which a door may know better than the console.
    """
    in_use, snapshot = _doors_in_use(site), site.revisions.current()
    with site.db.read():
        who = people.get(site, person)
        theirs = [groups.get(site, id) for id in who.groups]
        found = site.db.scalars(select(FINDINGS.c.kind).where(FINDINGS.c.person == person))
    has_face, is_kept_out = who.photos > 0 and "not enrolled" not in found, "kept out" in found
    held = {"face": has_face, "card": bool(who.cards), "pin": who.has_pin}
    has_spoof_check = site.preferences.profile != "classic"
    own = own_rules.policies(site)

    def answer(door: Door) -> Answer:
        revision, now = snapshot.about_member(door.id, person), _doors_time(site, door, when)
        rules = _rules(door, own[door.id], revision)
        name = rules.names.get(person, who.name)
        verdict = check_member(rules, name, has_face, now, has_spoof_check, is_kept_out)
        by_group = [
            (group, _group_objection(snapshot, door, group.id, person, now))
            for group in theirs
            if group.id in snapshot.permits(door.id)
        ]
        lacking = [factor for factor in verdict.needed if not held[factor]]
        wanted = verdict.needed or [factor for factor in FACTORS if held[factor]]
        is_let_in_by_a_group = any(code is None for _, code in by_group)
        objection = rules.objection(name, now)
        is_face_withheld = rules.is_face_withheld(name)
        is_wholly_withheld = is_face_withheld and "face-withheld" in door.unenforced
        return Answer(
            door,
            verdict.code,
            by_group,
            verdict.needed,
            lacking=lacking if any(held.values()) else list(FACTORS),
            unread=[factor for factor in wanted if factor not in ("face", *rules.reads)],
            is_doors_own=is_let_in_by_a_group
            and not is_wholly_withheld
            and objection not in (None, "locked-down", "rules-in-doubt"),
            is_face_withheld=is_face_withheld,
            is_kept_out=is_kept_out,
        )

    return [answer(door) for door in in_use]


def pass_objections(site: Site, pass_id: str, when: datetime) -> list[Objection]:
    """Return each of a pass's doors that would refuse it at this time, with the reason."""
    given = site.row(PASSES, pass_id)
    in_use, snapshot = _doors_in_use(site), site.revisions.current()
    own, objections = own_rules.policies(site), []
    for door in in_use:
        if door.id not in json.loads(given["doors"]):
            continue
        rules = _rules(door, own[door.id], snapshot.about_pass(door.id, pass_id))
        if code := check_pass(rules, given["digest"], _doors_time(site, door, when)):
            objections.append(Objection(door, code))
    return objections


def _doors_in_use(site: Site) -> list[Door]:
    return [door for door in doors.every(site) if door.state != "unpaired"]


def _doors_time(site: Site, door: Door, when: datetime | None) -> datetime | None:
    is_known = door.abilities.is_time_known if door.abilities else None
    if is_known is False:
        return None
    if when:
        return when
    if site.clock.is_known():
        return site.clock.now()
    if is_known and door.status:
        return site.clock.now() + timedelta(seconds=door.clock_ahead or 0)
    return None


def _rules(door: Door, own: Policy, revision: Revision) -> Rules:
    """Return the rules as this door would put them together."""
    abilities = door.abilities or Abilities()
    troubles = dict(door.status.standing) if door.status else {}
    return Rules(
        own,
        site_policy(revision),
        names={member.id: member.name for member in revision.members},
        reads=abilities.reads,
        needs_live_face=abilities.has_lock and abilities.checks_pictures,
        needs_turn=bool(abilities.needs_turn),
        doubt=troubles.get("rules-in-doubt"),
    )


def _group_objection(
    snapshot: SiteSnapshot, door: Door, group: int, person: str, now: datetime | None
) -> Code | None:
    """Return why this group alone would not let the person in."""
    member, permits = snapshot.member(person), {group: snapshot.permits(door.id)[group]}
    revision = replace(snapshot.common, permits=permits, members=[member] if member else [])
    return site_policy(revision).objection(person, now)
