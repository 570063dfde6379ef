"""History, settings and backups."""

from functools import partial
from typing import Annotated

import msgspec
from litestar.params import FromQuery, JSONBody, QueryParameter
from litestar.response import Stream
from msgspec import UNSET, Struct, UnsetType

from facevote_access.events import Code, Kind
from facevote_console.backup import backups
from facevote_console.history import changes, choices, history
from facevote_console.site import preferences
from facevote_console.site.core import Preferences
from facevote_console.web import routes
from facevote_console.web.api.shapes import Items, Limit, Moment, api
from facevote_console.web.request import ConsoleRequest

IdOrName = Annotated[str | None, QueryParameter(description="An id or a name")]
Id = Annotated[int | None, QueryParameter(ge=0, le=2**53)]


@api("GET", "/events", "viewer")
def list_events(
    request: ConsoleRequest,
    person: IdOrName = None,
    door: IdOrName = None,
    event: FromQuery[Kind | None] = None,
    code: FromQuery[Code | None] = None,
    since: Moment = None,
    until: Moment = None,
    limit: Limit = 500,
    before: Id = None,
) -> Items[history.Event]:
    site = request.site
    wanted = history.Filter(
        door=choices.door_id(site, door),
        person=choices.person_id(site, person),
        event=event,
        code=code,
        since=request.moment("since"),
        until=request.moment("until"),
    )
    found = history.events(site, wanted, limit, before)
    return Items(found, found[-1].id if len(found) == limit else None)


@api("GET", "/changes", "viewer")
def list_changes(
    request: ConsoleRequest,
    person: IdOrName = None,
    door: IdOrName = None,
    group: Id = None,
    actor: FromQuery[str | None] = None,
    kind: FromQuery[str | None] = None,
    since: Moment = None,
    until: Moment = None,
    limit: Limit = 500,
    before: Id = None,
) -> Items[changes.Change]:
    site = request.site
    wanted = changes.ChangeFilter(
        person=choices.person_id(site, person),
        door=choices.door_id(site, door),
        group=group,
        actor=actor,
        kind=kind,
        since=request.moment("since"),
        until=request.moment("until"),
    )
    found = changes.find(site, wanted, limit, before)
    return Items(found, found[-1].id if len(found) == limit else None)


class SettingsPatch(Struct, forbid_unknown_fields=True):
    timezone: str | UnsetType = UNSET
    risk: float | UnsetType = UNSET
    days: int | UnsetType = UNSET
    snapshots: bool | UnsetType = UNSET
    snapshot_days: int | UnsetType = UNSET
    leaver_days: int | UnsetType | None = UNSET  # None is never
    learns: bool | UnsetType = UNSET


@api("GET", "/settings", "owner")
def get_settings(request: ConsoleRequest) -> Preferences:
    return request.site.preferences


@api("PATCH", "/settings", "owner")
def change_settings(request: ConsoleRequest, data: JSONBody[SettingsPatch]) -> Preferences:
    preferences.change(request.site, request.actor, **msgspec.to_builtins(data))
    return request.site.preferences


@api("POST", "/backup", "owner", media_type="application/zip")
def back_up(request: ConsoleRequest) -> Stream:
    write = partial(backups.back_up, request.site, request.actor)
    return routes.download(request.site, "site.zip", "application/zip", write)
