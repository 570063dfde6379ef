"""Keeping through a restore the record of who changed what after the backup was made."""

from typing import Any

from sqlalchemy import func, insert, select, update

from facevote_console.backup import later_history
from facevote_console.changes.backup import BACKUP_RESTORED
from facevote_console.db.tables.access import PASSES
from facevote_console.db.tables.alerts import LAST_CHANGE, RECIPIENTS
from facevote_console.db.tables.history import WEBHOOKS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.site.core import Site

AT_ONCE = 2000
# Two copies of a site that ran apart may give one id to different changes.
IDENTITY = ("number", "stamp", "kind", "person", "subject")
NO_DETAILS = {"before": None, "after": None, "old_detail": None}
NEWEST = select(func.max(CHANGES.c.id))


def carry_over(site: Site, later: Site) -> None:
    """Copy the later changes. Alerts and webhooks go on from where they were."""
    # A change with a higher number than the site's would pass for an edit after the restore.
    later_history.continue_numbering(site, later)
    restore = site.db.scalar(NEWEST.where(CHANGES.c.kind == BACKUP_RESTORED.name))
    own_last = site.db.scalar(NEWEST)
    _copy(site, later)
    if (newest := site.db.scalar(NEWEST)) > own_last:  # the restore's own changes stay the last
        own, shift = CHANGES.c.id.between(restore, own_last), newest + 1 - restore
        site.db.execute(update(CHANGES).where(own).values(id=CHANGES.c.id + shift))
        restore += shift
    told = later.db.fact(LAST_CHANGE) if later.db.has(RECIPIENTS) else None
    site.db.set_fact(LAST_CHANGE, _cursor(site, later, told, restore))
    sent = dict(later.db.scan(WEBHOOKS.c.id, WEBHOOKS.c.sent_change))
    for id in site.db.scalars(select(WEBHOOKS.c.id)):
        site.db.update(WEBHOOKS, id, sent_change=_cursor(site, later, sent.get(id), restore))


def _cursor(site: Site, later: Site, told: int | None, restore: int) -> int:
    """Return our id just before the first change after `told`, or else just before the restore."""
    untold = select(CHANGES).where(CHANGES.c.id > (told or 0)).order_by(CHANGES.c.id).limit(1)
    if told is None or (first := later.db.first(untold)) is None:
        return restore - 1
    return site.db.scalar(NEWEST.where(*(CHANGES.c[x] == first[x] for x in IDENTITY))) - 1


def _copy(site: Site, later: Site) -> None:
    """The changes keep their order, and their ids up to the first that is taken."""
    known = {tuple(row) for row in site.db.execute(select(*CHANGES.c[IDENTITY]))}
    used = set(site.db.scalars(select(CHANGES.c.id)))
    people = {None, *site.db.scalars(select(PEOPLE.c.id))}
    gone = set(later.db.scalars(select(PASSES.c.id))) - set(site.db.scalars(select(PASSES.c.id)))
    gone.update(site.db.scalars(select(ERASED.c.id)))
    has_clashed = False
    query, last = select(CHANGES).order_by(CHANGES.c.id).limit(AT_ONCE), 0
    while changes := later.db.rows(query.where(CHANGES.c.id > last)):
        rows: list[dict[str, Any]] = [
            dict(x) for x in changes if tuple(x[name] for name in IDENTITY) not in known
        ]
        for row in rows:
            has_clashed = has_clashed or row["id"] in used
            if has_clashed:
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
