"""How far a new site has got on the way to a working door."""

from typing import NamedTuple

from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.keys import KEYS
from facevote_console.doors.doors import Door
from facevote_console.site.core import Site


class Steps(NamedTuple):
    has_person: bool  # with a face, a PIN or a card
    has_door: bool
    has_let_in: bool  # at a live door: imported and replayed visits do not count


def taken(site: Site, doors: list[Door]) -> Steps:
    has_face = site.db.has(PHOTOS, PHOTOS.c.person.is_not(None), ~PHOTOS.c.is_pending)
    return Steps(
        has_person=has_face or site.db.has(KEYS, KEYS.c.kind.in_(("pin", "card"))),
        has_door=any(door.state == "paired" for door in doors),
        has_let_in=bool(site.db.fact("has let in")),
    )
