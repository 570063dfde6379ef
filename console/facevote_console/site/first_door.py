"""The first door that a site ever had, which a pass opens if it names no doors.

No later door takes its place, even if it is removed: nobody chose that one.
"""

import json

from sqlalchemy import select, update

from facevote_console.db.tables.access import PASSES
from facevote_console.db.tables.site import CHANGES
from facevote_console.site.core import Site

FIRST_ADDED = select(CHANGES.c.door).where(CHANGES.c.door.is_not(None)).order_by(CHANGES.c.id)


def id_of(site: Site) -> str | None:
    """Return its id, even if it is gone. It is None until a door has been added."""
    return site.db.scalar(FIRST_ADDED.limit(1))


def take_waiting_passes(site: Site, new_door: str) -> None:
    """Give a new door the passes that were made before there was any, if it is the first."""
    if id_of(site) in (None, new_door):
        waiting = update(PASSES).where(PASSES.c.doors == "[]")
        site.db.execute(waiting.values(doors=json.dumps([new_door])))
