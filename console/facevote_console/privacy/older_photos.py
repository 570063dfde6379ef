"""Stripping the photos that an earlier version stored with their location."""

import logging
from collections.abc import Sequence

from sqlalchemy import select

from facevote.media.content import is_video
from facevote_console.db.database import Row
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.faces import new_files
from facevote_console.people import gallery
from facevote_console.site.core import Site
from facevote_models.private import sync_folder

logger = logging.getLogger(__name__)


def unstripped(site: Site) -> Sequence[Row]:
    return site.db.rows(select(PHOTOS).where(~PHOTOS.c.is_stripped))


def strip(site: Site, photo: Row) -> bool:
    """Put an exact copy of a photo's pixels in its file's place. Return False if there is none.

    The file keeps its name and its cached faces, so a training or a backup may read it meanwhile.
    One rename replaces it, and if a crash comes before that is noted, it is only stripped again.
    """
    stored = gallery.source(site, photo)
    if not stored.path.is_file() or is_video(stored.path):  # a clip would lose frames
        return False
    with site.folder.scratch() as scratch:
        copy = new_files.stripped(site.inspector, stored._replace(cache=scratch), is_exact=True)
        with site.db.write():
            if not site.db.has(PHOTOS, PHOTOS.c.id == stored.id):  # it was erased meanwhile
                return False
            if copy is None:
                logger.warning("%s could not be stripped, and may hold a location.", stored.path)
                return False
            if copy != stored.path:
                copy.replace(stored.path)
                sync_folder(site.folder.photos)
            site.db.update(PHOTOS, stored.id, is_stripped=True)
    return True
