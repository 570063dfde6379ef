"""Consents, withdrawals, receipts, and the faces that are kept out."""

from datetime import UTC, datetime

from litestar.params import FromPath
from msgspec import Struct

from facevote_console.people import consents, kept_out, people
from facevote_console.people.consents import Consent
from facevote_console.people.people import Person
from facevote_console.privacy import receipts, withdrawing, without_a_face
from facevote_console.privacy.receipts import Receipt
from facevote_console.web.api.shapes import Items, Limit, Number, api
from facevote_console.web.request import ConsoleRequest


class Withdrawal(Struct):
    receipt: Receipt
    warnings: list[str]  # where they are now shut out


class KeptOutFace(Struct):
    id: str
    added: datetime
    review: datetime  # when Review asks whether to go on keeping it out
    person_id: str | None  # the leaver whose face it is, until they are erased


@api("GET", "/people/{id:str}/consents", "viewer")
def list_consents(request: ConsoleRequest, id: FromPath[str]) -> Items[Consent]:
    return Items(consents.of(request.site, people.get(request.site, id).id))


@api("POST", "/people/{id:str}/consents", "manager")
def renew_consent(request: ConsoleRequest, id: FromPath[str]) -> Person:
    consents.renew(request.site, request.actor, id, people.confirmed_by(request.actor))
    return people.get(request.site, id)


@api("DELETE", "/people/{id:str}/face", "manager")
def withdraw_face(request: ConsoleRequest, id: FromPath[str]) -> Withdrawal:
    site = request.site
    warnings = without_a_face.warnings(site, people.get(site, id))
    return Withdrawal(receipts.get(site, withdrawing.withdraw(site, request.actor, id)), warnings)


@api("GET", "/receipts", "manager")
def list_receipts(
    request: ConsoleRequest, limit: Limit = 100, offset: Number = 0
) -> Items[Receipt]:
    has_more = offset + limit < receipts.count(request.site)
    return Items(receipts.newest(request.site, limit, offset), offset + limit if has_more else None)


@api("GET", "/receipts/{number:str}", "manager")
def get_receipt(request: ConsoleRequest, number: FromPath[str]) -> Receipt:
    return receipts.get(request.site, number)


@api("DELETE", "/receipts/{number:str}/kept-out", "manager", status_code=204)
def erase_receipts_faces(request: ConsoleRequest, number: FromPath[str]) -> None:
    site = request.site
    receipts.erase_kept_out(site, request.actor, receipts.get(site, number).number)


@api("GET", "/review/kept-out", "manager")
def list_kept_out(
    request: ConsoleRequest, limit: Limit = 100, offset: Number = 0
) -> Items[KeptOutFace]:
    faces = [
        KeptOutFace(
            id=row["id"],
            added=datetime.fromtimestamp(row["created"], UTC),
            review=datetime.fromtimestamp(row["review"], UTC),
            person_id=row["person"],
        )
        for row in kept_out.listed(request.site, limit, offset)
    ]
    has_more = offset + limit < kept_out.count(request.site)
    return Items(faces, offset + limit if has_more else None)


@api("DELETE", "/review/kept-out/{id:str}", "manager", status_code=204)
def erase_kept_out(request: ConsoleRequest, id: FromPath[str]) -> None:
    kept_out.erase(request.site, request.actor, id)
