"""The site's stored faces, as workers take them."""

from collections import defaultdict

from sqlalchemy import literal_column, select

from facevote_console.db.database import Row
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.faces.values import Enrolled, Gallery, Source
from facevote_console.site.core import Site

PHOTOS_IN_ORDER = select(PHOTOS).order_by(literal_column("rowid"))


def source(site: Site, photo: Row) -> Source:
    path = site.folder.photos / photo["file"]
    return Source(photo["id"], path, site.folder.faces, photo["is_aligned"])


def current(site: Site) -> Gallery:
    """Return every approved photo, by its owner."""
    by_person, kept_out = defaultdict(list), defaultdict(list)
    with site.db.read():
        for photo in site.db.rows(PHOTOS_IN_ORDER.where(~PHOTOS.c.is_pending)):
            if photo["person"]:
                by_person[photo["person"]].append(source(site, photo))
            else:
                kept_out[photo["kept_out"]].append(source(site, photo))
        names = site.db.rows(select(PEOPLE.c.id, PEOPLE.c.name).order_by(PEOPLE.c.key))
    people = [
        Enrolled(row["id"], row["name"], by_person[row["id"]])
        for row in names
        if row["id"] in by_person
    ]
    return Gallery(people, dict(kept_out))


def version(site: Site) -> int:
    """Return a number that changes whenever the gallery may have."""
    return site.db.fact("faces") or 0
