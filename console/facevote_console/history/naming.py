"""Finding whom a door's events are about."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Executable, bindparam, false, func, select, true, union_all

from facevote_access.protocol import Logged
from facevote_access.redaction import ERASED as ERASED_NAME
from facevote_access.redaction import LISTED, name_hash
from facevote_console.db.database import Row
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.site.core import Site

# A list goes in as JSON, so that one statement serves lists of every length.
GIVEN = select(func.json_each(bindparam("given")).table_valued("value").c.value)
HOLDERS = select(KEYS.c.digest, KEYS.c.number_digest, KEYS.c.kind, KEYS.c.person).where(
    KEYS.c.digest.in_(GIVEN) | KEYS.c.number_digest.in_(GIVEN)
)


def _people_by(column: str) -> Executable:
    queries = (
        select(table.c[column].label("given"), table.c.id, is_erased.label("is_erased")).where(
            table.c[column].in_(GIVEN)
        )
        for table, is_erased in ((PEOPLE, false()), (ERASED, true()))
    )
    return union_all(*queries)


BY_ID, BY_FORMER_NAME = _people_by("id"), _people_by("former")


class Whom(NamedTuple):
    id: str | None = None  # of one of the site's people
    name: str | None = None  # of anyone else, such as a guest
    is_erased: bool = False


NOBODY = Whom()


class Names:
    """Looks up everyone whom some events mention, all at once."""

    def __init__(self, site: Site, events: Sequence[Logged]) -> None:
        self._site = site
        keys = self._rows(HOLDERS, {x for each in events if each.key for x in each.key.split()})
        self._keys = {row["digest"]: row for row in keys}
        self._numbers = {row["number_digest"]: row for row in keys}
        mentions = {(each.person_id, each.person) for each in events}
        mentions |= {(each.nearest_id, each.nearest) for each in events}
        mentions |= {(row["person"], None) for row in keys}
        for each in events:
            if each.event == "reloaded":
                mentions |= {(None, found[1]) for found in LISTED.finditer(each.reason)}
        self._by_id = self._find(BY_ID, {id for id, _ in mentions if id})
        hashes = {name_hash(name) for id, name in mentions if name and not id}
        self._by_former_name = self._find(BY_FORMER_NAME, hashes)

    def whom(self, id: str | None, name: str | None) -> Whom:
        """Say who this is. Before it had a console, a door knew people by name alone."""
        if id:
            return self._by_id.get(id) or Whom(name=name)
        if name:
            return self._by_former_name.get(name_hash(name)) or Whom(name=name)
        return NOBODY

    def key(self, event: Logged) -> Row | None:
        """Return the PIN or the card that the door did not know, if a member holds it."""
        if not event.key:
            return None
        read, _, number = event.key.partition(" ")
        as_read = self._keys.get(read)
        if number and as_read and as_read["number_digest"] == read:
            as_read = None  # this card's parity bits make it spell another's number
        return as_read or self._numbers.get(number or read)

    def reason(self, event: Logged) -> str:
        """Return the event's reason, without the erased people that a lone door listed in it."""
        if event.event != "reloaded":
            return event.reason
        return LISTED.sub(
            lambda found: ERASED_NAME if self.whom(None, found[1]).is_erased else found[0],
            event.reason,
        )

    def _find(self, query: Executable, given: set[str]) -> dict[str, Whom]:
        found = {}
        for row in self._rows(query, given):
            if row["is_erased"]:
                found[row["given"]] = Whom(is_erased=True)
            else:
                found.setdefault(row["given"], Whom(row["id"]))
        return found

    def _rows(self, query: Executable, given: set[str]) -> Sequence[Row]:
        return self._site.db.rows(query, {"given": json.dumps(list(given))}) if given else ()
