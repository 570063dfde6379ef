"""Groups and holidays."""

from datetime import UTC, date, datetime

from litestar.params import FromPath, JSONBody
from msgspec import Struct

from facevote_access.events import Code
from facevote_access.policy import Factor
from facevote_console.access import access_check, groups
from facevote_console.access.groups import Group, Rule
from facevote_console.web.api.shapes import Items, Moment, api
from facevote_console.web.request import ConsoleRequest


class Access(Struct):
    door: str
    door_id: str
    allowed: bool
    code: Code | None
    needs: list[Factor]  # all of these; if it is empty, any one


@api("GET", "/people/{id:str}/access", "viewer")
def ask_access(request: ConsoleRequest, id: FromPath[str], at: Moment = None) -> Items[Access]:
    answers = access_check.ask(request.site, id, request.moment("at") or datetime.now(UTC))
    return Items(
        [Access(x.door.name, x.door.id, x.code is None, x.code, x.needed) for x in answers]
    )


@api("GET", "/groups", "viewer")
def list_groups(request: ConsoleRequest) -> Items[Group]:
    return Items(groups.every(request.site))


@api("POST", "/groups", "manager", status_code=201)
def add_group(request: ConsoleRequest, data: JSONBody[Rule]) -> Group:
    return groups.get(request.site, groups.add(request.site, request.actor, data))


@api("PUT", "/groups/{id:int}", "manager")
def change_group(request: ConsoleRequest, id: FromPath[int], data: JSONBody[Rule]) -> Group:
    groups.change(request.site, request.actor, id, data)
    return groups.get(request.site, id)


@api("DELETE", "/groups/{id:int}", "manager", status_code=204)
def delete_group(request: ConsoleRequest, id: FromPath[int]) -> None:
    groups.remove(request.site, request.actor, id)


class Holiday(Struct, forbid_unknown_fields=True):
    day: date
    name: str = ""


@api("GET", "/holidays", "viewer")
def list_holidays(request: ConsoleRequest) -> Items[Holiday]:
    return Items([Holiday(*each) for each in groups.holidays(request.site)])


@api("POST", "/holidays", "manager", status_code=204)
def add_holiday(request: ConsoleRequest, data: JSONBody[Holiday]) -> None:
    groups.add_holidays(request.site, request.actor, data.name, data.day, data.day)


@api("DELETE", "/holidays/{day:date}", "manager", status_code=204)
def delete_holiday(request: ConsoleRequest, day: FromPath[date]) -> None:
    groups.remove_holiday(request.site, request.actor, day)
