"""Reading sightings' codes in a worker, which has no `Database` and must change nothing."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

QUERY = "SELECT id, cells FROM sightings WHERE id IN (SELECT value FROM json_each(?))"


def read_cells(database: Path, ids: list[str]) -> dict[str, bytes]:
    """Return the codes by id. A sighting that has been deleted is left out."""
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        return dict(connection.execute(QUERY, [json.dumps(ids)]))
