"""A site as one ZIP file, and back. Models and cached faces are left out, and made again."""

import shutil
import sqlite3
import tempfile
import time
import zipfile
import zlib
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import select

from facevote.media.folders import entries
from facevote_console.backup import reconciling
from facevote_console.db.tables.backup import BACKUPS
from facevote_console.site.core import Actor, Site
from facevote_console.storage.folder import CERTIFICATE, DATABASE, locked
from facevote_models.errors import FacevoteError
from facevote_models.private import private_folder, replacing, sync_folder

BACKUP_VERSION = 1
MANIFEST = "facevote-backup.json"


class Manifest(Struct):
    version: int
    made: datetime


class Backup(NamedTuple):
    made: datetime
    actor: str


def latest(site: Site, limit: int) -> list[Backup]:
    """Return the backups that were made last, newest first."""
    rows = site.db.rows(select(BACKUPS).order_by(BACKUPS.c.stamp.desc()).limit(limit))
    return [Backup(datetime.fromtimestamp(row["stamp"], UTC), row["actor"]) for row in rows]


def restored_at(site: Site) -> datetime | None:
    """Return when the restored backup was made, until an owner has checked the site."""
    stamp = site.db.fact("restored")
    return datetime.fromtimestamp(stamp, UTC) if stamp else None


def back_up(site: Site, by: Actor, file: BinaryIO) -> None:
    """The site at one moment, while it goes on working."""
    with (
        site.folder.scratch() as scratch,
        locked(site.folder.photos),  # no photo's file is deleted meanwhile
        closing(sqlite3.connect(scratch / DATABASE)) as copy,
        zipfile.ZipFile(
            file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive,
    ):
        with site.db.write():
            site.db.insert("backups", stamp=site.clock.stamp(), actor=by.name)
            site.record_sentence(by, "made a backup")
        site.db.sqlite.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        archive.writestr(MANIFEST, msgspec.json.encode(Manifest(BACKUP_VERSION, site.clock.now())))
        archive.write(scratch / DATABASE, DATABASE)
        archive.write(site.folder.certificate, CERTIFICATE)
        for (name,) in copy.execute("SELECT file FROM photos"):
            archive.write(site.folder.photos / name, f"photos/{name}", zipfile.ZIP_STORED)


def restore(backup: Path, root: Path) -> tuple[datetime, Path | None]:
    """When the backup was made, and where a site that was at `root` has been moved to."""
    root, aside = root.resolve(), None
    has_site = (root / DATABASE).exists()
    if root.exists() and not has_site and (not root.is_dir() or entries(root)):
        raise FacevoteError(f"{root} is in use, and is no site: name a new or empty folder")
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(root, wait=False)) if has_site else None
        except BlockingIOError:
            raise FacevoteError(f"the console of {root} is running: stop it first") from None
        draft = Path(tempfile.mkdtemp(prefix=".restoring-", dir=private_folder(root.parent)))
        stack.callback(shutil.rmtree, draft, ignore_errors=True)
        made = _unpack(backup, draft)
        with closing(Site(draft)) as site:
            _check_whole(site, backup)
            _make_wary(site, made)
            if has_site:
                _carry_over(site, root)
        if has_site:
            root.rename(
                aside := root.with_name(f"{root.name}.before-{time.strftime('%Y%m%d-%H%M%S')}")
            )
        elif root.exists():
            shutil.rmtree(root)  # it holds only a system's hidden clutter
        draft.rename(root)
        sync_folder(root.parent)
    return made, aside


def confirm(site: Site, by: Actor) -> None:
    """An owner has checked the restored site."""
    with site.db.write():
        site.db.set_fact("restored", None)
        site.db.run("UPDATE people SET held = 0 WHERE held")
        site.record_sentence(by, "checked the site after a restore")


def _unpack(backup: Path, into: Path) -> datetime:
    try:
        with zipfile.ZipFile(backup) as archive:
            manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
            if manifest.version > BACKUP_VERSION:
                raise FacevoteError(f"{backup} was made by a newer facevote; upgrade this one")
            if sum(each.file_size for each in archive.infolist()) > shutil.disk_usage(into).free:
                raise FacevoteError(f"there is no room for {backup} in {into.parent}")
            photos = [x for x in archive.namelist() if x == f"photos/{Path(x).name}"]
            private_folder(into / "photos")
            for name in (DATABASE, CERTIFICATE, *photos):
                with archive.open(name) as packed, replacing(into / name) as file:
                    shutil.copyfileobj(packed, file)
            return manifest.made
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, msgspec.DecodeError):
        raise FacevoteError(f"{backup} is damaged, cut short, or no facevote backup") from None


def _check_whole(site: Site, backup: Path) -> None:
    present = set(entries(site.folder.photos))
    if not (site.id and present >= set(site.db.column("SELECT file FROM photos"))):
        raise FacevoteError(f"{backup} is not whole: photos are missing from it")


def _make_wary(site: Site, made: datetime) -> None:
    """Each door is asked what it knows before it is told anything."""
    with site.db.write():
        site.db.run("DELETE FROM sessions")
        site.db.run("DELETE FROM links")
        site.db.run("UPDATE doors SET must_reconcile = secret NOT NULL, model = NULL, code = NULL")
        site.db.run("DELETE FROM facts WHERE name IN ('empty model', 'failure')")
        site.db.set_fact("restored", made.timestamp())
        site.record_sentence(
            reconciling.RESTORE,
            "put back a backup",
            detail=f"of {made:%Y-%m-%d %H:%M} UTC",
            retrain=True,
        )


def _carry_over(site: Site, root: Path) -> None:
    """From the site that is being replaced: everything by which it keeps someone out."""
    try:
        later = Site(root)
        with closing(later):
            if later.id == site.id:
                _follow(site, later)
    except (FacevoteError, sqlite3.DatabaseError):  # damaged, which is why it is being replaced
        return


def _follow(site: Site, later: Site) -> None:
    snapshot, known = (
        later.revisions.current(),
        {x["id"]: x for x in later.db.all("SELECT * FROM doors")},
    )
    for door in site.db.all("SELECT * FROM doors"):
        if door["id"] in known and known[door["id"]]["state"] != "unpaired":
            reconciling.follow(site, door, snapshot.issue(door["id"]).data)
    with site.db.write():
        reconciling.erase_again(site, later.db.column("SELECT id FROM erased"))
        reconciling.hold(site, later.db.column("SELECT id FROM people WHERE revoked"))
        for table in ("accounts", "tokens", "webhooks"):
            site.db.run(f"DELETE FROM {table}")
            for row in later.db.all(f"SELECT * FROM {table}"):
                site.db.insert(table, **row)
        for id in known.keys() & set(site.db.column("SELECT id FROM doors")):
            pairing = {name: known[id][name] for name in ("state", "secret", "bearer")}
            site.db.update("doors", id, must_reconcile=bool(pairing["secret"]), **pairing)
        site.db.run(
            "DELETE FROM admissions WHERE door IN (SELECT id FROM doors WHERE state = 'unpaired')"
        )
        site.db.run("UPDATE doors SET infrared_face = 0 WHERE state = 'unpaired'")
        site.db.run("UPDATE webhooks SET sent = (SELECT coalesce(max(id), 0) FROM events)")
    site.forget_deleted()
