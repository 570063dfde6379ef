"""Judging uploaded photos and clips, and storing those that pass."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import BinaryIO, NamedTuple

from facevote_console.db.tables.faces import PHOTOS, THUMBNAILS
from facevote_console.errors import Conflict, Refused
from facevote_console.faces import new_files
from facevote_console.faces.tasks import Inspection
from facevote_console.faces.values import Source, Verdict
from facevote_console.limits import MAX_FILES_AT_ONCE
from facevote_console.people import gallery
from facevote_console.site.core import Site, new_id
from facevote_models.names import printable
from facevote_models.private import replacing, sync_folder
from facevote_models.schema import MAX_PHOTOS_EACH


class Upload(NamedTuple):
    name: str
    content: BinaryIO | Path
    is_aligned: bool = False

    def save(self, path: Path) -> None:
        given = self.content.open("rb") if isinstance(self.content, Path) else self.content
        with given, replacing(path) as file:
            shutil.copyfileobj(given, file)


class Outcome(NamedTuple):
    name: str  # of the file, which is not stored
    id: str | None  # if it was kept
    faces: int
    reason: str | None
    thumbnail: bytes | None


class Batch(NamedTuple):
    """Files that have been judged, and are stored only if `keep` is called."""

    site: Site
    sources: list[Source]
    outcomes: list[Outcome]

    @property
    def kept(self) -> list[str]:
        """The ids of those that passed."""
        return [each.id for each in self.outcomes if each.id]

    def keep(self, is_pending: bool = False, **columns: str | int | None) -> None:
        """Store those that passed. Call it in a write, or a sweep may take files with no row."""
        db, folder = self.site.db, self.site.folder
        for source, outcome in zip(self.sources, self.outcomes):
            if not outcome.id:
                continue
            source.path.rename(folder.photos / source.path.name)
            for entry in source.cache.iterdir():
                entry.rename(folder.faces / entry.name)
            db.insert(
                PHOTOS,
                id=source.id,
                file=source.path.name,
                faces=outcome.faces,
                created=self.site.clock.stamp(),
                is_aligned=source.is_aligned,
                is_pending=is_pending,
                is_stripped=True,
                **columns,
            )
            db.insert(THUMBNAILS, photo=source.id, jpeg=outcome.thumbnail)
        sync_folder(folder.photos)


@contextmanager
def judged(
    site: Site, uploads: Sequence[Upload], person: str | None, will_wait: bool = False
) -> Iterator[Batch]:
    """Judge files as more photos of `person` or, with None, as a face to keep out."""
    if not uploads:
        raise Refused("Choose a photo or a clip.", "file")
    if len(uploads) > MAX_FILES_AT_ONCE:
        raise Refused(f"Choose at most {MAX_FILES_AT_ONCE} files at a time.", "file")
    if person and site.db.count(PHOTOS, PHOTOS.c.person == person) + len(uploads) > MAX_PHOTOS_EACH:
        raise Conflict(f"One person can have at most {MAX_PHOTOS_EACH:,} photos.", "file")
    with site.folder.scratch() as scratch:
        new = [_stage(upload, scratch) for upload in uploads]
        verdicts = _verdicts(site, new, person, will_wait)
        batch = Batch(site, [], [])
        for upload, staged in zip(uploads, new):
            source, verdict = _stripped(site, staged, verdicts[staged.id])
            batch.sources.append(source)
            batch.outcomes.append(_outcome(upload, staged, verdict))
        yield batch


def _stripped(site: Site, staged: Source, verdict: Verdict) -> tuple[Source, Verdict]:
    """Put in a passed file's place one that cannot say where it was taken, or else fail it."""
    if not verdict.faces:
        return staged, verdict
    if path := new_files.stripped(site.inspector, staged, verdict.smallest_face):
        return staged._replace(path=path), verdict
    return staged, Verdict(0, new_files.TOO_LARGE, verdict.thumbnail)


def _verdicts(
    site: Site, new: list[Source], person: str | None, will_wait: bool
) -> dict[str, Verdict]:
    tools = site.tools
    problems = new_files.decode(site.inspector, tools, new)
    decoded = [source for source in new if source.id not in problems]
    old = None
    if person:  # read only now, since a clip's decoding may have taken minutes
        approved = gallery.PHOTOS_IN_ORDER.where(PHOTOS.c.person == person, ~PHOTOS.c.is_pending)
        old = [gallery.source(site, photo) for photo in site.db.rows(approved)]
    verdicts = site.inspector.do(Inspection(tools, decoded, old, will_wait)) if decoded else []
    refused = {id: Verdict(0, problem, None) for id, problem in problems.items()}
    return refused | {source.id: verdict for source, verdict in zip(decoded, verdicts)}


def _stage(upload: Upload, scratch: Path) -> Source:
    id, ending = new_id(), PurePath(upload.name).suffix.lower()
    if not re.fullmatch(r"\.[a-z0-9]{1,5}", ending):
        ending = ".bin"
    path, cache = scratch / (id + ending), scratch / id
    upload.save(path)
    cache.mkdir()
    return Source(id, path, cache, upload.is_aligned)


def _outcome(upload: Upload, staged: Source, verdict: Verdict) -> Outcome:
    reason = verdict.reason and verdict.reason.replace(str(staged.path), "the file")
    kept = staged.id if verdict.faces else None
    return Outcome(printable(upload.name)[-200:], kept, verdict.faces, reason, verdict.thumbnail)
