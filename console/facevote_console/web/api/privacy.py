"""Consents, withdrawals and receipts."""

from litestar.params import FromPath
from msgspec import Struct

from facevote_console.people import consents, people
from facevote_console.people.consents import Consent
from facevote_console.people.people import Person
from facevote_console.privacy import receipts, withdrawing, without_a_face
from facevote_console.privacy.receipts import Receipt
from facevote_console.web.api.shapes import Items, Limit, Number, api
from facevote_console.web.request import ConsoleRequest


class Withdrawal(Struct):
    receipt: Receipt
    warnings: list[str]  # where they are now shut out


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
