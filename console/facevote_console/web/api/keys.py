"""PINs, cards and guest passes."""

from typing import Literal

from litestar.params import FromPath, JSONBody
from msgspec import Struct

from facevote_console.access import passes
from facevote_console.access.passes import Pass
from facevote_console.people import keys, people
from facevote_console.web.api.shapes import Items, Limit, Number, api
from facevote_console.web.request import ConsoleRequest


class Key(Struct):
    id: str
    kind: Literal["pin", "duress", "card"]
    ending: str | None  # a card's last digits


class NewPin(Struct, forbid_unknown_fields=True):
    pin: str | None = None  # made up, if it is left out
    duress: bool = False


class NewCard(Struct, forbid_unknown_fields=True):
    number: str


@api("GET", "/people/{id:str}/keys", "manager")
def list_keys(request: ConsoleRequest, id: FromPath[str]) -> Items[Key]:
    rows = keys.of(request.site, people.get(request.site, id).id)
    return Items([Key(row["id"], row["kind"], row["ending"]) for row in rows])


@api("POST", "/people/{id:str}/pin", "manager")
def give_pin(request: ConsoleRequest, id: FromPath[str], data: JSONBody[NewPin]) -> NewPin:
    return NewPin(
        keys.give_pin(request.site, request.actor, id, data.duress, data.pin), data.duress
    )


@api("POST", "/people/{id:str}/cards", "manager", status_code=201)
def give_card(request: ConsoleRequest, id: FromPath[str], data: JSONBody[NewCard]) -> Key:
    key = keys.give_numbered_card(request.site, request.actor, id, data.number)
    return Key(key, "card", keys.get(request.site, key)["ending"])


@api("DELETE", "/keys/{id:str}", "manager", status_code=204)
def take_key(request: ConsoleRequest, id: FromPath[str]) -> None:
    keys.take_away(request.site, request.actor, id)


class NewPass(Struct, forbid_unknown_fields=True):
    name: str
    ends: str
    starts: str | None = None  # now
    doors: list[str] | None = None  # the site's first
    once: bool = False


@api("POST", "/passes", "manager", status_code=201)
def make_pass(request: ConsoleRequest, data: JSONBody[NewPass]) -> Pass:
    given = data.name, data.starts, data.ends, data.doors, data.once
    return passes.make(request.site, request.actor, *given)


@api("GET", "/passes", "viewer")
def list_passes(request: ConsoleRequest, limit: Limit = 500, offset: Number = 0) -> Items[Pass]:
    found = passes.latest(request.site, limit, offset)
    return Items(found, offset + limit if len(found) == limit else None)


@api("DELETE", "/passes/{id:str}", "manager", status_code=204)
def withdraw_pass(request: ConsoleRequest, id: FromPath[str]) -> None:
    passes.withdraw(request.site, request.actor, id)
