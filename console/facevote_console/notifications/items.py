"""One thing that needs attention."""

from collections.abc import Collection
from typing import Literal, NamedTuple, get_args

from sqlalchemy import select

from facevote.summary import first_of
from facevote_console.db.tables.people import PEOPLE
from facevote_console.site.core import Role, Site

Level = Literal["urgent", "warning", "note"]
LEVELS: tuple[Level, ...] = get_args(Level)
LISTED = 5  # names in one item


class Item(NamedTuple):
    level: Level
    text: str
    link: str
    needs: Role = "viewer"  # to follow the link


def names_of(site: Site, ids: Collection[str]) -> str:
    """List the first few of these people. It is empty if the site has none of them."""
    query = select(PEOPLE.c.name).where(PEOPLE.c.id.in_(ids)).order_by(PEOPLE.c.key)
    return first_of(site.db.scalars(query), LISTED)
