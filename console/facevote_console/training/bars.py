"""Keeping a person's face withheld from each door, until it confirms a model without the wrong one.

Such a withholding is a *bar*. Most begin in `people/withheld_faces.py`.
"""

from sqlalchemy import delete, insert, select, true

from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import BARRED_AT_DOORS, DISOWNED_FACES
from facevote_console.site.core import Site
from facevote_console.site.snapshot import SiteSnapshot

DOORS_WITH_BARS = select(DOORS).where(DOORS.c.id.in_(select(BARRED_AT_DOORS.c.door)))


def leave_to_each_door(site: Site, trained_version: int | None) -> None:
    """Keep the bars only until each door has its new model. Call it in the write that publishes."""
    if trained_version != site.db.fact("faces"):
        return  # these models may be older than the reason for a bar
    at_each_door = (
        select(DISOWNED_FACES.c.person, DOORS.c.id)
        .join(DOORS, true())
        .where(DOORS.c.secret.is_not(None))
    )
    keep = insert(BARRED_AT_DOORS).prefix_with("OR IGNORE")
    site.db.execute(keep.from_select(["person", "door"], at_each_door))
    site.db.execute(delete(DISOWNED_FACES))


def lift_where_confirmed(site: Site) -> None:
    """Lift the bars at each door that is running its newest model."""
    db = site.db
    doors = db.rows(DOORS_WITH_BARS)
    if not doors:
        return
    snapshot = site.revisions.current()
    confirmed = [door["id"] for door in doors if _has_confirmed(site, door, snapshot)]
    if not confirmed:
        return
    with db.write():
        if db.fact("number") == snapshot.number:  # or the bars may be for a still newer model
            db.execute(delete(BARRED_AT_DOORS).where(BARRED_AT_DOORS.c.door.in_(confirmed)))
            site.advance()


def _has_confirmed(site: Site, door: Row, snapshot: SiteSnapshot) -> bool:
    """Only a running door counts, and a copy of it cannot speak for it."""
    connection = site.presence.connections[door["id"]]
    status = connection.live
    if status is None or connection.is_copied:
        return False
    issued = snapshot.issue(door["id"])
    return (status.revision, status.model) == (issued.digest, issued.model)
