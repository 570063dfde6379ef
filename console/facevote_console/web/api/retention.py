"""Leavers' faces, and what doors keep."""

from litestar.params import FromPath, JSONBody
from msgspec import Struct

from facevote_console.privacy.leavers import agreement, choices, erasing
from facevote_console.privacy.leavers.agreement import Outlook
from facevote_console.web.api.shapes import api
from facevote_console.web.request import ConsoleRequest


class Agreement(Struct, forbid_unknown_fields=True):
    seen: str  # from `GET /retention`


class Keeping(Struct, forbid_unknown_fields=True):
    until: str | None = None  # a day; None is until further notice


@api("GET", "/retention", "manager")
def get_retention(request: ConsoleRequest) -> Outlook:
    return agreement.outlook(request.site)


@api("POST", "/retention/agreement", "owner")
def agree_to_retention(request: ConsoleRequest, data: JSONBody[Agreement]) -> Outlook:
    agreement.agree(request.site, request.actor, data.seen)
    return agreement.outlook(request.site)


@api("PUT", "/leavers/{id:str}/keep", "manager", status_code=204)
def keep_leaver(request: ConsoleRequest, id: FromPath[str], data: JSONBody[Keeping]) -> None:
    choices.keep(request.site, request.actor, [id], data.until)


@api("DELETE", "/leavers/{id:str}/keep", "manager", status_code=204)
def release_leaver(request: ConsoleRequest, id: FromPath[str]) -> None:
    choices.release(request.site, request.actor, id)


@api("POST", "/leavers/{id:str}/erase", "manager", status_code=204)
def erase_leaver(request: ConsoleRequest, id: FromPath[str]) -> None:
    erasing.erase_now(request.site, request.actor, [id])


@api("POST", "/leavers/{id:str}/keep-out", "manager", status_code=204)
def keep_leaver_out(request: ConsoleRequest, id: FromPath[str]) -> None:
    erasing.keep_out(request.site, request.actor, id)
