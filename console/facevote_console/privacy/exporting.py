"""Handing someone all that the site holds about them."""

import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, cast

import msgspec
from sqlalchemy import select

from facevote.media.content import is_video
from facevote_console.access import groups
from facevote_console.changes.people import PERSON_EXPORTED
from facevote_console.db.database import Row
from facevote_console.db.tables.alerts import CHOSEN_PEOPLE
from facevote_console.db.tables.faces import SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.faces import new_files
from facevote_console.history import changes, history
from facevote_console.people import consents, gallery, kept_out, keys, people, photos
from facevote_console.privacy import exported_sightings
from facevote_console.roll_call import marking
from facevote_console.site.core import Actor, Site


def export(site: Site, by: Actor, id: str, file: BinaryIO) -> None:
    """Write someone's data to `file`, as a ZIP archive."""
    with site.db.write():
        site.row(PEOPLE, id)
        site.record(by, PERSON_EXPORTED, person=id)
    with zipfile.ZipFile(file, "w") as archive:
        theirs = [*photos.of(site, id), *kept_out.photos_of(site, id)]
        left_out = [row["id"] for row in theirs if not _add_photo(site, row, archive)]
        _add_records(site, id, left_out, archive)


def _add_photo(site: Site, row: Row, archive: zipfile.ZipFile) -> bool:
    """Return False if it cannot be added. One from before photos were stripped is stripped now."""
    source = gallery.source(site, row)
    with site.folder.scratch() as scratch:
        path: Path | None = source.path
        if not row["is_stripped"]:
            source = source._replace(cache=scratch)
            if is_video(source.path):
                new_files.decode(site.inspector, site.tools, [source])
            path = new_files.stripped(site.inspector, source)
        if path is None or not path.exists():  # it may just have been deleted
            return False
        archive.write(path, f"photos/{_name_of(path)}")
        return True


def _name_of(path: Path) -> str:
    """An older photo that became a PNG when it was stripped is still stored under its old name."""
    with path.open("rb") as file:
        return f"{path.stem}.png" if file.read(4) == b"\x89PNG" else path.name


def _add_records(site: Site, id: str, left_out: list[str], archive: zipfile.ZipFile) -> None:
    with site.db.read():
        about = _about(site, id) | {"photos_left_out": left_out}
        about |= exported_sightings.add(site, id, archive)
        archive.writestr("about.json", msgspec.json.format(msgspec.json.encode(about)))
        with archive.open("visits.csv", "w") as sheet:
            history.export(site, history.Filter(person=id), cast(BinaryIO, sheet))
        visits = select(EVENTS.c.id).where(EVENTS.c.person == id)
        snapshots = select(SNAPSHOTS.c.event, SNAPSHOTS.c.jpeg).where(SNAPSHOTS.c.event.in_(visits))
        for snapshot in site.db.execute(snapshots):
            archive.writestr(f"snapshots/{snapshot.event}.jpg", snapshot.jpeg)


def _about(site: Site, id: str) -> dict[str, Any]:
    row = site.row(PEOPLE, id)
    consented = row["consented"]
    return msgspec.to_builtins(people.get(site, id)) | {
        "consented": datetime.fromtimestamp(consented, UTC) if consented else None,
        "consents": [_consent(each) for each in consents.of(site, id)],
        "has_withdrawn_face": consents.has_withdrawn(site, id),
        "learns": row["learns"],
        "recipients_of_arrivals": site.db.count(CHOSEN_PEOPLE, CHOSEN_PEOPLE.c.person == id),
        "listed_name": row["listed_name"],
        "groups": sorted(groups.of(site, id), key=lambda group: group.id),
        "keys": [{"kind": row["kind"], "label": row["label"]} for row in keys.of(site, id)],
        "roll_call": marking.about(site, id),
        "changes": changes.matching(site, CHANGES.c.person == id, limit=None),
    }


def _consent(given: consents.Consent) -> dict[str, Any]:
    return msgspec.to_builtins(given) | {"note": given.about_words}
