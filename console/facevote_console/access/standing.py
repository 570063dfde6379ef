"""What a page may say of a person or a pass: no more than the doors have confirmed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from facevote_access.compare import admits_more
from facevote_access.terms import EARLIEST, LATEST
from facevote_console.access import access_check, overlaps
from facevote_console.access.access_check import Objection
from facevote_console.access.groups import Group
from facevote_console.access.passes import Pass
from facevote_console.doors import confirmed, doors, own_rules
from facevote_console.doors.doors import Door
from facevote_console.doors.own_rules import Limit
from facevote_console.people.people import Person
from facevote_console.site.core import Site
from facevote_console.site.revision_parts import parse_period


class Standing(NamedTuple):
    has_doors: bool  # one of their groups has a door
    open_to_them: list[Door]  # at some time to come, by the site's rules and by the door's own
    unable: list[Door]  # these would be open to them, but can read nothing that they have
    lagging: list[Door]  # these may still allow them more than the site does
    limits: list[Limit]  # that doors put on them by themselves
    never_paired: list[Door]  # these know nothing of the site's rules
    has_paired_doors: bool  # the site has any other


class PassStanding(NamedTuple):
    given: Pass
    objections: list[Objection]  # to a pass that is valid, just now
    lagging: list[Door]  # these may still take a pass that is withdrawn or used
    unaware: list[Door]  # these have not yet received a pass that is to work


def of(site: Site, person: Person, theirs: Sequence[Group]) -> Standing:
    """Return how things stand for a person, whose groups are `theirs`."""
    every_door, limits = doors.every(site), own_rules.limits_on(site, person.id)
    ids = {door for group in _yet_to_admit(site, person, theirs) for door in group.doors}
    ids -= {limit.door.id for limit in limits if limit.is_refusal}
    allowed = [door for door in every_door if door.id in ids]
    return Standing(
        has_doors=any(group.doors for group in theirs),
        open_to_them=[door for door in allowed if not _cannot_read(door, person)],
        unable=[door for door in allowed if _cannot_read(door, person)],
        lagging=confirmed.still_admitting(site, person.id) if _any_lags(every_door) else [],
        limits=limits,
        never_paired=[door for door in every_door if door.state == "waiting"],
        has_paired_doors=any(door.state != "waiting" for door in every_door),
    )


def _cannot_read(door: Door, person: Person) -> bool:
    """Say whether they have only keys, and the door has reported no reader for any of those."""
    if person.photos or door.abilities is None:
        return False
    held = {kind for kind, has in (("pin", person.has_pin), ("card", person.cards)) if has}
    return bool(held) and held.isdisjoint(door.abilities.reads)


def refused_by_doors(
    site: Site, listed: Sequence[Person], every_group: Sequence[Group]
) -> dict[str, Literal["all", "some"]]:
    """Return those of a list whom all of their doors, or some, refuse by themselves."""
    refusing: defaultdict[str, set[str]] = defaultdict(set)  # doors, by person
    for door, ids in own_rules.refused_among(site, {person.id for person in listed}).items():
        for id in ids:
            refusing[id].add(door)
    doors_of = {group.id: group.doors for group in every_group}
    found: dict[str, Literal["all", "some"]] = {}
    for person in listed:
        if person.id in refusing:
            theirs = {door for group in person.groups for door in doors_of.get(group, ())}
            if theirs & refusing[person.id]:
                found[person.id] = "all" if theirs <= refusing[person.id] else "some"
    return found


def _yet_to_admit(site: Site, person: Person, theirs: Sequence[Group]) -> list[Group]:
    """Return the groups that admit this person at some time to come."""
    zone, terms = site.zone, overlaps.terms_by_group(site, theirs)
    starts, ends = parse_period(person.starts, person.ends, zone)
    found = []
    for group in theirs:
        own = replace(terms[group.id], expires=min(ends or LATEST, terms[group.id].expires))
        if admits_more((own,), (), max(starts or EARLIEST, site.clock.now()), zone):
            found.append(group)
    return found


def of_passes(site: Site, passes: Sequence[Pass], every_door: Sequence[Door]) -> list[PassStanding]:
    now, is_any_behind = site.clock.now(), _any_lags(every_door)
    # What a door has against one valid pass it has against all, so it is asked only once.
    objections: dict[tuple[str, ...], list[Objection]] = {}
    found = []
    for given in passes:
        standing, ids = PassStanding(given, [], [], []), tuple(given.doors)
        if given.state == "valid":
            if ids not in objections:
                objections[ids] = access_check.pass_objections(site, given.id, now)
            standing.objections.extend(objections[ids])
        if given.state in ("valid", "not started"):
            its_doors = (door for door in every_door if door.id in ids)
            standing.unaware.extend(door for door in its_doors if _lacks(site, door, given))
        elif is_any_behind and given.ends > now:
            accepting = confirmed.still_accepting(site, given.id)
            standing.lagging.extend(door for door in accepting if door.id in ids)
        found.append(standing)
    return found


def _any_lags(every_door: Sequence[Door]) -> bool:
    return any(not door.has_rules and door.state != "waiting" for door in every_door)


def _lacks(site: Site, door: Door, given: Pass) -> bool:
    if door.has_rules or door.state == "unpaired":
        return False
    lag = confirmed.lag(site, door)
    return lag is None or not lag.is_known or given.id in lag.too_little.passes
