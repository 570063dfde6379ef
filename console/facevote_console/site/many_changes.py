"""Recording changes to thousands of people at once, as `Site.record` does for one."""

from collections.abc import Sequence
from typing import NamedTuple

from facevote_console.changes.kind import Fields, Kind
from facevote_console.db.bulk import insert_many
from facevote_console.db.tables.site import CHANGES
from facevote_console.site.core import Actor, Site


class Change(NamedTuple):
    kind: Kind
    person: str
    before: Fields | None = None
    after: Fields | None = None


def record_many(site: Site, by: Actor, changes: Sequence[Change], retrain: bool = False) -> None:
    """Store these, inside the transaction that makes them. They share one number."""
    assert site.db.in_transaction
    if not changes:
        return
    shared = {"number": site.advance(retrain), "stamp": site.clock.stamp(), "actor": by.name}
    rows = [
        {**shared, "kind": kind.name, "person": person, "before": before, "after": after}
        for kind, person, before, after in changes
    ]
    insert_many(site.db, CHANGES, rows)
