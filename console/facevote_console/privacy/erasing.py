"""Someone's data: handing it to them, and erasing it."""

import zipfile
from datetime import UTC, datetime
from typing import BinaryIO

import msgspec

from facevote_access.redaction import QUOTING, without
from facevote_console.access import groups
from facevote_console.changes.people import PERSON_ERASED
from facevote_console.history import changes, history
from facevote_console.people import keys, people, photos
from facevote_console.site.core import Actor, Site
from facevote_models.names import name_key


def export(site: Site, by: Actor, id: str, file: BinaryIO) -> None:
    """As a ZIP file."""
    with site.db.write():
        site.record_sentence(by, "exported the data of {}", site.row("people", id)["id"])
    with site.db.read(), zipfile.ZipFile(file, "w") as archive:
        person, consented = people.get(site, id), site.row("people", id)["consented"]
        about = msgspec.to_builtins(person) | {
            "consented": consented and datetime.fromtimestamp(consented, UTC),
            "groups": [groups.get(site, group) for group in person.groups],
            "keys": [{x: row[x] for x in ("kind", "ending")} for row in keys.of(site, id)],
            "changes": changes.latest(site, person=id, limit=-1),
        }
        archive.writestr("about.json", msgspec.json.format(msgspec.json.encode(about)))
        with archive.open("visits.csv", "w") as sheet:
            history.export(site, history.Filter(person=id), sheet)  # type: ignore[arg-type]
        for row in photos.of(site, id):
            archive.write(site.folder.photos / row["file"], f"photos/{row['file']}")
        theirs = "event IN (SELECT id FROM events WHERE person = ?)"
        for event, jpeg in site.db.run(f"SELECT event, jpeg FROM snapshots WHERE {theirs}", id):
            archive.writestr(f"snapshots/{event}.jpg", jpeg)


def erase(site: Site, by: Actor, id: str) -> int:
    """Returns how many backups may still hold them. Each door erases them when it next calls."""
    with site.db.write():
        backups = delete(site, by, id)
    discard_models(site)
    site.forget_deleted()
    return backups


def delete(site: Site, by: Actor, id: str) -> int:
    """The database's part, inside a write."""
    db, person = site.db, site.row("people", id)
    renames = "SELECT before ->> 'name' FROM changes WHERE person = ? AND kind = 'person-renamed'"
    for name in {person["name"], *db.column(renames, id)}:
        if db.value("SELECT id FROM people WHERE key = ?", name_key(name)) in (id, None):
            _strike_out(site, name)
    db.run(
        "DELETE FROM snapshots WHERE event IN (SELECT id FROM events WHERE nearest = ?1) "
        "OR answer IN (SELECT id FROM answers WHERE person = ?1)",
        id,
    )
    db.run("UPDATE events SET score = NULL WHERE nearest = ?", id)
    site.forget_details(id)
    db.run("DELETE FROM people WHERE id = ?", id)
    db.run("REPLACE INTO erased VALUES (?, ?)", id, person["former"])
    # The models hold their codes. Each door keeps its own until the next is made.
    db.run("UPDATE doors SET model = NULL WHERE model IS NOT ?", db.fact("empty model"))
    site.record(by, PERSON_ERASED, person=id, retrain=True)
    return db.value("SELECT count(*) FROM backups WHERE stamp >= ?", person["created"])


def _strike_out(site: Site, name: str) -> None:
    """Where a door wrote it as text: before it had a console, or in a fault."""
    db, key = site.db, name_key(name)
    db.sqlite.create_function("name_key", 1, lambda text: text and name_key(text))
    named = "(name IS NOT NULL OR nearest_name IS NOT NULL)"
    theirs = f"events WHERE {named} AND ? IN (name_key(name), name_key(nearest_name))"
    theirs += " AND NOT EXISTS (SELECT 1 FROM passes WHERE id = other_id)"
    db.run(f"INSERT OR IGNORE INTO erased SELECT other_id, NULL FROM {theirs}", key)
    db.run(f"DELETE FROM {theirs}", key)
    texts = db.all(f"SELECT DISTINCT event, reason FROM events WHERE code IN {QUOTING}")
    for event, reason in texts:
        if (struck := without(name, event, reason)) != reason:
            where = f"code IN {QUOTING} AND event = ? AND reason = ?"
            db.run(f"UPDATE events SET reason = ? WHERE {where}", struck, event, reason)


def discard_models(site: Site) -> None:
    """Those that no door is to have."""
    wanted = {*site.db.column("SELECT model FROM doors"), site.db.fact("empty model")}
    for path in site.folder.models.glob("*.onnx"):
        if path.stem not in wanted:
            path.unlink(missing_ok=True)
