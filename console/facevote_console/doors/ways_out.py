"""Marking a door as a way out, at which a grant means that the person left."""

from collections.abc import Mapping
from typing import Any

from facevote_console.changes.roll_call import WAY_OUT_MARKED, WAY_OUT_UNMARKED
from facevote_console.db.tables.doors import DOORS
from facevote_console.doors import doors
from facevote_console.site.core import Actor, Site
from facevote_console.site.edits import edited_fields


def mark(site: Site, by: Actor, id: str, is_way_out: bool) -> None:
    kind = WAY_OUT_MARKED if is_way_out else WAY_OUT_UNMARKED
    doors.switch(site, by, id, "way_out", is_way_out, kind)


def save(site: Site, by: Actor, id: str, opened: Mapping[str, Any], is_ticked: bool) -> None:
    with site.db.write():
        current = {"way_out": site.row(DOORS, id)["way_out"]}
        if edited_fields(opened, {"way_out": is_ticked}, current):
            mark(site, by, id, is_ticked)
