"""Making a backup, and restoring one. A restore brings back data, and never access."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple

from sqlalchemy import delete, select, true, update

from facevote.media.folders import entries
from facevote_console.backup import (
    archive,
    held_back,
    later_alerts,
    later_history,
    later_lists,
    later_roll_call,
    logins,
    reconciling,
    replaced_site,
    restored_values,
    set_aside,
)
from facevote_console.backup.holding import RESTORE
from facevote_console.backup.lost_people import Lost, lost_from
from facevote_console.backup.records import cursors_at_the_end
from facevote_console.changes.backup import BACKUP_MADE, BACKUP_RESTORED, RESTORE_CHECKED
from facevote_console.db.tables.auth import LINKS, SESSIONS
from facevote_console.db.tables.backup import BACKUPS, HELD_BACK
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.history import WEBHOOKS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import FACTS
from facevote_console.privacy.leavers import notice
from facevote_console.site import repeats
from facevote_console.site.clock import Clock
from facevote_console.site.core import Actor, Site
from facevote_console.site.openings import store_evacuation
from facevote_console.storage import drafts, imports
from facevote_console.storage.folder import DATABASE
from facevote_console.storage.locks import locked
from facevote_models.errors import FacevoteError


class Backup(NamedTuple):
    made: datetime
    actor: str


class Restored(NamedTuple):
    made: datetime  # the backup
    aside: Path | None  # where the site that was in the way now is
    is_aside_unread: bool  # it is damaged or too new, so what it refused may be allowed again
    held_back: int
    lost: Lost


def latest(site: Site, limit: int) -> list[Backup]:
    """Return the backups that were made last, newest first."""
    rows = site.db.rows(select(BACKUPS).order_by(BACKUPS.c.stamp.desc()).limit(limit))
    return [Backup(datetime.fromtimestamp(row["stamp"], UTC), row["actor"]) for row in rows]


def restored_at(site: Site) -> datetime | None:
    """Return when the restored backup was made, until an owner has checked the site."""
    stamp = site.db.fact("restored")
    return datetime.fromtimestamp(stamp, UTC) if stamp else None


def may_lack_pairings(site: Site) -> bool:
    """Say whether a restore that is not yet checked had no site to take later pairings from."""
    return bool(site.db.fact("restored") and site.db.fact("pairings lost"))


def back_up(site: Site, by: Actor, file: BinaryIO) -> None:
    """Write the site to `file`. It is recorded first, so that the backup knows of itself."""
    site.folder.check_room()
    with site.db.write():
        site.db.insert(BACKUPS, stamp=site.clock.stamp(), actor=by.name)
        site.record(by, BACKUP_MADE)
    archive.pack(site, file)


def restore(backup: Path, root: Path, clock: Clock | None = None) -> Restored:
    """Make a site at `root` from a backup. One that is there already is set aside."""
    root, clock = root.resolve(), clock or Clock()
    drafts.settle(root.parent)
    has_site = (root / DATABASE).exists()
    if root.exists() and not has_site and (not root.is_dir() or entries(root)):
        raise FacevoteError(f"{root} is in use, and is no site: name a new or empty folder")
    with ExitStack() as stack:
        if has_site:
            try:
                stack.enter_context(locked(root, wait=False))
            except BlockingIOError:
                raise FacevoteError(f"the console of {root} is running: stop it first") from None
        draft = stack.enter_context(drafts.drafting(root))
        made = archive.unpack(backup, draft)
        with closing(Site(draft, clock=clock)) as site, _opened(root, clock) as later:
            archive.check_whole(site, backup)
            is_read = _prepare(site, made, later if later and later.id == site.id else None)
            is_unread = has_site and not (later and is_read)
            site_id, count = site.id, held_back.count(site)
            lost = lost_from(site, [later] if later else [])
            if later:  # nothing would ever clear them from a site that is set aside
                imports.end_all(later.folder, imports.Ending.RESTORE)
        aside = drafts.put_in_place(draft, root, clock.now())
        if aside:  # only now, so that a restore which fails costs the site nothing
            set_aside.drop_learning(aside, site_id, clock)
    return Restored(made, aside, is_unread, count, lost)


def confirm(site: Site, by: Actor, newest: int | None = None) -> None:
    """Note that an owner has checked the restored site, and leaves what is held back as it is.

    Rows after the id `newest` stay listed, because the owner has not seen them.
    """
    with site.db.write():
        seen = true() if newest is None else HELD_BACK.c.id <= newest
        if not (
            restored_at(site) or site.db.has(HELD_BACK, seen) or reconciling.unchecked_doors(site)
        ):
            return
        site.db.set_fact("restored", None)
        site.db.execute(delete(HELD_BACK).where(seen))
        listed = select(HELD_BACK.c.person).where(HELD_BACK.c.kind == "revoked")
        unlisted = PEOPLE.c.held, PEOPLE.c.id.not_in(listed)
        site.db.execute(update(PEOPLE).where(*unlisted).values(held=False))
        reconciling.dismiss_unchecked(site)
        site.record(by, RESTORE_CHECKED)
    site.forget_deleted()


@contextmanager
def _opened(root: Path, clock: Clock) -> Iterator[Site | None]:
    """Yield the site at `root`, or None if there is none that can be read."""
    with ExitStack() as stack:
        site = None
        # It may be damaged, which may be why it is being replaced.
        with suppress(FacevoteError, *replaced_site.DAMAGE):
            opened = stack.enter_context(closing(Site(root, clock=clock)))
            site = opened if opened.id else None
        yield site


def _prepare(site: Site, made: datetime, later: Site | None) -> bool:
    """Make an unpacked backup safe to run. Return False if part of `later` could not be read."""
    known = restored_values.known_to_backup(site)
    if later:
        with suppress(*replaced_site.DAMAGE), site.db.write():
            later_history.continue_numbering(site, later)
    with site.db.write():
        site.db.execute(delete(SESSIONS))
        site.db.execute(delete(LINKS))
        site.db.execute(update(DOORS).values(model=None, code=None))
        site.db.execute(delete(FACTS).where(FACTS.c.name == "empty model"))
        store_evacuation(site.db, None)
        notice.begin_again(site)
        later_roll_call.drop(site)
        repeats.forget_all(site)  # so that any that is found later came after the restore
        # What the backup had yet to send was sent after it was made.
        site.db.execute(update(WEBHOOKS).values(cursors_at_the_end(site)))
        later_alerts.begin_again(site)
        site.db.set_fact("restored", made.timestamp())
        site.record(RESTORE, BACKUP_RESTORED, after={"made": made.timestamp()}, retrain=True)
    is_read = True
    if later:
        is_read = replaced_site.carry_over(site, later)
        if is_read:  # its time zone is then the latest, whatever a door remembers
            known[restored_values.BACKUP_TIMEZONE] = None
    with site.db.write():
        restored_values.await_doors(site, known)
        if not (later and is_read):
            logins.end_recovery_codes(site)
            later_lists.count_revocations_as_by_hand(site)
        knows_pairings = later is not None and is_read and not may_lack_pairings(later)
        site.db.set_fact("pairings lost", not knows_pairings)
    site.forget_deleted()
    return is_read
