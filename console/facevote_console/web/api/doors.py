"""Doors."""

from litestar.params import FromPath, JSONBody
from msgspec import Struct

from facevote_console.doors import commands, doors, editing
from facevote_console.doors.doors import Door
from facevote_console.doors.editing import DoorPatch
from facevote_console.web.api.shapes import Items, api
from facevote_console.web.request import ConsoleRequest


class NewDoor(Struct, forbid_unknown_fields=True):
    name: str


class Pairing(Struct):
    id: str
    name: str
    code: str  # for `facevote pair`


@api("GET", "/doors", "viewer")
def list_doors(request: ConsoleRequest) -> Items[Door]:
    return Items([door for door in doors.every(request.site) if door.state != "unpaired"])


@api("POST", "/doors", "owner", status_code=201)
def add_door(request: ConsoleRequest, data: JSONBody[NewDoor]) -> Pairing:
    return _pairing(request, doors.add(request.site, request.actor, data.name))


@api("POST", "/doors/{id:str}/code", "owner")
def new_code(request: ConsoleRequest, id: FromPath[str]) -> Pairing:
    return _pairing(request, id)


def _pairing(request: ConsoleRequest, id: str) -> Pairing:
    code = doors.new_code(request.site, request.actor, id)
    return Pairing(id, doors.get(request.site, id).name, code)


@api("GET", "/doors/{id:str}", "viewer")
def get_door(request: ConsoleRequest, id: FromPath[str]) -> Door:
    return doors.get(request.site, id)


@api("PATCH", "/doors/{id:str}", "manager")
def change_door(request: ConsoleRequest, id: FromPath[str], data: JSONBody[DoorPatch]) -> Door:
    editing.apply_patch(request.site, request.actor, id, data)
    return doors.get(request.site, id)


@api("DELETE", "/doors/{id:str}", "owner", status_code=204)
def unpair_door(request: ConsoleRequest, id: FromPath[str]) -> None:
    doors.unpair(request.site, request.actor, id)


@api("POST", "/doors/{id:str}/unlock", "manager", status_code=202)
def unlock_door(request: ConsoleRequest, id: FromPath[str]) -> None:
    commands.unlock(request.site, request.actor, id)


@api("POST", "/doors/{id:str}/clear-pause", "manager", status_code=202)
def clear_pause(request: ConsoleRequest, id: FromPath[str]) -> None:
    commands.clear_pause(request.site, request.actor, id)
