"""Holding a door open, locking it now, and evacuating the site."""

from litestar.params import FromPath, JSONBody
from msgspec import Struct

from facevote_console.doors import doors, evacuation, holds
from facevote_console.doors.doors import Door
from facevote_console.site.openings import Evacuation
from facevote_console.web.api.shapes import api
from facevote_console.web.request import ConsoleRequest


class Hold(Struct, forbid_unknown_fields=True):
    minutes: float


class EvacuationState(Struct):
    evacuation: Evacuation | None
    unconfirmed: list[str]  # the ids of the doors that have yet to confirm it, or its end


@api("POST", "/doors/{id:str}/hold", "manager", status_code=202)
def hold_door(request: ConsoleRequest, id: FromPath[str], data: JSONBody[Hold]) -> None:
    holds.hold(request.site, request.actor, id, data.minutes)


@api("POST", "/doors/{id:str}/lock", "manager", status_code=202)
def lock_door(request: ConsoleRequest, id: FromPath[str]) -> Door:
    holds.lock_now(request.site, request.actor, id)
    return doors.get(request.site, id)


@api("GET", "/evacuation", "viewer")
def get_evacuation(request: ConsoleRequest) -> EvacuationState:
    return _state(request)


@api("POST", "/evacuation", "manager", status_code=202)
def evacuate(request: ConsoleRequest) -> EvacuationState:
    evacuation.start(request.site, request.actor)
    return _state(request)


@api("POST", "/evacuation/renew", "manager", status_code=202)
def renew(request: ConsoleRequest) -> EvacuationState:
    evacuation.renew(request.site, request.actor)
    return _state(request)


@api("DELETE", "/evacuation", "manager", status_code=202)
def give_all_clear(request: ConsoleRequest) -> EvacuationState:
    evacuation.all_clear(request.site, request.actor)
    return _state(request)


def _state(request: ConsoleRequest) -> EvacuationState:
    site = request.site
    unconfirmed = [door.id for door in evacuation.unconfirmed(site, doors.every(site))]
    return EvacuationState(evacuation.current(site), unconfirmed)
