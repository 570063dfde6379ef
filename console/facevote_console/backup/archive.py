"""A site as one ZIP file. Models and cached faces are left out, and made again.

What doors have learnt is left out too, so that no restore can bring back what was forgotten.
"""

import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct
from sqlalchemy import select

from facevote.media.folders import entries
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.learning import DOOR_ENROLMENTS, SIGHTINGS, TAUGHT, VISIT_SCORES
from facevote_console.site.core import Site
from facevote_console.storage.folder import CERTIFICATE, DATABASE
from facevote_console.storage.locks import locked
from facevote_models.errors import FacevoteError
from facevote_models.private import private_folder, replacing

BACKUP_VERSION = 1
MANIFEST = "facevote-backup.json"


class Manifest(Struct):
    version: int
    made: datetime


def pack(site: Site, file: BinaryIO) -> None:
    """Write the site as it is at one moment, while it goes on working."""
    with (
        site.folder.scratch() as scratch,
        locked(site.folder.photos),  # no photo's file is deleted meanwhile
        closing(sqlite3.connect(scratch / DATABASE)) as copy,
        zipfile.ZipFile(
            file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive,
    ):
        with site.db.read():
            photos = site.db.scalars(select(PHOTOS.c.file))
            site.db.sqlite.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        _leave_out_learning(copy)
        archive.writestr(MANIFEST, msgspec.json.encode(Manifest(BACKUP_VERSION, site.clock.now())))
        archive.write(scratch / DATABASE, DATABASE)
        archive.write(site.folder.certificate, CERTIFICATE)
        for name in photos:
            archive.write(site.folder.photos / name, f"photos/{name}", zipfile.ZIP_STORED)


def _leave_out_learning(copy: sqlite3.Connection) -> None:
    copy.execute("PRAGMA secure_delete = ON")
    with copy:
        for table in (SIGHTINGS, VISIT_SCORES, TAUGHT, DOOR_ENROLMENTS):
            copy.execute(f"DELETE FROM {table.name}")


def unpack(backup: Path, into: Path) -> datetime:
    """Write a backup's files into an empty folder, and return when it was made."""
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


def check_whole(site: Site, backup: Path) -> None:
    present = set(entries(site.folder.photos))
    if not (site.id and present >= set(site.db.scalars(select(PHOTOS.c.file)))):
        raise FacevoteError(f"{backup} is not whole: photos are missing from it")
