"""Taking uploaded lists and photos into an import that waits."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from facevote.media.folders import is_document
from facevote_console.errors import Refused, TooLarge
from facevote_console.importers import drafts
from facevote_console.importers.drafts import MAX_PHOTOS, Draft
from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.lists.sheet import read_sheet
from facevote_console.importers.photo_sets import is_clutter
from facevote_console.importers.uploads import blaming
from facevote_console.people.photos import Upload
from facevote_console.site.core import Actor, Site, new_id
from facevote_models.names import printable

LONGEST_PATH = 500


def begin(
    site: Site, by: Actor, sheet: Upload | None, photos: Sequence[Upload], to_come: int
) -> str:
    """Store these files as a new import, and return its id."""
    with drafts.beginning(site, by) as id:
        add_files(site, by, id, sheet, photos, to_come)
    return id


def add_files(
    site: Site, by: Actor, id: str, sheet: Upload | None, photos: Sequence[Upload], to_come: int
) -> None:
    """Add photos to an import, or give it a list in the place of any that it has."""
    if not (sheet or photos):
        raise Refused("Choose a list, or some photos.", "file")
    with drafts.editing(site, by, id) as draft:
        if sheet:
            _take_list(drafts.folder(site, draft), draft, sheet)
        if photos:
            _take_photos(drafts.folder(site, draft), draft, photos)
        if photos or to_come:
            draft.to_come = to_come
        draft.photo_choices = None


def _take_list(path: Path, draft: Draft, sheet: Upload) -> None:
    file = _store(path, sheet)
    with blaming(sheet, file, "file"):
        headings = read_sheet(file).headings
    meanings = draft.choices.meanings if headings == draft.headings else None
    draft.choices, draft.has_options = Choices(meanings=meanings), False
    draft.list_name, draft.list_file = printable(sheet.name)[-200:], file.name
    draft.headings = headings


def _take_photos(path: Path, draft: Draft, photos: Sequence[Upload]) -> None:
    if len(draft.photos) + len(photos) > MAX_PHOTOS:
        raise TooLarge(f"One import can have at most {MAX_PHOTOS:,} photos.")
    for photo in photos:
        name = printable(photo.name)[:LONGEST_PATH].strip("/")
        if PurePosixPath(name).name and not is_clutter(name):
            file = _store(path, photo)
            if not is_document(str(file)):
                draft.photos[name] = file.name


def _store(path: Path, upload: Upload) -> Path:
    ending = PurePosixPath(upload.name).suffix.lower()
    file = path / (new_id() + (ending if re.fullmatch(r"\.[a-z0-9]{1,5}", ending) else ""))
    upload.save(file)
    return file
