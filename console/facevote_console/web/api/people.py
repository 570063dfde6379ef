"""People and their photos."""

from functools import partial

from litestar import Response
from litestar.datastructures import UploadFile
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, FromQuery, JSONBody, MultipartBody
from litestar.response import Stream
from msgspec import UNSET, Struct, UnsetType, field

from facevote_console.errors import Refused
from facevote_console.people import changing, consents, people, photos
from facevote_console.people.changing import PersonChange
from facevote_console.people.people import USUAL_GROUP, Person
from facevote_console.privacy import erasing, exporting
from facevote_console.web import routes
from facevote_console.web.api.shapes import REFUSALS, Items, Limit, Number, api
from facevote_console.web.request import ConsoleRequest, as_upload


class NewPerson(Struct, forbid_unknown_fields=True):
    name: str
    consent: bool
    face: bool = True  # false for a member with only a PIN or a card, who need not consent
    groups: list[int] = field(default_factory=lambda: [USUAL_GROUP])
    starts: str | None = None
    ends: str | None = None
    external_id: str | None = None
    email: str | None = None


class PersonPatch(PersonChange):
    consent: bool | UnsetType = UNSET


@api("GET", "/people", "viewer")
def list_people(
    request: ConsoleRequest,
    q: FromQuery[str] = "",
    revoked: FromQuery[bool | None] = None,
    group: Number = 0,
    limit: Limit = 500,
    offset: Number = 0,
) -> Items[Person]:
    only = {True: "revoked", False: "active", None: ""}[revoked]
    found, total = people.search(request.site, q, only, group, limit, offset)
    return Items(found, offset + limit if offset + limit < total else None)


@api("POST", "/people", "manager", status_code=201)
def add_person(request: ConsoleRequest, data: JSONBody[NewPerson]) -> Person:
    if data.face and not data.consent:
        raise Refused("Add only people who have agreed to it: send consent as true.", "consent")
    site, by = request.site, request.actor
    id = changing.add(
        site,
        by,
        data.name,
        people.confirmed_by(by) if data.consent else None,
        data.groups,
        data.starts,
        data.ends,
        data.external_id,
        data.email,
    )
    return people.get(site, id)


@api("GET", "/people/{id:str}", "viewer")
def get_person(request: ConsoleRequest, id: FromPath[str]) -> Person:
    return people.get(request.site, id)


@api("PATCH", "/people/{id:str}", "manager")
def change_person(
    request: ConsoleRequest, id: FromPath[str], data: JSONBody[PersonPatch]
) -> Person:
    if data.consent is False:
        raise Refused("To withdraw their face, call DELETE /api/people/{id}/face.", "consent")
    site, by = request.site, request.actor
    changing.change(
        site, by, id, data, consent=people.confirmed_by(by) if data.consent is True else ""
    )
    if data.consent is True:  # only now, so that a script which always sends it can still revoke
        consents.refuse_if_withdrawn(site, id)
    return people.get(site, id)


ERASED = ResponseSpec(None, description="The header `facevote-receipt` has the receipt's number.")


@api("DELETE", "/people/{id:str}", "manager", status_code=204, responses={204: ERASED, **REFUSALS})
def erase_person(request: ConsoleRequest, id: FromPath[str]) -> Response[None]:
    number = erasing.erase(request.site, request.actor, id)
    return Response(None, status_code=204, headers={"facevote-receipt": number})


class NewPhoto(Struct):
    file: UploadFile


class LeftOut(Struct):
    file: str
    reason: str


class Kept(Struct):
    kept: int  # faces: one from a photo, and several from a clip
    photos: list[str]  # ids
    left_out: list[LeftOut]


@api("POST", "/people/{id:str}/photos", "manager", takes_files=True)
def add_photo(
    request: ConsoleRequest,
    id: FromPath[str],
    data: MultipartBody[NewPhoto],
) -> Kept:
    request.console.jobs.expect_photos()
    outcomes = photos.add(request.site, request.actor, id, [as_upload(data.file)])
    return Kept(
        sum(each.faces for each in outcomes),
        [each.id for each in outcomes if each.id],
        [LeftOut(each.name, each.reason) for each in outcomes if each.reason],
    )


@api("GET", "/people/{id:str}/photos", "viewer")
def list_photos(request: ConsoleRequest, id: FromPath[str]) -> Items[str]:
    rows = photos.of(request.site, people.get(request.site, id).id)
    return Items([row["id"] for row in rows if not row["is_pending"]])


@api("DELETE", "/photos/{id:str}", "manager", status_code=204)
def delete_photo(request: ConsoleRequest, id: FromPath[str]) -> None:
    photos.remove(request.site, request.actor, id)


@api("GET", "/people/{id:str}/export", "manager", media_type="application/zip")
def export_person(request: ConsoleRequest, id: FromPath[str]) -> Stream:
    write = partial(exporting.export, request.site, request.actor, id)
    return routes.download(request.site, "person.zip", "application/zip", write)
