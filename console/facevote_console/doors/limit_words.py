"""A door's own limits, in words."""

from collections.abc import Iterator
from typing import NamedTuple
from zoneinfo import ZoneInfo

import msgspec
from sqlalchemy import select

from facevote_access.hours import ALL_WEEK, parse_hours
from facevote_access.protocol import OwnRules, OwnTerms, digest
from facevote_console.db.tables.people import PEOPLE
from facevote_console.history.labels import MODES
from facevote_console.site.core import Site
from facevote_console.site.narrowing import UNLIMITED, minutes_of
from facevote_console.site.typed_dates import moment_in_words


class Listed(NamedTuple):
    person_id: str
    name: str
    words: str
    is_limited: bool  # if not, they are an exception to the limit on everyone else


class Listing(NamedTuple):
    """One set of limits, as a door's page shows it."""

    people: list[Listed]
    general: list[str]
    forbids_infrared_face: bool
    digest: str


def listing(site: Site, data: bytes | None) -> Listing | None:
    """Describe stored OwnRules. Return None if they limit nothing."""
    if data is None:
        return None
    rules, zone = msgspec.msgpack.decode(data, type=OwnRules), site.zone
    named = select(PEOPLE.c.id, PEOPLE.c.name).where(PEOPLE.c.id.in_(rules.people))
    people = []
    for row in site.db.rows(named.order_by(PEOPLE.c.key)):
        words = in_words(rules.people[row["id"]], rules, zone)
        if words or rules.usual != UNLIMITED:
            people.append(Listed(row["id"], row["name"], words or "at any time", bool(words)))
    general = list(_general(rules, zone))
    if not (people or general):
        return None
    return Listing(people, general, rules.infrared_face is False, digest(data))


def summary(site: Site, rules: OwnRules) -> str:
    """Say in one line whom these rules limit, and how."""
    found = listing(site, msgspec.msgpack.encode(rules))
    if found is None:
        return "none"
    return "; ".join([*(f"{each.name}: {each.words}" for each in found.people), *found.general])


def _general(rules: OwnRules, zone: ZoneInfo) -> Iterator[str]:
    if words := in_words(rules.usual, rules, zone):
        yield f"{'Everyone else' if rules.people else 'Everyone'}, and guests: {words}"
    for mode, title in MODES.items():
        if hours := rules.modes.get(mode):
            yield f"{title} are both needed: {parse_hours(tuple(hours))}"
    if not rules.infrared_with_pin:
        yield "A face and a PIN do not count under infrared"
    if rules.infrared_face is False:
        yield "A face alone does not count under infrared"


def in_words(terms: OwnTerms, rules: OwnRules, zone: ZoneInfo) -> str | None:
    """Say when these terms let someone in. Return None if they always do."""
    if terms.refusal:
        return f"never ({'renamed' if terms.refusal == 'renamed' else 'revoked'} at the door)"
    if not minutes_of(terms.hours):
        return "never"
    parts = []
    if minutes_of(terms.hours) != ALL_WEEK:
        elsewhere = "" if rules.timezone in (None, zone.key) else f" in {rules.timezone}"
        parts.append(f"{parse_hours(terms.hours)}{elsewhere}")
    if terms.starts:
        parts.append(f"from {moment_in_words(terms.starts, zone)}")
    if terms.ends:
        parts.append(f"until {moment_in_words(terms.ends, zone, is_end=True)}")
    return f"only {', '.join(parts)}" if parts else None
