"""Stored sightings, as workers take them."""

from datetime import date

from sqlalchemy import ColumnElement, literal_column, select

from facevote_console.db.tables.learning import SIGHTINGS
from facevote_console.faces.sighting_values import Sighted
from facevote_console.learning.limits import FAVOURED_FOR
from facevote_console.site.core import Site

OLDEST_FIRST = select(SIGHTINGS).order_by(SIGHTINGS.c.stamp, literal_column("rowid"))


def sighted(
    site: Site, *conditions: ColumnElement[bool], limit: int | None = None, with_cells: bool = True
) -> list[Sighted]:
    unread = {"picture"} if with_cells else {"picture", "cells"}
    query = OLDEST_FIRST.with_only_columns(*(x for x in SIGHTINGS.c if x.name not in unread))
    recently = site.clock.stamp() - FAVOURED_FOR
    return [
        Sighted(
            row["id"],
            row["person"],
            row["kind"],
            date.fromisoformat(row["day"]) if row["day"] else date.min,
            row["score"],
            row.get("cells", b""),
            row["is_trained"],
            is_favoured=row["kind"] != "grant" and row["stamp"] > recently,
        )
        for row in site.db.rows(query.where(*conditions).limit(limit))
    ]


def of(person: str, door: str) -> ColumnElement[bool]:
    return (SIGHTINGS.c.person == person) & (SIGHTINGS.c.door == door)
