"""History, settings and backups."""

from functools import partial
from typing import Annotated

import msgspec
from litestar.params import FromQuery, JSONBody, QueryParameter
from litestar.response import Stream
from msgspec import UNSET, Struct, UnsetType

from facevote_access.events import Code, Kind
from facevote_console.backup import backups
from facevote_console.history import changes, history
from facevote_console.site import preferences
from facevote_console.site.core import Preferences
from facevote_console.web import routes
from facevote_console.web.api.shapes import Items, Limit, Moment, api
from facevote_console.web.request import ConsoleRequest


@api("GET", "/events", "viewer")
def list_events(
    request: ConsoleRequest,
    person: Annotated[str | None, QueryParameter(description="An id or a name")] = None,
    door: Annotated[str | None, QueryParameter(description="An id or a name")] = None,
    event: FromQuery[Kind | None] = None,
    code: FromQuery[Code | None] = None,
    since: Moment = None,
    until: Moment = None,
    limit: Limit = 500,
    before: Annotated[int | None, QueryParameter(ge=0, le=2**53)] = None,
) -> Items[history.Event]:
    site, times = request.site, (request.moment("since"), request.moment("until"))
    door, person = (
        x and site.id_for(table, x) for table, x in (("doors", door), ("people", person))
    )
    found = history.events(
        site, history.Filter(None, door, person, event, code, *times), limit, before
    )
    return Items(found, found[-1].id if len(found) == limit else None)


@api("GET", "/changes", "viewer")
def list_changes(
    request: ConsoleRequest,
    limit: Limit = 500,
    before: Annotated[int | None, QueryParameter(ge=0, le=2**53)] = None,
) -> Items[changes.Change]:
    found = changes.latest(request.site, limit, before)
    return Items(found, found[-1].id if len(found) == limit else None)


class SettingsPatch(Struct, forbid_unknown_fields=True):
    timezone: str | UnsetType = UNSET
    risk: float | UnsetType = UNSET
    days: int | UnsetType = UNSET
    snapshots: bool | UnsetType = UNSET
    snapshot_days: int | UnsetType = UNSET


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
