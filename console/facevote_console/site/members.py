"""Everyone at one moment, ready to go into revisions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from facevote_access.protocol import Member
from facevote_access.terms import EARLIEST, LATEST
from facevote_console.db.database import Database
from facevote_console.db.tables.access import MEMBERSHIPS
from facevote_console.site.revision_parts import read_members


class Members:
    """Each person is encoded once, however many doors they may use."""

    def __init__(self, db: Database, zone: ZoneInfo) -> None:
        groups: defaultdict[str, tuple[int, ...]] = defaultdict(tuple)
        for person, group in db.scan(MEMBERSHIPS.c.person, MEMBERSHIPS.c.grp):
            groups[person] += (group,)
        self._encoded: dict[str, Any] = {}
        self._ends: dict[str, datetime] = {}  # only of those whose access has an end
        self._places: defaultdict[int, list[int]] = defaultdict(list)  # in `_ids`, by group
        encode = msgspec.msgpack.Encoder().encode
        for place, member in enumerate(read_members(db, groups, zone)):
            self._encoded[member.id] = msgspec.Raw(encode(member))
            if ends := (EARLIEST if member.is_revoked else member.ends):
                self._ends[member.id] = ends
            for group in member.groups:
                self._places[group].append(place)
        self._ids = list(self._encoded)

    def get(self, id: str) -> Member | None:
        data = self._encoded.get(id)
        return None if data is None else msgspec.msgpack.decode(data, type=Member)

    def ids_in(self, groups: Iterable[int]) -> list[str]:
        """Return everyone who is in any of these groups, always in the same order."""
        places = set[int]().union(*(self._places[group] for group in groups))
        return [self._ids[place] for place in sorted(places)]

    def encoded_in(self, groups: Iterable[int]) -> list[Any]:
        return [self._encoded[id] for id in self.ids_in(groups)]

    def with_access(self, group: int, now: datetime) -> Iterator[str]:
        """Yield those of a group who are not revoked, and whose own access has not ended."""
        ids = (self._ids[place] for place in self._places[group])
        return (id for id in ids if now < self._ends.get(id, LATEST))
