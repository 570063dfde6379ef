"""The roll call's list, for a program such as a screen at the assembly point."""

from datetime import datetime, tzinfo

from msgspec import Struct

from facevote_console.roll_call import calls, gaps
from facevote_console.roll_call.gaps import Cause
from facevote_console.roll_call.listing import Entry
from facevote_console.web.api.shapes import api
from facevote_console.web.request import ConsoleRequest


class Listed(Struct):
    name: str
    guest: bool
    seen: datetime | None  # their last grant; None if they were only added by hand
    door_id: str | None
    way_out: bool
    accounted_for: bool


class RollCall(Struct):
    began: datetime | None  # None while no roll call is under way
    items: list[Listed]
    gaps: dict[Cause, list[str]]  # the names of the doors for whose sake the list may lack someone
    is_time_known: bool


@api("GET", "/roll-call", "viewer")
def get_roll_call(request: ConsoleRequest) -> RollCall:
    site, zone = request.site, request.site.zone
    call = calls.current(site)
    found = calls.read(site, call)
    return RollCall(
        datetime.fromtimestamp(call["began"], zone) if call else None,
        [_listed(entry, zone) for entry in found.listed],
        gaps.of_doors(site, found.since),
        site.clock.is_known(),
    )


def _listed(entry: Entry, zone: tzinfo) -> Listed:
    seen = entry.seen
    return Listed(
        entry.name,
        guest=bool(seen and seen.is_guest),
        seen=datetime.fromtimestamp(seen.stamp, zone) if seen else None,
        door_id=seen.door if seen else None,
        way_out=entry.has_left,
        accounted_for=entry.is_accounted_for,
    )
