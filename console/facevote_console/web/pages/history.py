"""History: visits, alarms, and who changed what."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any, get_args

from litestar.response import Stream

from facevote_access.moments import parse_moment
from facevote_console.errors import Refused
from facevote_console.history import changes, choices, history, tally
from facevote_console.history.changes import ChangeFilter
from facevote_console.history.history import Filter, Topic
from facevote_console.people import people
from facevote_console.web.rendering import Page, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import download, page

PER_PAGE = 50


@page("/history", "viewer")
def history_page(request: ConsoleRequest) -> Page:
    site = request.site
    try:
        found = _find(request)
    except Refused as error:
        found = {"problem": str(error)}
    return show(
        request,
        "history",
        200,
        doors=choices.doors(site),
        names=people.some_names(site),
        actors=choices.actors(site) if _shows_changes(request) else (),
        charted=tally.CHARTED,
        per_page=PER_PAGE,
        **found,
    )


@page("/history.csv", "viewer")
def export(request: ConsoleRequest) -> Stream:
    site = request.site
    if _shows_changes(request):
        write = partial(changes.export, site, _change_filter(request))
    else:
        write = partial(history.export, site, _event_filter(request))
    return download(site, "history.csv", "text/csv", write)


def _shows_changes(request: ConsoleRequest) -> bool:
    return request.text("show") == "changes"


def _find(request: ConsoleRequest) -> dict[str, Any]:
    site, before = request.site, request.number("before") or None
    if _shows_changes(request):
        return {"changes": changes.find(site, _change_filter(request), PER_PAGE, before)}
    wanted = _event_filter(request)
    is_charted = (wanted.topic == "visit" or wanted.event) and not before
    return {
        "events": history.events(site, wanted, PER_PAGE, before),
        "tally": tally.count_visits(site, wanted) if is_charted else None,
    }


def _event_filter(request: ConsoleRequest) -> Filter:
    shown: Any = request.text("show") or "visit"
    code: Any = request.text("code") or None
    return Filter(
        topic=shown if shown in get_args(Topic) else None,
        event=shown if shown in ("granted", "denied") else None,
        code=code,
        **_common_fields(request),
    )


def _change_filter(request: ConsoleRequest) -> ChangeFilter:
    return ChangeFilter(actor=request.text("actor") or None, **_common_fields(request))


def _common_fields(request: ConsoleRequest) -> dict[str, Any]:
    name = request.text("person").strip()
    since, until = _moment(request, "since"), _moment(request, "until", is_end=True)
    if since and until and since >= until:
        raise Refused("“To” is earlier than “From”.", "until")
    return {
        "door": request.text("door") or None,
        "person": people.named(request.site, name)["id"] if name else None,
        "since": since,
        "until": until,
    }


def _moment(request: ConsoleRequest, name: str, is_end: bool = False) -> datetime | None:
    """Read a date and its time of day. An end includes the whole of its day, or of its minute."""
    typed = request.day_and_time(name)
    if typed is None:
        return None
    try:
        moment = parse_moment(typed, request.site.zone, is_end)
    except (ValueError, OverflowError):
        raise Refused("Write a date like 2027-03-01, and a time like 08:00.", name) from None
    if is_end and request.text(f"{name}_time"):
        return moment + timedelta(minutes=1)
    return moment
