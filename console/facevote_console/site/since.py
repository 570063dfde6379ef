"""A button that gives access back cannot undo what was decided after its page was opened."""

from sqlalchemy import ColumnElement, select

from facevote_console.changes.backup import BACKUP_RESTORED
from facevote_console.db.database import Row
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict
from facevote_console.site import repeats
from facevote_console.site.core import Site
from facevote_console.site.repeats import Limit

NEWEST = select(CHANGES.c.id, CHANGES.c.stamp).order_by(CHANGES.c.id.desc()).limit(1)


def last_change(site: Site, *about: ColumnElement[bool]) -> Row | None:
    """Return the newest change that meets `about`."""
    return site.db.first(select(CHANGES).where(*about).order_by(CHANGES.c.id.desc()).limit(1))


def newest_change(site: Site) -> str:
    """Return a token for the newest change and repeat, which a page puts in such a button."""
    row = site.db.first(NEWEST)
    return f"{_token(row)}/{repeats.count(site)}" if row else ""


def refuse_if_changed(
    site: Site, since: str, sentence: str, *about: ColumnElement[bool], limit: Limit | None = None
) -> None:
    """Raise a conflict if something that the page could not show came after its token `since`.

    That is a change that meets `about`, a repeat of `limit`, or a restore. Call it in the write
    that gives the access back.
    """
    is_restore = CHANGES.c.kind == BACKUP_RESTORED.name
    change, _, count = since.partition("/")
    id = change.partition("@")[0]
    are_numbers = all(text.isdecimal() and len(text) < 16 for text in (id, count))
    row = site.db.first(NEWEST.where(CHANGES.c.id == int(id))) if are_numbers else None
    is_known = row is not None and _token(row) == change
    if not is_known or site.db.has(CHANGES, CHANGES.c.id > int(id), is_restore):
        raise Conflict("This page is too old to send. Open it again.")
    is_repeated = limit is not None and repeats.last(site, limit) > int(count)
    if is_repeated or site.db.has(CHANGES, CHANGES.c.id > int(id), *about):
        raise Conflict(f"{sentence} Nothing was changed. Open the page again to decide.")


def _token(change: Row) -> str:
    """The time is part of it, because ids are used again after a restore."""
    return f"{change['id']}@{change['stamp']}"
