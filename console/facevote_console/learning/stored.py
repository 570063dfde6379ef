"""Stored sightings, as workers take them."""

from datetime import date

from sqlalchemy import ColumnElement, literal_column, select

from facevote_console.db.tables.learning import SIGHTINGS
from facevote_console.faces.sighting_values import Sighted
from facevote_console.learning.limits import FAVOURED_FOR
from facevote_console.site.core import Site

OLDEST_FIRST = select(SIGHTINGS).order_by(SIGHTINGS.c.stamp, literal_column("rowid"))


def sighted(
    site: Site, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[Sighted]:
    recently = site.clock.stamp() - FAVOURED_FOR
    return [
        Sighted(
            row["id"],
            row["person"],
            row["kind"],
            date.fromisoformat(row["day"]) if row["day"] else date.min,
            row["score"],
            row["cells"],
            row["is_trained"],
            is_favoured=row["kind"] != "grant" and row["stamp"] > recently,
        )
        for row in site.db.rows(OLDEST_FIRST.where(*conditions).limit(limit))
    ]


def of(person: str, door: str) -> ColumnElement[bool]:
    return (SIGHTINGS.c.person == person) & (SIGHTINGS.c.door == door)
