"""One thing that needs attention."""

from collections.abc import Collection
from typing import Literal, NamedTuple, get_args

from sqlalchemy import select

from facevote_console.db.tables.people import PEOPLE
from facevote_console.site.core import Role, Site

Level = Literal["urgent", "warning", "note"]
LEVELS: tuple[Level, ...] = get_args(Level)
LISTED = 5  # names in one item
LOOKED_UP = 100  # a change to a group can touch thousands, and Now asks every second


class Item(NamedTuple):
    level: Level
    text: str
    link: str
    needs: Role = "viewer"  # to follow the link


def names_of(site: Site, ids: Collection[str]) -> str:
    """Name a few of these people, and count the rest. It is empty if the site has none of them."""
    if not ids:
        return ""
    looked_up = sorted(ids)[:LOOKED_UP]
    query = select(PEOPLE.c.name).where(PEOPLE.c.id.in_(looked_up)).order_by(PEOPLE.c.key)
    names = site.db.scalars(query)
    listed, others = ", ".join(names[:LISTED]), len(names[LISTED:]) + len(ids) - len(looked_up)
    return f"{listed} and {others:,} more" if listed and others else listed
