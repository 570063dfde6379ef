"""The part of someone's export that says what doors have learnt of them."""

import zipfile
from datetime import UTC, datetime
from typing import Any

import numpy as np
from sqlalchemy import Table, select

from facevote_access.sightings import CELLS_SHAPE, CELLS_TYPE
from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.learning import SIGHTINGS, VISIT_SCORES
from facevote_console.site.core import Site


def add(site: Site, person: str, archive: zipfile.ZipFile) -> dict[str, Any]:
    """Add their sightings' codes and pictures to `archive`, and return what describes them."""
    sightings = []
    for number, row in enumerate(_rows(site, SIGHTINGS, person), 1):
        about = {"kind": row["kind"], "pending": row["state"] in ("new", "pending")}
        # With no key and no manager's word behind it, the face may well be a stranger's.
        may_be_anothers = row["kind"] == "offer" and about["pending"]
        files = [] if may_be_anothers else _add_files(row, f"sightings/{number}", archive)
        sightings.append(_visit(row) | about | {"files": files})
    scores = [_visit(row) for row in _rows(site, VISIT_SCORES, person)]
    return {"sightings": sightings, "scores": scores}


def _rows(site: Site, table: Table, person: str) -> list[Row]:
    query = select(table, DOORS.c.name).join(DOORS, DOORS.c.id == table.c.door)
    return list(site.db.rows(query.where(table.c.person == person).order_by(table.c.stamp)))


def _visit(row: Row) -> dict[str, Any]:
    time = datetime.fromtimestamp(row["stamp"], UTC)
    return {"time": time, "door": row["name"], "score": row["score"]}


def _add_files(row: Row, stem: str, archive: zipfile.ZipFile) -> list[str]:
    code, picture = f"{stem}.npy", f"{stem}.jpg"
    with archive.open(code, "w") as file:
        np.save(file, np.frombuffer(row["cells"], CELLS_TYPE).reshape(CELLS_SHAPE))
    if not row["picture"]:
        return [code]
    archive.writestr(picture, row["picture"])
    return [code, picture]
