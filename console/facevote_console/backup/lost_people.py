"""The people and the names that a replaced site has, and the restored one lacks.

They are read from the replaced site each time, so the restored one has no copy to erase.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import select

from facevote_console.backup.replaced_site import DAMAGE
from facevote_console.db.database import Row
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.site.core import Site
from facevote_models.names import visible_key


class Rename(NamedTuple):
    now: str
    before: str  # in the replaced site


class Lost(NamedTuple):
    people: list[str]  # but for those who have been added again
    renames: list[Rename]


def people_in(site: Site, replaced: Iterable[Site]) -> list[Row]:
    """Return the people of the sites that this one replaced, oldest first, but for the erased."""
    people: dict[str, Row] = {}
    for copy in replaced:
        with suppress(*DAMAGE):
            if copy.id == site.id:
                rows = copy.db.rows(select(*PEOPLE.c["id", "name", "key", "former"]))
                people |= {row["id"]: row for row in rows}
    erased = set(site.db.scalars(select(ERASED.c.id).union(select(ERASED.c.former)))) - {None}
    return [row for row in people.values() if erased.isdisjoint((row["id"], row["former"]))]


def lost_from(site: Site, replaced: Iterable[Site]) -> Lost:
    names = {row["id"]: row["name"] for row in site.db.rows(select(PEOPLE.c.id, PEOPLE.c.name))}
    theirs = sorted(people_in(site, replaced), key=lambda row: row["key"])
    their_ids = {row["id"] for row in theirs}
    added_again = {visible_key(name) for id, name in names.items() if id not in their_ids}
    lost = Lost([], [])
    for person in theirs:
        name = person["name"]
        if person["id"] not in names:
            if visible_key(name) not in added_again:
                lost.people.append(name)
        elif names[person["id"]] != name:
            lost.renames.append(Rename(names[person["id"]], name))
    return lost


class Namesakes:
    """Notes who is added again under a lost person's name, so that one erasure reaches both."""

    def __init__(self, site: Site, replaced: Iterable[Site]) -> None:
        self._site = site
        ours, theirs = set(site.db.scalars(select(PEOPLE.c.id))), people_in(site, replaced)
        self._lost = {visible_key(x["name"]): x["id"] for x in theirs if x["id"] not in ours}
        self._in_both = ours & {row["id"] for row in theirs}
        self._number: int | None = None
        self._seen: set[tuple[str, str]] = set()
        self.lost_ids: dict[str, str] = {}  # by the id under which each was added again

    def look(self) -> None:
        if not self._lost or self._number == (number := self._site.db.fact("number")):
            return
        self._number = number
        rows = self._site.db.rows(select(PEOPLE.c.id, PEOPLE.c.name))
        present = {(row["id"], row["name"]) for row in rows}
        for id, name in present - self._seen:
            if id not in self._in_both and visible_key(name) in self._lost:
                self.lost_ids[id] = self._lost[visible_key(name)]
        self._seen = present
