"""Turning the rules of a door.toml into groups, with everyone's access exactly as it was."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import reduce
from operator import or_
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec import UNSET
from msgspec.structs import replace
from sqlalchemy import select

from facevote_access.hours import week_in_words
from facevote_access.policy import PAIRS
from facevote_access.redaction import name_hash
from facevote_access.terms import EARLIEST, LATEST, Terms
from facevote_console.access import groups
from facevote_console.access.groups import Rule
from facevote_console.changes.backup import RULES_IMPORTED
from facevote_console.db.tables.access import GROUPS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.doors import doors
from facevote_console.errors import Conflict
from facevote_console.importers import matching
from facevote_console.people import changing, people
from facevote_console.people.changing import PersonChange
from facevote_console.people.identities import Erased
from facevote_console.people.people import USUAL_GROUP
from facevote_console.site import preferences
from facevote_console.site.checks import namesakes
from facevote_console.site.core import Actor, Site
from facevote_console.site.typed_dates import as_typed
from facevote_device.settings.mistakes import Names, mentions
from facevote_device.settings.policy import named_terms, terms_of, usual_terms
from facevote_device.settings.reading import load_settings
from facevote_device.settings.schema import Rule as OwnRule
from facevote_device.settings.schema import Settings

Options = dict[int, Terms]  # what each of someone's groups gives, by the group's id


def read_rules(
    site: Site, config: Path, members: Collection[str], ever: Iterable[str] = ()
) -> Settings:
    """Read a door.toml. A name that nobody has is a slip, as it is at a door."""
    known = [*members, *site.db.scalars(select(PEOPLE.c.name))]
    former = {*ever, *site.db.scalars(select(ERASED.c.former))}
    return load_settings(config, Names(known, former))


def import_rules(
    site: Site,
    by: Actor,
    door: str,
    settings: Settings,
    members: Collection[str],
    revoked: set[str],
) -> None:
    """Put these rules in the place of a door's groups and modes.

    `members` are the names in that door's model, and `revoked` the hashes of those it refuses.
    """
    with site.db.write():
        _match_preferences(site, by, door, settings)
        access = replace(settings.access, timezone=site.preferences.timezone)
        settings = replace(settings, access=access)
        usual, named = usual_terms(settings), named_terms(settings)
        others = _replace_groups(site, by, door, usual)
        options = _add_named_groups(site, by, door, settings)
        names = _everyone(site, settings, members)
        here = matching.already_here(site, names.values())
        for hashed, name in names.items():
            person = people.get(site, matching.person_named(site, by, name, here.get(name)))
            terms, theirs = named.get(hashed, usual), options.get(hashed, {others: usual})
            joined = list(theirs)
            if not _add_up_to(theirs.values(), terms):
                joined = [groups.add(site, by, _rule("", door, terms, site.zone), person.id)]
            is_revoked = bool(terms.refusal) or hashed in revoked
            kept = [id for id in person.groups if id != others]
            wanted = PersonChange(revoked=True if is_revoked else UNSET, groups=kept + joined)
            changing.change(site, by, person.id, wanted)
        for mode in PAIRS:
            doors.set_mode(site, by, door, mode, list(settings.modes.hours.get(mode) or ()))
        doors.allow_infrared(site, by, door, settings.modes.infrared_with_pin)
        doors.allow_infrared_face(site, by, door, bool(settings.modes.infrared_face))
        site.record(by, RULES_IMPORTED, door=door, retrain=True)


def _match_preferences(site: Site, by: Actor, door: str, settings: Settings) -> None:
    ours, zone = site.preferences, settings.access.timezone
    if zone and zone != ours.timezone and site.db.has(DOORS, DOORS.c.id != door):
        raise Conflict(f"These rules are for {zone}, but the site's doors are in {ours.timezone}.")
    wanted = {"timezone": zone or ours.timezone, "days": max(ours.days, settings.log.days)}
    if settings.log.snapshots:
        wanted |= {"snapshots": True, "snapshot_days": max(ours.snapshot_days, settings.log.days)}
    preferences.change(site, by, **wanted)


def _replace_groups(site: Site, by: Actor, door: str, usual: Terms) -> int:
    """Take the door from its groups, and return a group for whoever has no rule of their own."""
    rule = _rule(f"Others at {site.row(DOORS, door)['name']}", door, usual, site.zone)
    is_again, others = matching.was_imported(site, RULES_IMPORTED, door), None
    for group in [each for each in groups.every(site) if door in each.doors]:
        if (
            group.doors == [door] and group.id == USUAL_GROUP
        ):  # else its hours are another door's too
            groups.change(site, by, group.id, replace(rule, name=group.name))
            others = group.id
        elif group.doors == [door] and is_again:
            groups.remove(site, by, group.id)
        else:
            elsewhere = [id for id in group.doors if id != door]
            groups.change(site, by, group.id, replace(group, doors=elsewhere))
    return others or _add_group(site, by, rule, "imported")


def _add_named_groups(site: Site, by: Actor, door: str, settings: Settings) -> dict[str, Options]:
    """Add the file's groups, and return each member's by the hash of their name."""
    options: defaultdict[str, Options] = defaultdict(dict)
    door_name = site.row(DOORS, door)["name"]
    for title, group in settings.groups.items():
        terms = terms_of(settings, OwnRule(), [group])
        id = _add_group(site, by, _rule(title, door, terms, site.zone), door_name)
        for member in group.members:
            options[name_hash(member)][id] = terms
    return options


def _add_group(site: Site, by: Actor, rule: Rule, suffix: str) -> int:
    if namesakes(site, GROUPS, rule.name):
        rule = replace(rule, name=f"{rule.name} ({suffix})")
    return groups.add(site, by, rule)


def _everyone(site: Site, settings: Settings, members: Collection[str]) -> dict[str, str]:
    """Return each name by its hash, as it is first spelt. Whoever was erased here is left out."""
    names: dict[str, str] = {}
    erased = Erased(site)
    for name in (*members, *(name for _, name in mentions(settings))):
        if not matching.was_erased(site, erased, name):
            names.setdefault(name_hash(name), name)
    return names


def _add_up_to(options: Collection[Terms], terms: Terms) -> bool:
    """Say whether these groups give just `terms`. In door.toml, each one's dates bind a person."""
    same_dates = all((x.starts, x.expires) == (terms.starts, terms.expires) for x in options)
    return same_dates and reduce(or_, (x.hours.minutes for x in options)) == terms.hours.minutes


def _rule(name: str, door: str, terms: Terms, zone: ZoneInfo) -> Rule:
    is_void = terms.starts >= terms.expires
    return Rule(
        name=name,
        doors=[door],
        hours=[] if is_void else week_in_words(terms.hours.minutes),
        starts=None if terms.starts == EARLIEST or is_void else as_typed(terms.starts, zone),
        ends=None if terms.expires == LATEST else as_typed(terms.expires, zone, is_end=True),
    )
