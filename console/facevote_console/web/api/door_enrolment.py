"""Enrolling at a door, and answering the photos that wait, from a door or a link."""

from litestar import Response
from litestar.params import FromPath, JSONBody
from msgspec import Struct

from facevote_console.learning import enrolling
from facevote_console.learning.enrolling import Enrolment
from facevote_console.people import pending_photos, photos
from facevote_console.people.pending_photos import PendingPhoto
from facevote_console.web.api.shapes import Items, api
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import jpeg


@api("GET", "/people/{id:str}/door-enrolment", "manager")
def get_door_enrolment(request: ConsoleRequest, id: FromPath[str]) -> Enrolment:
    return enrolling.of(request.site, id)


@api("POST", "/people/{id:str}/door-enrolment", "manager")
def allow_door_enrolment(request: ConsoleRequest, id: FromPath[str]) -> Enrolment:
    enrolling.allow(request.site, request.actor, id)
    return enrolling.of(request.site, id)


@api("DELETE", "/people/{id:str}/door-enrolment", "manager", status_code=204)
def end_door_enrolment(request: ConsoleRequest, id: FromPath[str]) -> None:
    enrolling.take_back(request.site, request.actor, id)


class Approval(Struct, forbid_unknown_fields=True):
    warnings: list[str] = []  # those of the photo that whoever approves it has read


@api("GET", "/people/{id:str}/pending-photos", "manager")
def list_pending_photos(request: ConsoleRequest, id: FromPath[str]) -> Items[PendingPhoto]:
    return Items(pending_photos.of(request.site, id))


@api("GET", "/pending-photos/{id:str}/picture", "manager", media_type="image/jpeg")
def get_pending_picture(request: ConsoleRequest, id: FromPath[str]) -> Response[bytes]:
    return jpeg(photos.thumbnail(request.site, id))


@api("POST", "/pending-photos/{id:str}/approve", "manager", status_code=204)
def approve_photo(request: ConsoleRequest, id: FromPath[str], data: JSONBody[Approval]) -> None:
    pending_photos.approve(request.site, request.actor, id, data.warnings)


@api("POST", "/pending-photos/{id:str}/decline", "manager", status_code=204)
def decline_photo(request: ConsoleRequest, id: FromPath[str]) -> None:
    pending_photos.decline(request.site, request.actor, id)
