"""Keeping through a restore the record of who changed what after the backup was made."""

from typing import Any

from sqlalchemy import insert, select

from facevote_console.backup import later_history
from facevote_console.changes.backup import BACKUP_RESTORED
from facevote_console.db.tables.access import PASSES
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.site.core import Site

AT_ONCE = 2000
# Two copies of a site that ran apart may give one id to different changes.
IDENTITY = ("number", "stamp", "kind", "person", "subject")
NO_DETAILS = {"before": None, "after": None, "old_detail": None}


def carry_over(site: Site, later: Site) -> None:
    """Each change keeps its id if that is free, so the webhooks go on from where they were."""
    # A change with a higher number than the site's would pass for an edit after the restore.
    later_history.continue_numbering(site, later)
    known = {tuple(row) for row in site.db.execute(select(*CHANGES.c[IDENTITY]))}
    used = set(site.db.scalars(select(CHANGES.c.id)))
    people = {None, *site.db.scalars(select(PEOPLE.c.id))}
    gone = set(later.db.scalars(select(PASSES.c.id))) - set(site.db.scalars(select(PASSES.c.id)))
    gone.update(site.db.scalars(select(ERASED.c.id)))
    query, last = select(CHANGES).order_by(CHANGES.c.id).limit(AT_ONCE), 0
    while changes := later.db.rows(query.where(CHANGES.c.id > last)):
        rows: list[dict[str, Any]] = [
            dict(x) for x in changes if tuple(x[name] for name in IDENTITY) not in known
        ]
        for row in rows:
            if row["id"] in used:
                row["id"] = None
            # No erasure could later reach the details of someone whom the site does not have.
            if row["person"] not in people or row["subject"] in gone:
                row.update(NO_DETAILS)
        if rows:
            site.db.execute(insert(CHANGES), rows)
        last = changes[-1]["id"]


def follows_backup(site: Site, later: Site) -> bool:
    """Say whether the replaced site knows the backup's last change. Ask before `carry_over`."""
    newest_first = select(CHANGES).order_by(CHANGES.c.id.desc()).limit(1)
    restore = site.db.rows(newest_first.where(CHANGES.c.kind == BACKUP_RESTORED.name))[0]
    last = site.db.first(newest_first.where(CHANGES.c.id < restore["id"]))
    return last is None or later.db.has(CHANGES, *(CHANGES.c[x] == last[x] for x in IDENTITY))
