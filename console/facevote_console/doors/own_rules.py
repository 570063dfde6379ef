"""What a door refuses by itself, and how that outlives its device.

A device reports the limits of its door.toml and of `facevote revoke`. When another device takes its
place, the door inherits them: they go into its revisions until an owner lifts them.
"""

from collections import defaultdict
from collections.abc import Set
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace
from sqlalchemy import select

from facevote_access.compare import admits_more
from facevote_access.policy import Policy
from facevote_access.protocol import OwnRules, OwnTerms, digest
from facevote_access.revisions import own_policy
from facevote_access.terms import ALWAYS, EARLIEST
from facevote_console.changes.doors import LIMITS_INHERITED, LIMITS_LIFTED, PERSONS_LIMIT_LIFTED
from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import doors
from facevote_console.doors.doors import Door
from facevote_console.doors.limit_words import Listing, in_words, listing
from facevote_console.errors import Conflict
from facevote_console.site.core import Actor, Site
from facevote_console.site.narrowing import UNLIMITED, minutes_of, together
from facevote_console.site.since import refuse_if_changed

SOURCES = {"own_rules": "by its own rules", "inherited_rules": "as its former device did"}
DOORS_WITH_LIMITS = select(*DOORS.c["id", "own_rules", "inherited_rules"]).where(
    DOORS.c.own_rules.is_not(None) | DOORS.c.inherited_rules.is_not(None)
)


class Limit(NamedTuple):
    """One door's limit on one person."""

    door: Door
    words: str  # a whole sentence
    is_inherited: bool  # from a former device, so that an owner can lift it
    is_refusal: bool  # it never lets them in


def stored(data: bytes | None) -> OwnRules:
    return msgspec.msgpack.decode(data, type=OwnRules) if data else OwnRules()


def policy(site: Site, id: str) -> Policy:
    """Return the policy that this door's device last said that it obeys beside the console's."""
    query = select(DOORS.c.own_rules).where(DOORS.c.id == id)
    return own_policy(stored(site.db.scalar(query)), site.zone)


def policies(site: Site) -> defaultdict[str, Policy]:
    """Return `policy` for every door, by id. Doors that say the same share one."""
    zone = site.zone
    compiled = cache(lambda data: own_policy(stored(data), zone))
    reported = {row["id"]: compiled(row["own_rules"]) for row in site.db.rows(DOORS_WITH_LIMITS)}
    return defaultdict(lambda: compiled(None), reported)


def take_report(site: Site, door: Row, data: bytes) -> None:
    """Store what a device says of itself. If that cannot be read, its last report stands."""
    columns: dict[str, object] = {"own_digest": digest(data)}
    if _is_readable(data, site.zone):
        columns["own_rules"] = data
    with site.db.write():
        if site.row(DOORS, door["id"])["bearer"] == door["bearer"]:
            site.db.update(DOORS, door["id"], **columns)


def _is_readable(data: bytes, zone: ZoneInfo) -> bool:
    try:
        compiled = own_policy(msgspec.msgpack.decode(data, type=OwnRules), zone)
        for terms in (compiled.others, *compiled.people.values()):
            admits_more((ALWAYS,), terms, EARLIEST, zone)  # it fails on a time with no zone
    except (ValueError, TypeError, LookupError, OSError, OverflowError, msgspec.DecodeError):
        return False
    return True


def inherit(site: Site, by: Actor, door: Row) -> None:
    """Keep the limits of a device that is being replaced, inside the pairing's transaction."""
    timezone, before = site.preferences.timezone, stored(door["inherited_rules"])
    after = together(before, stored(door["own_rules"]), timezone)
    site.db.update(DOORS, door["id"], own_rules=None, own_digest=None)
    if after != together(before, OwnRules(), timezone):
        _keep(site, door["id"], after)
        site.record(
            by, LIMITS_INHERITED, door=door["id"], before=_fields(before), after=_fields(after)
        )


def lift(
    site: Site, by: Actor, id: str, shown: str, person: str | None = None, since: str | None = None
) -> None:
    """Lift the inherited limit on one person, or else all.

    `shown` is the listing's digest, and `since` is the token of the page that showed it.
    """
    with site.db.write():
        data = site.row(DOORS, id)["inherited_rules"]
        if data is None:
            return
        if digest(data) != shown:
            raise Conflict("These limits have changed. Nothing was lifted: look at them again.")
        if since is not None:
            sentence = "This door has inherited limits again since this page was opened."
            is_inheriting = CHANGES.c.kind == LIMITS_INHERITED.name
            refuse_if_changed(site, since, sentence, CHANGES.c.door == id, is_inheriting)
        rules = stored(data)
        if person is None:
            _keep(site, id, OwnRules())
            site.record(by, LIMITS_LIFTED, door=id, before=_fields(rules))
        elif terms := rules.people.get(person):
            lifted = replace(rules, people=rules.people | {person: UNLIMITED})
            _keep(site, id, together(lifted, OwnRules(), site.preferences.timezone))
            before = {"terms": msgspec.to_builtins(terms)}
            site.record(by, PERSONS_LIMIT_LIFTED, person=person, door=id, before=before)


def _keep(site: Site, id: str, rules: OwnRules) -> None:
    is_empty = replace(rules, timezone=None) == OwnRules()
    site.db.update(DOORS, id, inherited_rules=None if is_empty else msgspec.msgpack.encode(rules))


def _fields(rules: OwnRules) -> dict[str, object]:
    return msgspec.to_builtins(rules)


def limits_on(site: Site, person_id: str) -> list[Limit]:
    """Return each limit that one of this person's doors puts on them by itself."""
    every, snapshot, zone = doors.every(site), site.revisions.current(), site.zone
    member = snapshot.member(person_id)
    rows = {row["id"]: row for row in site.db.rows(select(DOORS))}
    limits = []
    for door in every:
        if member is None or not snapshot.permits(door.id).keys() & set(member.groups):
            continue
        for column, source in SOURCES.items():
            rules = stored(rows[door.id][column])
            terms = rules.people.get(person_id, rules.usual)
            words = in_words(terms, rules, zone)
            if words is None:
                continue
            is_refusal = _never_admits(terms)
            effect = "refuses them" if is_refusal else f"lets them in {words}"
            sentence = f"{door.name} {effect}, {source}."
            limits.append(Limit(door, sentence, column == "inherited_rules", is_refusal))
    return limits


def refused_among(site: Site, ids: Set[str]) -> dict[str, set[str]]:
    """Return, for each door that by itself never lets some of these people in, who they are."""
    refused: defaultdict[str, set[str]] = defaultdict(set)
    for row in site.db.rows(DOORS_WITH_LIMITS):
        for column in SOURCES:
            rules = stored(row[column])
            named = {id for id in rules.people.keys() & ids if _never_admits(rules.people[id])}
            others = ids - rules.people.keys() if _never_admits(rules.usual) else set()
            refused[row["id"]].update(named, others)
    return {door: people for door, people in refused.items() if people}


def _never_admits(terms: OwnTerms) -> bool:
    return bool(terms.refusal) or not minutes_of(terms.hours)


def listings(site: Site, id: str) -> tuple[Listing | None, Listing | None]:
    """Return the limits of a door's device, and those that it inherited. None if there are none."""
    door = site.row(DOORS, id)
    return listing(site, door["own_rules"]), listing(site, door["inherited_rules"])
