"""Items that are a single value: a column, a preference, a door's mode."""

import json
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import delete, select, update

from facevote_access.policy import PAIRS
from facevote_access.protocol import OwnRules
from facevote_console.backup.items import Aspect, Item, TableAspect, Values
from facevote_console.backup.strictness import Stricter, added_hours, lower_role
from facevote_console.db.tables.access import GROUPS
from facevote_console.db.tables.auth import ACCOUNTS, LINKS, TOKENS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import SNAPSHOTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import FACTS
from facevote_console.doors import own_rules
from facevote_console.errors import Conflict
from facevote_console.history.labels import MODES
from facevote_console.site import dropping
from facevote_console.site.core import Role, Site
from facevote_console.site.narrowing import together


@dataclass(frozen=True)
class Field(TableAspect):
    column: str
    rule: Stricter
    is_json: bool = False

    def read(self, site: Site) -> Values:
        query = select(*self.id_columns(), self.table.c[self.column].label("value"))
        values = {}
        for row in site.db.rows(query):
            value = row["value"]
            values[self.item(row)] = json.loads(value) if self.is_json and value else value
        return values

    def stricter(self, site: Site, ours: Any, theirs: Any) -> Any:
        return self.rule(site, ours, theirs)

    def label(self, site: Site, item: Item) -> str | None:
        if self.table in (GROUPS, ACCOUNTS, TOKENS):
            return site.db.scalar(select(self.table.c.name).where(*self.where(item)))
        return None

    def write(self, site: Site, item: Item, value: Any) -> None:
        if self.is_json and value is not None:
            value = json.dumps(value)
        site.db.execute(update(self.table).where(*self.where(item)).values({self.column: value}))


class Revocation(Field):
    def write(self, site: Site, item: Item, value: bool) -> None:
        site.db.execute(update(PEOPLE).where(*self.where(item)).values(revoked=value, held=value))
        if value:
            site.db.execute(delete(LINKS).where(LINKS.c.person == item.person))


class InheritedLimits(TableAspect):
    """What a door's former devices refused by themselves. The value is their OwnRules, or None."""

    def read(self, site: Site) -> Values:
        values = {}
        for row in site.db.rows(select(*self.id_columns(), DOORS.c.inherited_rules)):
            data = row["inherited_rules"]
            values[self.item(row)] = _as_json(own_rules.stored(data)) if data else None
        return values

    def stricter(self, site: Site, ours: Any, theirs: Any) -> Any:
        zone, limits = site.preferences.timezone, limits_in(ours)
        both = together(limits, limits_in(theirs), zone)
        return ours if both == together(limits, OwnRules(), zone) else _as_json(both)

    def write(self, site: Site, item: Item, value: Any) -> None:
        data = msgspec.msgpack.encode(limits_in(value)) if value else None
        site.db.execute(update(DOORS).where(*self.where(item)).values(inherited_rules=data))


def limits_in(value: Any) -> OwnRules:
    return msgspec.convert(value or {}, OwnRules)


def _as_json(limits: OwnRules) -> Any:
    return json.loads(msgspec.json.encode(limits))


class TokenRole(Field):
    def put_back(self, site: Site, item: Item, value: Role, removed: bytes | None) -> None:
        check_maker_may(
            site, site.db.scalar(select(TOKENS.c.account).where(*self.where(item))), value
        )
        self.write(site, item, value)


def check_maker_may(site: Site, account: str | None, role: Role) -> None:
    """Refuse to give a token more rights than the account that made it has."""
    makers = site.db.scalar(select(ACCOUNTS.c.role).where(ACCOUNTS.c.id == account))
    if account and (makers is None or lower_role(site, role, makers) != role):
        raise Conflict("The account that made this token no longer has these rights.")


@dataclass(frozen=True)
class Preference(Aspect):
    name: str
    rule: Stricter

    def read(self, site: Site) -> Values:
        return {Item(self.kind): getattr(site.preferences, self.name)}

    def stricter(self, site: Site, ours: Any, theirs: Any) -> Any:
        return self.rule(site, ours, theirs)

    def write(self, site: Site, item: Item, value: Any) -> None:
        site.keep(replace(site.preferences, **{self.name: value}))
        if self.name == "profile":
            site.db.execute(delete(FACTS).where(FACTS.c.name == "empty model"))
            dropping.drop_all(site)
        if not site.preferences.snapshots:
            site.db.execute(delete(SNAPSHOTS))


class Mode(Aspect):
    """The hours in which a door needs one pair of factors. The pair is the subject."""

    def read(self, site: Site) -> Values:
        values = {}
        for door in site.db.rows(select(DOORS.c.id, DOORS.c.modes)):
            modes = json.loads(door["modes"])
            for mode in PAIRS:
                values[Item(self.kind, door=door["id"], subject=mode)] = modes.get(mode, [])
        return values

    def stricter(self, site: Site, ours: list[str], theirs: list[str]) -> list[str]:
        return added_hours(site, ours, theirs)

    def label(self, site: Site, item: Item) -> str | None:
        return next(words for mode, words in MODES.items() if mode == item.subject)

    def write(self, site: Site, item: Item, value: list[str]) -> None:
        assert item.door
        modes = json.loads(site.row(DOORS, item.door)["modes"]) | {item.subject: value}
        needed = {mode: hours for mode, hours in modes.items() if hours}
        site.db.update(DOORS, item.door, modes=json.dumps(needed))
