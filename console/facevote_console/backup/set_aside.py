"""The sites that restores have replaced. They hold faces, so erasures must reach them too."""

import logging
import shutil
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.exc import DatabaseError

from facevote_access.protocol import ErasedFace
from facevote_console.backup import later_learning
from facevote_console.backup.holding import RESTORE, erase_again
from facevote_console.backup.later_privacy import erase_faces_again
from facevote_console.backup.lost_people import Lost, Namesakes, lost_from
from facevote_console.changes.backup import REPLACED_SITE_DELETED
from facevote_console.db.tables.faces import KEPT_OUT
from facevote_console.db.tables.people import ERASED
from facevote_console.db.tables.privacy import ERASED_FACES
from facevote_console.errors import Conflict, NotFound
from facevote_console.people import kept_out
from facevote_console.privacy.faces import clean_up
from facevote_console.site.clock import Clock
from facevote_console.site.core import Actor, Site
from facevote_console.site.erased_faces import read_erased_faces
from facevote_console.storage import drafts
from facevote_console.storage.locks import locked
from facevote_models.errors import FacevoteError

logger = logging.getLogger(__name__)


def copies(site: Site) -> list[Path]:
    return drafts.set_aside(site.folder.root)


def lost(site: Site) -> Lost:
    """Return whom the restore took out of the site, and the renames that it undid."""
    return lost_from(site, _readable_copies(site))


def _readable_copies(site: Site) -> Iterator[Site]:
    for path in copies(site):
        with (
            suppress(FacevoteError, OSError, DatabaseError),
            closing(Site(path, clock=site.clock)) as copy,
        ):
            yield copy


def drop_learning(path: Path, site_id: str | None, clock: Clock) -> None:
    """Leave nothing that doors learnt in a replaced site, where no forgetting would reach it."""
    try:
        with closing(Site(path, clock=clock)) as copy:
            if copy.id == site_id:
                later_learning.leave_none(copy)
    except (FacevoteError, OSError, DatabaseError):
        logger.warning("%s may hold sightings. Delete it once you can do without it.", path)


def follow_erasures(site: Site) -> None:
    """Erase in the replaced sites whatever is erased in this one: now, and after each erasure."""
    if not copies(site):  # none can appear while the console runs
        return
    for path in copies(site):  # a restore may have been killed before it did this
        drop_learning(path, site.id, site.clock)
    guard = threading.Lock()
    done: tuple[int, ...] = ()
    namesakes = Namesakes(site, _readable_copies(site))

    def catch_up() -> None:
        nonlocal done
        namesakes.look()
        # Another thread's change never waits for this. A later commit does what it has missed.
        if _erasures(site) != done and guard.acquire(blocking=False):
            try:
                while (counts := _erasures(site)) != done:
                    rows, faces = site.db.rows(select(ERASED)), read_erased_faces(site.db)
                    erased = {row["id"]: row["former"] for row in rows}
                    for id, lost_id in namesakes.lost_ids.copy().items():
                        if id in erased:
                            erased.setdefault(lost_id, None)
                        if id in faces:
                            faces.setdefault(lost_id, faces[id])
                    for path in copies(site):
                        _erase_in(path, site, erased, faces)
                    done = counts
            finally:
                guard.release()

    catch_up()
    site.db.after_commit.append(catch_up)


def _erasures(site: Site) -> tuple[int, ...]:
    """Return counts of which one changes with each erasure of a person or of any face."""
    faces = site.db.scalar(select(func.sum(ERASED_FACES.c.times))) or 0
    return site.db.count(ERASED), faces, site.db.count(KEPT_OUT)


def _erase_in(
    path: Path, site: Site, erased: dict[str, str | None], faces: dict[str, ErasedFace]
) -> None:
    try:
        with closing(Site(path, clock=site.clock)) as copy:
            if copy.id == site.id:
                with copy.db.write():
                    erase_again(copy, erased)
                    erase_faces_again(copy, faces)
                    kept_out.delete_faces(copy, RESTORE, kept_out.erased_ids(site))
                clean_up(copy)
    except (FacevoteError, OSError, DatabaseError):
        logger.warning("Erasures cannot reach %s. Delete it once you can do without it.", path)


def delete(site: Site, by: Actor, name: str) -> None:
    path = next((each for each in copies(site) if each.name == name), None)
    if path is None:
        raise NotFound("There is no such folder, or not any more.")
    try:
        with locked(path, wait=False):
            shutil.rmtree(path)
    except BlockingIOError:
        raise Conflict(f"A console is running on {name}. Stop it first.") from None
    except OSError as error:
        raise Conflict(f"{name} could not be deleted: {error.strerror}.") from None
    with site.db.write():
        site.record(by, REPLACED_SITE_DELETED, after={"folder": name})
