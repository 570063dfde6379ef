"""What History can be filtered by."""

from collections.abc import Sequence

from sqlalchemy import select

from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.site.core import Site

EVERY_DOOR = select(DOORS.c.id, DOORS.c.name).order_by(DOORS.c.key)
EVERY_ACTOR = select(CHANGES.c.actor).distinct()


def doors(site: Site) -> Sequence[Row]:
    return site.db.rows(EVERY_DOOR)


def actors(site: Site) -> list[str]:
    """Return everyone who has made a change, also if their account or their token is gone."""
    return sorted(site.db.scalars(EVERY_ACTOR), key=str.casefold)


def door_id(site: Site, id_or_name: str | None) -> str | None:
    return id_or_name and site.id_for(DOORS, id_or_name)


def person_id(site: Site, id_or_name: str | None) -> str | None:
    return id_or_name and site.id_for(PEOPLE, id_or_name)
