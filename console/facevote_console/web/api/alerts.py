"""The recipients of alerts."""

from litestar.params import FromPath, JSONBody
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from facevote_console.notifications.alerts import editing, outbox, recipients
from facevote_console.notifications.alerts.kinds import AlertKind
from facevote_console.notifications.alerts.recipients import Choices, Recipient
from facevote_console.web.api.shapes import Items, api
from facevote_console.web.request import ConsoleRequest


class NewRecipient(Choices, kw_only=True, frozen=True):
    url: str  # as Apprise reads it


class RecipientPatch(Struct, forbid_unknown_fields=True):
    url: str | UnsetType = UNSET
    name: str | UnsetType = UNSET
    kinds: tuple[AlertKind, ...] | UnsetType = UNSET
    doors: tuple[str, ...] | UnsetType | None = UNSET  # None is every door
    hours: tuple[str, ...] | UnsetType = UNSET
    people: tuple[str, ...] | UnsetType = UNSET
    pictures: bool | UnsetType = UNSET


@api("GET", "/alerts", "owner")
def list_recipients(request: ConsoleRequest) -> Items[Recipient]:
    return Items(recipients.every(request.site))


@api("POST", "/alerts", "owner", status_code=201)
def add_recipient(request: ConsoleRequest, data: JSONBody[NewRecipient]) -> Recipient:
    return recipients.get(request.site, editing.add(request.site, request.actor, data.url, data))


@api("PATCH", "/alerts/{id:str}", "owner")
def change_recipient(
    request: ConsoleRequest, id: FromPath[str], data: JSONBody[RecipientPatch]
) -> Recipient:
    edits = {field: value for field, value in asdict(data).items() if value is not UNSET}
    editing.change(request.site, request.actor, id, **edits)
    return recipients.get(request.site, id)


@api("DELETE", "/alerts/{id:str}", "owner", status_code=204)
def remove_recipient(request: ConsoleRequest, id: FromPath[str]) -> None:
    editing.remove(request.site, request.actor, id)


@api("POST", "/alerts/{id:str}/test", "owner", status_code=204)
def send_test_alert(request: ConsoleRequest, id: FromPath[str]) -> None:
    outbox.send_test(request.site, id)
