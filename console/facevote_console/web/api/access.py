"""Groups and holidays."""

from datetime import date

from litestar.params import FromPath, JSONBody
from msgspec import Struct

from facevote_access.checker import Reason
from facevote_access.policy import Factor
from facevote_console.access import access_check, groups, holidays
from facevote_console.access.groups import Group, Rule
from facevote_console.web.api.shapes import Items, Moment, api
from facevote_console.web.request import ConsoleRequest


class Access(Struct):
    door: str
    door_id: str
    allowed: bool
    code: Reason | None
    needs: list[Factor]  # all of these; if it is empty, any one
    lacks: list[Factor]  # of those, what they do not have; all three if they have nothing
    unread: list[Factor]  # what they have or need, and the door has no reader for
    has_rules: bool  # if not, the door has yet to confirm the rules that this answer rests on


@api("GET", "/people/{id:str}/access", "viewer")
def ask_access(request: ConsoleRequest, id: FromPath[str], at: Moment = None) -> Items[Access]:
    when = request.moment("at")
    return Items(
        [
            Access(
                answer.door.name,
                answer.door.id,
                allowed=answer.code is None,
                code=answer.code,
                needs=answer.needed,
                lacks=answer.lacking,
                unread=answer.unread,
                has_rules=answer.door.has_rules,
            )
            for answer in access_check.ask(request.site, id, when)
        ]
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
    return Items([Holiday(day, name) for day, name in holidays.days(request.site).items()])


@api("POST", "/holidays", "manager", status_code=204)
def add_holiday(request: ConsoleRequest, data: JSONBody[Holiday]) -> None:
    holidays.add(request.site, request.actor, data.name, data.day, data.day)


@api("DELETE", "/holidays/{day:date}", "manager", status_code=204)
def delete_holiday(request: ConsoleRequest, day: FromPath[date]) -> None:
    holidays.remove(request.site, request.actor, day, day)
