"""How someone comes in without their face, and where they cannot."""

from collections.abc import Collection
from typing import NamedTuple

from facevote_access.policy import PAIRS
from facevote_console.access import groups, weeks
from facevote_console.db.tables.doors import DOORS
from facevote_console.doors import doors, own_rules
from facevote_console.doors.doors import Door
from facevote_console.people.people import Person
from facevote_console.site.core import Site

KEY_NAMES = {"pin": "a PIN", "card": "a card"}


class Ways(NamedTuple):
    door: Door
    keys: list[str]  # the kinds that it has said that it reads
    face_hours: str  # in which it needs a face as well as a key; empty if there are none
    both_keys_hours: str  # in which it needs a card and a PIN


def at_doors(site: Site) -> list[Ways]:
    """Return how each paired door can be opened without a face."""
    return [_ways(site, door) for door in doors.every(site) if door.state == "paired"]


def warnings(site: Site, person: Person) -> list[str]:
    """Return a sentence for each of this person's doors that would shut them out with no face."""
    held = [kind for kind, has in (("pin", person.has_pin), ("card", person.cards)) if has]
    theirs = {door for group in groups.of(site, person.id) for door in group.doors}
    found = []
    if theirs and not held:
        found.append("They have no PIN and no card, so without their face no door lets them in.")
    for ways in at_doors(site):
        if ways.door.id in theirs and (sentence := _warning(ways, held)):
            found.append(sentence)
    return found


def _warning(ways: Ways, held: Collection[str]) -> str | None:
    name, usable = ways.door.name, [kind for kind in held if kind in ways.keys]
    if held and not usable and ways.door.abilities:
        return f"{name} reads no key that they have, so without their face it shuts them out."
    if ways.face_hours:
        return (
            f"{name} needs a face as well as a key at these times, so without their face it "
            f"shuts them out then: {ways.face_hours}."
        )
    return None


def _ways(site: Site, door: Door) -> Ways:
    row = site.row(DOORS, door.id)
    limits = [own_rules.stored(row[column]).modes for column in ("own_rules", "inherited_rules")]
    with_face, without = [], []
    for mode, factors in PAIRS.items():
        hours = [*door.modes.get(mode, []), *(x for modes in limits for x in modes.get(mode, []))]
        if "face" in factors:
            with_face += hours
        else:
            without += hours
    keys = [kind for kind in KEY_NAMES if door.abilities and kind in door.abilities.reads]
    return Ways(door, keys, _in_words(with_face), _in_words(without))


def _in_words(hours: list[str]) -> str:
    return weeks.in_words(hours) if hours else ""
