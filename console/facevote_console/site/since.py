"""A button that gives access back cannot undo what was decided after its page was opened."""

from sqlalchemy import ColumnElement, select

from facevote_console.changes.backup import BACKUP_RESTORED
from facevote_console.db.database import Row
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict
from facevote_console.site.core import Site

NEWEST = select(CHANGES.c.id, CHANGES.c.stamp).order_by(CHANGES.c.id.desc()).limit(1)


def newest_change(site: Site) -> str:
    """Return a token for the newest change, which a page puts in such a button's form."""
    row = site.db.first(NEWEST)
    return _token(row) if row else ""


def refuse_if_changed(site: Site, since: str, sentence: str, *about: ColumnElement[bool]) -> None:
    """Raise a conflict if a change that meets `about`, or a restore, came after the token `since`.

    Call it in the write that gives the access back.
    """
    is_restore = CHANGES.c.kind == BACKUP_RESTORED.name
    id = since.partition("@")[0]
    is_id = id.isdecimal() and len(id) < 16
    row = site.db.first(NEWEST.where(CHANGES.c.id == int(id))) if is_id else None
    is_known = row is not None and _token(row) == since
    if not is_known or site.db.has(CHANGES, CHANGES.c.id > int(id), is_restore):
        raise Conflict("This page is too old to send. Open it again.")
    if site.db.has(CHANGES, CHANGES.c.id > int(id), *about):
        raise Conflict(f"{sentence} Nothing was changed. Open the page again to decide.")


def _token(change: Row) -> str:
    """The time is part of it, because ids are used again after a restore."""
    return f"{change['id']}@{change['stamp']}"
