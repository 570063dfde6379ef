"""Handing someone all that the site holds about them."""

import zipfile
from datetime import UTC, datetime
from typing import Any, BinaryIO, cast

import msgspec
from sqlalchemy import select

from facevote_console.access import groups
from facevote_console.changes.people import PERSON_EXPORTED
from facevote_console.db.tables.faces import SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.history import changes, history
from facevote_console.people import consents, keys, people, photos
from facevote_console.site.core import Actor, Site


def export(site: Site, by: Actor, id: str, file: BinaryIO) -> None:
    """Write someone's data to `file`, as a ZIP archive."""
    with site.db.write():
        site.row(PEOPLE, id)
        site.record(by, PERSON_EXPORTED, person=id)
    with site.db.read(), zipfile.ZipFile(file, "w") as archive:
        archive.writestr("about.json", msgspec.json.format(msgspec.json.encode(_about(site, id))))
        with archive.open("visits.csv", "w") as sheet:
            history.export(site, history.Filter(person=id), cast(BinaryIO, sheet))
        for row in photos.of(site, id):
            archive.write(site.folder.photos / row["file"], f"photos/{row['file']}")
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
        "listed_name": row["listed_name"],
        "groups": sorted(groups.of(site, id), key=lambda group: group.id),
        "keys": [{"kind": row["kind"], "label": row["label"]} for row in keys.of(site, id)],
        "changes": changes.matching(site, CHANGES.c.person == id, limit=None),
    }


def _consent(given: consents.Consent) -> dict[str, Any]:
    return msgspec.to_builtins(given) | {"note": given.about_words}
