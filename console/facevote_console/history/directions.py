"""Whether a grant that has just arrived was on the way in or on the way out."""

from functools import cached_property

from sqlalchemy import select

from facevote_access.protocol import Logged
from facevote_console.changes.roll_call import WAY_OUT_MARKED
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.site import CHANGES
from facevote_console.site.core import Site

NEVER = float("inf")


class Directions:
    def __init__(self, site: Site, door: str) -> None:
        self._site, self._door = site, door

    def is_way_out(self, event: Logged, stamp: float) -> bool:
        """A door says so itself. For one that is too old, its mark counts from when it was made."""
        if event.event != "granted":
            return False
        return stamp >= self._marked if event.way_out is None else event.way_out

    @cached_property
    def _marked(self) -> float:
        if not self._site.row(DOORS, self._door)["way_out"]:
            return NEVER
        marks = CHANGES.c.door == self._door, CHANGES.c.kind == WAY_OUT_MARKED.name
        latest = select(CHANGES.c.stamp).where(*marks).order_by(CHANGES.c.id.desc()).limit(1)
        return self._site.db.scalar(latest) or NEVER
