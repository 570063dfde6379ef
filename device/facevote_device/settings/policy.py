"""Compiling the rules of a `door.toml`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import msgspec

from facevote_access.hours import parse_hours
from facevote_access.moments import parse_moment
from facevote_access.policy import Keyring, Policy, parse_modes
from facevote_access.protocol import digest
from facevote_access.redaction import name_hash
from facevote_access.terms import EARLIEST, LATEST, Terms
from facevote_device.settings.mistakes import mentions
from facevote_device.settings.schema import Rule, Settings


def door_policy(settings: Settings, people: Mapping[str, Terms], keys: Keyring) -> Policy:
    """Return the door's own policy. `people` has the terms of each member, by id."""
    shared: dict[int, tuple[Terms, ...]] = {}  # `compare` is quick where people share a tuple
    return Policy(
        settings.access.zone,
        people={person: shared.setdefault(id(x), (x,)) for person, x in people.items()},
        others=(usual_terms(settings),),
        keys=keys,
        modes=parse_modes(settings.modes.hours),
        infrared_with_pin=settings.modes.infrared_with_pin,
        infrared_face=settings.modes.infrared_face,
    )


def usual_terms(settings: Settings) -> Terms:
    """Return the terms of anyone whom the settings do not name."""
    return terms_of(settings, Rule(), [])


def named_terms(settings: Settings) -> dict[str, Terms]:
    """Return the terms of each name in the settings, by its hash."""
    own = {name_hash(name): rule for name, rule in settings.people.items()}
    groups: dict[str, list[Rule]] = defaultdict(list)
    for group in settings.groups.values():
        for name in group.members:
            groups[name_hash(name)].append(group)
    named = {
        hashed: terms_of(settings, own.get(hashed, Rule()), groups[hashed])
        for hashed in {name_hash(name) for _, name in mentions(settings)}
    }
    for hashed in map(name_hash, [*settings.access.revoked, *settings.access.absent]):
        named[hashed] = replace(named[hashed], refusal="revoked")
    return named


def named_digests(settings: Settings) -> dict[str, str]:
    """Return, by the hash of each name, a digest that changes when its rules are edited."""
    said: dict[str, list[object]] = defaultdict(list)
    for name, rule in settings.people.items():
        said[name_hash(name)].append(rule)
    for group in settings.groups.values():
        for name in group.members:
            said[name_hash(name)].append([group.hours, group.starts, group.expires])
    for name in [*settings.access.revoked, *settings.access.absent]:
        said[name_hash(name)].append("revoked")
    return {hashed: digest(msgspec.json.encode(rules)) for hashed, rules in said.items()}


def terms_of(settings: Settings, own: Rule, groups: list[Rule]) -> Terms:
    """Own hours replace the groups', and theirs the door's. Every start and expiry applies."""
    of_groups = [group.hours for group in groups if group.hours is not None]
    lists = [own.hours] if own.hours is not None else of_groups or [settings.access.hours]
    zone, rules = settings.access.zone, [own, *groups]
    starts = [parse_moment(each.starts, zone) for each in rules if each.starts]
    ends = [parse_moment(each.expires, zone, is_end=True) for each in rules if each.expires]
    return Terms(parse_hours(*map(tuple, lists)), max([EARLIEST, *starts]), min([LATEST, *ends]))
