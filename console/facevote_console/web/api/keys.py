"""PINs, cards and guest passes."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Literal

from litestar.params import FromPath, JSONBody
from msgspec import Struct

from facevote_access.cards import Format
from facevote_console.access import passes
from facevote_console.access.passes import Pass
from facevote_console.people import cards, keys, people
from facevote_console.web.api.shapes import Items, Limit, Number, api
from facevote_console.web.request import ConsoleRequest


class Key(Struct):
    id: str
    kind: Literal["pin", "duress", "card"]
    added: datetime
    label: str | None  # a card's
    ending: None = None  # no digit of a card is kept


class GivenCard(Key, kw_only=True):
    format: Format
    understood: str  # how its number was read; it is not kept
    replaced: str | None  # the id of a card that the first release stored for it by mistake


class NewPin(Struct, forbid_unknown_fields=True):
    pin: str | None = None  # made up, if it is left out
    duress: bool = False


class CardNumber(Struct, forbid_unknown_fields=True):
    number: str
    format: Format | None = None  # needed only if the number has more than one meaning


class NewCard(CardNumber):
    label: str | None = None


class NewLabel(Struct, forbid_unknown_fields=True):
    label: str | None


@api("GET", "/people/{id:str}/keys", "manager")
def list_keys(request: ConsoleRequest, id: FromPath[str]) -> Items[Key]:
    rows = keys.of(request.site, people.get(request.site, id).id)
    return Items([Key(*_shown_fields(row)) for row in rows])


@api("POST", "/people/{id:str}/pin", "manager")
def give_pin(request: ConsoleRequest, id: FromPath[str], data: JSONBody[NewPin]) -> NewPin:
    return NewPin(
        keys.give_pin(request.site, request.actor, id, data.duress, data.pin), data.duress
    )


@api("POST", "/people/{id:str}/cards", "manager", status_code=201)
def give_card(request: ConsoleRequest, id: FromPath[str], data: JSONBody[NewCard]) -> GivenCard:
    card = cards.read(data.number, data.format)
    key, replaced = cards.give_typed(request.site, request.actor, id, card, data.label or "")
    fields = _shown_fields(keys.get(request.site, key))
    return GivenCard(*fields, format=card.format, understood=card.sentence, replaced=replaced)


@api("POST", "/cards/check", "manager")
def check_card(request: ConsoleRequest, data: JSONBody[CardNumber]) -> Items[cards.Meaning]:
    return Items(cards.look_up(request.site, data.number, data.format))


@api("PATCH", "/keys/{id:str}", "manager")
def label_card(request: ConsoleRequest, id: FromPath[str], data: JSONBody[NewLabel]) -> Key:
    cards.set_label(request.site, request.actor, id, data.label or "")
    return Key(*_shown_fields(keys.get(request.site, id)))


def _shown_fields(row: Mapping[Any, Any]) -> tuple[str, Any, datetime, str | None]:
    return row["id"], row["kind"], datetime.fromtimestamp(row["created"], UTC), row["label"]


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
