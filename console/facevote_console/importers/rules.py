"""Turning the rules of a door.toml into groups, with everyone's access exactly as it was."""

import json
from collections.abc import Collection, Iterable
from datetime import datetime, time, timedelta
from functools import reduce
from operator import or_
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from facevote_access.hours import week_in_words
from facevote_access.redaction import name_hash
from facevote_access.terms import EARLIEST, LATEST, Terms
from facevote_console.access import groups
from facevote_console.access.groups import Rule
from facevote_console.doors import doors
from facevote_console.errors import Conflict
from facevote_console.importers import importing
from facevote_console.people import people
from facevote_console.people.people import USUAL_GROUP, PersonChange
from facevote_console.site import preferences
from facevote_console.site.core import Actor, Site
from facevote_device.settings.mistakes import Names, mentions
from facevote_device.settings.policy import named_terms, terms_of, usual_terms
from facevote_device.settings.reading import load_settings
from facevote_device.settings.schema import Rule as OwnRule
from facevote_device.settings.schema import Settings
from facevote_models.names import name_key

IMPORTED = "imported the rules of a door.toml"


def bring_rules(
    site: Site,
    by: Actor,
    door: str,
    settings: Settings,
    members: Collection[str],
    revoked: set[str],
) -> None:
    """`members` are the names in that door's model, and `revoked` the hashes that it refuses."""
    with site.db.write():
        _match_preferences(site, by, door, settings)
        settings = replace(
            settings, access=replace(settings.access, timezone=site.preferences.timezone)
        )
        name, usual, named = (
            site.row("doors", door)["name"],
            usual_terms(settings),
            named_terms(settings),
        )
        has_usual_alone = groups.get(site, USUAL_GROUP).doors == [door]
        _clear(site, door)
        others = _rule(f"Others at {name}", door, usual, site.zone)
        if has_usual_alone:  # or its hours are not this file's to set
            everyone, title = USUAL_GROUP, groups.get(site, USUAL_GROUP).name
            groups.change(site, by, everyone, replace(others, name=title))
        else:
            everyone = _new_group(site, by, others, "imported")
        theirs: dict[str, list[tuple[int, Terms]]] = {}
        for title, group in settings.groups.items():
            terms = terms_of(settings, OwnRule(), [group])
            id = _new_group(site, by, _rule(title, door, terms, site.zone), name)
            for member in group.members:
                theirs.setdefault(name_hash(member), []).append((id, terms))
        names = [*members, *(name for _, name in mentions(settings))]
        names = [name for name in names if not importing.was_erased(site, name)]
        for hashed, member in {name_hash(each): each for each in reversed(names)}.items():
            terms = named.get(hashed, usual)
            person = people.get(site, importing.person(site, by, member, []))
            options = theirs.get(hashed, [(everyone, usual)])
            if _add_up_to([each for _, each in options], terms):
                joined = [id for id, _ in options]
            else:
                joined = [groups.add(site, by, _rule("", door, terms, site.zone), person.id)]
            is_revoked = person.revoked or bool(terms.refusal) or hashed in revoked
            kept = [id for id in person.groups if id != everyone]
            people.change(
                site, by, person.id, PersonChange(revoked=is_revoked, groups=kept + joined)
            )
        modes = json.dumps({mode: hours for mode, hours in settings.modes.hours.items() if hours})
        site.db.update(
            "doors", door, modes=modes, infrared_with_pin=settings.modes.infrared_with_pin
        )
        doors.allow_infrared_face(site, by, door, bool(settings.modes.infrared_face))
        site.record_sentence(by, IMPORTED, door=door, retrain=True)


def _match_preferences(site: Site, by: Actor, door: str, settings: Settings) -> None:
    ours, zone = site.preferences, settings.access.timezone
    if zone and zone != ours.timezone and site.db.one("SELECT 1 FROM doors WHERE id != ?", door):
        raise Conflict(f"These rules are for {zone}, but the site's doors are in {ours.timezone}.")
    wanted = {"timezone": zone or ours.timezone, "days": max(ours.days, settings.log.days)}
    if settings.log.snapshots:
        wanted |= {"snapshots": True, "snapshot_days": max(ours.snapshot_days, settings.log.days)}
    preferences.change(site, by, **wanted)


def _clear(site: Site, door: str) -> None:
    """The groups of an earlier import go, unless they have gained another door."""
    if site.db.one("SELECT 1 FROM changes WHERE door = ? AND old_sentence = ?", door, IMPORTED):
        only_here = "SELECT grp FROM admissions GROUP BY grp HAVING group_concat(door) = ?"
        site.db.run(f"DELETE FROM groups WHERE id != {USUAL_GROUP} AND id IN ({only_here})", door)
    site.db.run("DELETE FROM admissions WHERE door = ?", door)


def _new_group(site: Site, by: Actor, rule: Rule, suffix: str) -> int:
    is_taken = site.db.one("SELECT 1 FROM groups WHERE key = ?", name_key(rule.name))
    return groups.add(site, by, replace(rule, name=rule.name + f" ({suffix})" * bool(is_taken)))


def _add_up_to(options: list[Terms], terms: Terms) -> bool:
    """In door.toml every group's dates bind a person. Here each group stands by itself."""
    same_dates = all((x.starts, x.expires) == (terms.starts, terms.expires) for x in options)
    return same_dates and reduce(or_, (x.hours.minutes for x in options)) == terms.hours.minutes


def _rule(name: str, door: str, terms: Terms, zone: ZoneInfo) -> Rule:
    is_void = terms.starts >= terms.expires
    return Rule(
        name=name,
        doors=[door],
        hours=[] if is_void else week_in_words(terms.hours.minutes),
        starts=None if terms.starts == EARLIEST or is_void else _typed(terms.starts, zone, False),
        ends=None if terms.expires == LATEST else _typed(terms.expires, zone, True),
    )


def _typed(moment: datetime, zone: ZoneInfo, is_end: bool) -> str:
    local = moment.astimezone(zone)
    if local.time() == time():
        return str(local.date() - timedelta(days=is_end))
    return local.isoformat() if local.fold or local.second else f"{local:%Y-%m-%d %H:%M}"


def read_rules(
    site: Site, config: Path, members: Collection[str], ever: Iterable[str] = ()
) -> Settings:
    """A name that nobody has is a slip, as it is at a door."""
    known = [*members, *site.db.column("SELECT name FROM people")]
    return load_settings(
        config, Names(known, {*ever, *site.db.column("SELECT former FROM erased")})
    )
