"""What the forms for people and groups save: only what was edited, and no overlap unasked.

`overlap` is the form's answer to `overlaps.settle`.
"""

from collections.abc import Collection, Mapping
from typing import Any

from facevote_access.hours import DAYS
from facevote_console.access import groups, overlaps, weeks
from facevote_console.access.groups import Rule
from facevote_console.errors import Refused
from facevote_console.people import changing, people
from facevote_console.people.changing import PersonChange
from facevote_console.people.people import Person
from facevote_console.site.checks import as_shown, checked_hours, checked_period
from facevote_console.site.core import Actor, Site
from facevote_console.site.edits import edited_choices, edited_fields

Shown = Mapping[str, Any]  # a form's values, by field


def person_as_shown(site: Site, person: Person) -> Shown:
    return {
        "name": person.name,
        "external_id": person.external_id or "",
        "email": person.email or "",
        "groups": person.groups,
        **_period_as_shown(site, person),
    }


def group_as_shown(site: Site, rule: Rule) -> Shown:
    return {
        "name": rule.name,
        "doors": rule.doors,
        "rests": rule.rests_on_holidays,
        **weeks.typed_week(rule.hours),
        **_period_as_shown(site, rule),
    }


def add_person(
    site: Site,
    by: Actor,
    name: str,
    consent: str | None,
    chosen: Collection[int],
    period: Shown,
    overlap: str,
) -> str:
    with site.db.write():
        id = changing.add(site, by, name, consent, chosen, period["starts"], period["ends"])
        overlaps.settle(site, by, id, overlap)
    return id


def edit_person(site: Site, by: Actor, id: str, opened: Shown, typed: Shown, overlap: str) -> None:
    with overlaps.settled(site, by, id, overlap):
        current = person_as_shown(site, people.get(site, id))
        edits, chosen = _edits(opened, typed, current, "groups")
        changing.change(site, by, id, PersonChange(**edits, groups=chosen))


def add_group(site: Site, by: Actor, rule: Rule, owner: str | None, overlap: str) -> int:
    if owner is None:
        return groups.add(site, by, rule)
    with overlaps.settled(site, by, owner, overlap):
        return groups.add(site, by, rule, owner)


def edit_group(site: Site, by: Actor, id: int, opened: Shown, sent: Rule, overlap: str) -> None:
    """Save a group's form. Each day's hours are a field of their own."""
    checked_period(site, sent.starts, sent.ends)
    checked_hours(sent.hours)
    if owner := groups.get(site, id).owner:
        checked_write = overlaps.settled(site, by, owner, overlap)
    else:
        checked_write = overlaps.accepted(site, id, overlap)
    with checked_write:
        old = groups.get(site, id)
        current, typed = group_as_shown(site, old), group_as_shown(site, sent)
        if owner:  # the form has no name
            typed = {**typed, "name": opened.get("name")}
        edits, doors = _edits(opened, typed, current, "doors")
        rule = Rule(
            name=edits.get("name", old.name),
            doors=doors,
            hours=weeks.read_week({**current, **edits}) if edits.keys() & DAYS else old.hours,
            starts=edits.get("starts", old.starts),
            ends=edits.get("ends", old.ends),
            rests_on_holidays=edits.get("rests", old.rests_on_holidays),
        )
        groups.change(site, by, id, rule)


def join(site: Site, by: Actor, group: int, person: str, overlap: str) -> Person:
    """Put someone in a group, and return them as they then are."""
    with overlaps.settled(site, by, person, overlap):
        theirs = people.get(site, person).groups
        changing.change(site, by, person, PersonChange(groups=[*theirs, group]))
    return people.get(site, person)


def leave(site: Site, by: Actor, group: int, person: str) -> Person:
    """Take someone out of a group, and return them as they then are."""
    with site.db.write():
        kept = [id for id in people.get(site, person).groups if id != group]
        changing.change(site, by, person, PersonChange(groups=kept))
        return people.get(site, person)


def _period_as_shown(site: Site, subject: Person | Rule) -> Shown:
    zone = site.zone
    return {"starts": as_shown(subject.starts, zone), "ends": as_shown(subject.ends, zone)}


def _edits(opened: Shown, typed: Shown, current: Shown, boxes: str) -> tuple[Shown, list[Any]]:
    """Return the edited fields, and what the row of checkboxes named `boxes` now comes to."""
    is_whole = opened.keys() == current.keys() and isinstance(opened[boxes], list)
    if not is_whole or not all(isinstance(each, int | str) for each in opened[boxes]):
        raise Refused("This page is too old to send. Open it again.")
    fields = {field: value for field, value in typed.items() if field != boxes}
    chosen = edited_choices(opened[boxes], typed[boxes], current[boxes])
    return edited_fields(opened, fields, current), list(chosen)
