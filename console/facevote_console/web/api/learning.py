"""What doors have learnt of people, and the sightings that wait. No call returns a code."""

from litestar import Response
from litestar.params import FromPath, FromQuery

from facevote_console.learning import overview, waiting
from facevote_console.learning.overview import Recognition, Sighting
from facevote_console.people import learnt
from facevote_console.web.api.shapes import Items, api
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import jpeg


@api("GET", "/people/{id:str}/sightings", "viewer")
def list_sightings(request: ConsoleRequest, id: FromPath[str]) -> Items[Sighting]:
    return Items(overview.sightings(request.site, id))


@api("GET", "/people/{id:str}/recognition", "viewer")
def list_recognition(request: ConsoleRequest, id: FromPath[str]) -> Items[Recognition]:
    return Items(overview.recognition(request.site, id))


@api("DELETE", "/people/{id:str}/sightings", "manager", status_code=204)
def forget_sightings(
    request: ConsoleRequest, id: FromPath[str], door: FromQuery[str | None] = None
) -> None:
    learnt.forget(request.site, request.actor, id, door)


@api("GET", "/sightings/{id:str}/picture", "manager", media_type="image/jpeg")
def get_sighting_picture(request: ConsoleRequest, id: FromPath[str]) -> Response[bytes]:
    return jpeg(waiting.picture(request.site, id))


@api("POST", "/sightings/{id:str}/approve", "manager", status_code=204)
def approve_sighting(request: ConsoleRequest, id: FromPath[str]) -> None:
    waiting.answer(request.site, request.actor, id, is_approved=True)


@api("POST", "/sightings/{id:str}/reject", "manager", status_code=204)
def reject_sighting(request: ConsoleRequest, id: FromPath[str]) -> None:
    waiting.answer(request.site, request.actor, id, is_approved=False)
