"""The doorbell."""

from typing import Literal

from litestar.params import FromPath, JSONBody
from msgspec import Struct

from facevote_console.doors import doorbell, doors, rings
from facevote_console.doors.rings import Ring
from facevote_console.web.api.shapes import api
from facevote_console.web.request import ConsoleRequest


class LatestRing(Struct):
    ring: Ring | None


class RingAnswer(Struct, forbid_unknown_fields=True):
    ring: int
    answer: Literal["unlock", "ignore"]


@api("GET", "/doors/{id:str}/ring", "viewer")
def get_ring(request: ConsoleRequest, id: FromPath[str]) -> LatestRing:
    return LatestRing(rings.latest(request.site, doors.get(request.site, id).id))


@api("POST", "/doors/{id:str}/answer", "manager", status_code=202)
def answer_ring(request: ConsoleRequest, id: FromPath[str], data: JSONBody[RingAnswer]) -> None:
    act = doorbell.unlock if data.answer == "unlock" else doorbell.ignore
    act(request.site, request.actor, id, data.ring)
