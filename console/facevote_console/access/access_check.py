"""Can someone get in at some time, and why? The door's own `decide` answers."""

from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from facevote_access.events import Code
from facevote_access.policy import FACTORS, Factor, Policy, parse_modes
from facevote_access.revisions import site_policy
from facevote_console.access import groups
from facevote_console.doors import doors
from facevote_console.people import people
from facevote_console.site.core import Site
from facevote_console.site.snapshot import PEOPLE, common, member, permit


class Answer(NamedTuple):
    door: doors.Door
    code: Code | None  # None is yes
    by_group: list[tuple[groups.Group, Code | None]]  # theirs that have this door
    needed: list[Factor]  # empty if any one will do
    lacking: list[Factor]  # of those; or all three, if they have nothing to show


def ask(site: Site, person: str, when: datetime) -> list[Answer]:
    every_door, zone = [x for x in doors.every(site) if x.state != "unpaired"], site.zone
    with site.db.read():
        who, base = people.get(site, person), common(site.db)
        theirs = [groups.get(site, id) for id in who.groups]
        permits = {id: permit(site.row("groups", id), zone) for id in who.groups}
        base.members = [
            member(site.db.all(f"{PEOPLE} WHERE id = ?", person)[0], tuple(who.groups), zone)
        ]
        left_out = "SELECT 1 FROM findings WHERE kind = 'not enrolled' AND person = ?"
        has_face = who.photos > 0 and not site.db.one(left_out, person)
    held = {"face": has_face, "card": bool(who.cards), "pin": who.has_pin}

    def verdict(among: list[groups.Group], is_locked_down: bool = False) -> Code | None:
        own = {group.id: permits[group.id] for group in among}
        policy = site_policy(replace(base, permits=own, is_locked_down=is_locked_down))
        return policy.objection(who.id, when)

    def answer(door: doors.Door) -> Answer:
        here = [group for group in theirs if door.id in group.doors]
        due = Policy(zone, modes=parse_modes(door.modes)).needed(when)
        needed = [each for each in FACTORS if each in due]
        lacking = [each for each in needed if not held[each]] if any(held.values()) else [*FACTORS]
        by_group = [(group, verdict([group])) for group in here]
        return Answer(door, verdict(here, door.locked_down), by_group, needed, lacking)

    return [*map(answer, every_door)]
