"""People's photos and clips, and those of faces to keep out."""

import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import BinaryIO, NamedTuple

from sqlalchemy import func, select

from facevote.summary import plural
from facevote_console.auth.links import count_guess, find_link, spend_link
from facevote_console.db.database import Row
from facevote_console.db.tables.faces import PHOTOS, RESEMBLANCES
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import Conflict, Refused
from facevote_console.faces.tasks import Inspection, Source, Verdict
from facevote_console.limits import MAX_FILES_AT_ONCE
from facevote_console.people.people import record_consent
from facevote_console.site.core import Actor, Site, new_id
from facevote_models.names import printable
from facevote_models.private import replacing, sync_folder
from facevote_models.schema import MAX_PHOTOS_EACH

TRIES_A_LINK = 10  # in a quarter of an hour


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


def source(site: Site, row: Row) -> Source:
    path = site.folder.photos / row["file"]
    return Source(row["id"], path, site.folder.faces, bool(row["is_aligned"]))


def of(site: Site, person: str) -> list[Row]:
    return site.db.all("SELECT * FROM photos WHERE person = ? ORDER BY rowid", person)


def first(site: Site, person: str) -> str | None:
    return site.db.value(
        "SELECT id FROM photos WHERE person = ? AND is_pending = 0 LIMIT 1", person
    )


def thumbnail(site: Site, id: str) -> bytes:
    with site.db.read():
        query = "SELECT jpeg FROM thumbnails WHERE photo = ?"
        return site.db.value(query, site.row("photos", id)["id"])


class Batch(NamedTuple):
    """Files that have been judged, and are stored only if `keep` is called."""

    site: Site
    sources: list[Source]
    outcomes: list[Outcome]

    @property
    def kept(self) -> int:
        return sum(each.id is not None for each in self.outcomes)

    def keep(self, is_pending: bool = False, **owner: str | int | None) -> None:
        """Inside a write, so that no sweep takes the files before their rows are there."""
        db, folder = self.site.db, self.site.folder
        for each, outcome in zip(self.sources, self.outcomes):
            if outcome.id:
                for entry in each.cache.iterdir():
                    entry.rename(folder.faces / entry.name)
                each.path.rename(folder.photos / each.path.name)
                columns = {"file": each.path.name, "faces": outcome.faces, "created": time.time()}
                flags = {"is_aligned": each.is_aligned, "is_pending": is_pending}
                db.insert("photos", id=each.id, **columns, **flags, **owner)
                db.insert("thumbnails", photo=each.id, jpeg=outcome.thumbnail)
        sync_folder(folder.photos)


@contextmanager
def judged(site: Site, uploads: Sequence[Upload], person: str | None) -> Iterator[Batch]:
    """As more photos of `person` or, with None, as a face to keep out."""
    if not uploads:
        raise Refused("Choose a photo or a clip.", "file")
    if len(uploads) > MAX_FILES_AT_ONCE:
        raise Refused(f"Choose at most {MAX_FILES_AT_ONCE} files at a time.", "file")
    rows = of(site, person) if person else []
    if len(rows) + len(uploads) > MAX_PHOTOS_EACH:
        raise Conflict(f"One person can have at most {MAX_PHOTOS_EACH:,} photos.", "file")
    old = [source(site, row) for row in rows if not row["is_pending"]] if person else None
    with site.folder.scratch() as scratch:
        new = [_stage(upload, scratch) for upload in uploads]
        verdicts = site.inspector.do(Inspection(site.tools, new, old))
        yield Batch(site, new, [*map(_outcome, uploads, new, verdicts)])


def _stage(upload: Upload, scratch: Path) -> Source:
    ending = PurePath(upload.name).suffix.lower()
    path = scratch / (
        (id := new_id()) + (ending if re.fullmatch(r"\.[a-z0-9]{1,5}", ending) else ".bin")
    )
    upload.save(path)
    (cache := scratch / id).mkdir()
    return Source(id, path, cache, upload.is_aligned)


def _outcome(upload: Upload, staged: Source, verdict: Verdict) -> Outcome:
    reason = verdict.reason and verdict.reason.replace(str(staged.path), "the file")
    kept = staged.id if verdict.faces else None
    return Outcome(printable(upload.name)[-200:], kept, verdict.faces, reason, verdict.thumbnail)


def add(site: Site, by: Actor, person: str, uploads: Sequence[Upload]) -> list[Outcome]:
    check_consent(site, person)
    with judged(site, uploads, person) as batch, site.db.write():
        if batch.kept:
            batch.keep(person=site.row("people", person)["id"])
            site.record_sentence(
                by, f"added {plural(batch.kept, 'photo')} of {{}}", person, retrain=True
            )
    return batch.outcomes


def check_consent(site: Site, person: str) -> None:
    if not site.row("people", person)["consent"]:
        raise Conflict("Record their consent first.", "consent")


def enrol_oneself(site: Site, secret: str, uploads: Sequence[Upload]) -> list[Outcome]:
    """With their consent. The link is spent once a photo is kept, which then awaits approval."""
    person, by = find_link(site, "enrol", secret)["person"], Actor("the holder of a link")
    count_guess(site, {f"enrol {person}": TRIES_A_LINK})
    with judged(site, uploads, person) as batch, site.db.write():
        if batch.kept:
            spend_link(site, "enrol", secret)
            batch.keep(is_pending=True, person=person)
            record_consent(site, by, person, "given by themselves, through a link")
            site.record_sentence(
                by, f"sent {plural(batch.kept, 'photo')} of {{}} for approval", person
            )
    return batch.outcomes


def decide_pending(site: Site, by: Actor, person: str, photos: list[str], approve: bool) -> None:
    """Only the `photos` that were looked at."""
    verb = "UPDATE photos SET is_pending = 0" if approve else "DELETE FROM photos"
    statement = f"{verb} WHERE id = ? AND person = ? AND is_pending"
    with site.db.write():
        if not sum(site.db.run(statement, id, person).rowcount for id in photos):
            raise Conflict("Those photos are no longer waiting.")
        what = f"{'approved' if approve else 'declined'} the photos that {{}} sent"
        site.record_sentence(by, what, person, retrain=approve)
    site.forget_deleted()


def remove(site: Site, by: Actor, id: str) -> str | None:
    """Whose it was."""
    with site.db.write():
        person = site.row("photos", id)["person"]
        site.db.run("DELETE FROM photos WHERE id = ?", id)
        site.record_sentence(by, "deleted a photo of {}", person, retrain=True)
    site.forget_deleted()
    return person


def pending_warnings(site: Site, person_id: str) -> list[str]:
    """Return what a manager should know before approving the photos that this person sent."""
    query = (
        select(PEOPLE.c.name)
        .join(RESEMBLANCES, RESEMBLANCES.c.person == PEOPLE.c.id)
        .join(PHOTOS, PHOTOS.c.id == RESEMBLANCES.c.photo)
        .where(PHOTOS.c.person == person_id, PHOTOS.c.is_pending, PEOPLE.c.id != person_id)
        .group_by(PEOPLE.c.id)
        .order_by(func.max(RESEMBLANCES.c.score).desc())
    )
    return [
        f"These photos look like {name}. If you approve them, the doors may refuse both."
        for name in site.db.scalars(query)
    ]
