"""The roll call. Fire wardens may be viewers, so a viewer may do all of it."""

from typing import Any
from urllib.parse import quote, urlencode

from facevote_console.errors import Refused
from facevote_console.history import choices
from facevote_console.roll_call import calls, gaps, listing, marking
from facevote_console.roll_call.listing import Listing
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

PER_PAGE = 100
VIEW = ("show", "q", "offset")  # what says which part of the list a page shows


@page("/roll-call", "viewer")
def roll_call_page(request: ConsoleRequest) -> Page:
    found, values = _read(request)
    parts = {"unaccounted": values["unaccounted"], "others": found.others}
    shown = request.text("show") if request.text("show") in parts else ""
    entries = listing.matching(parts.get(shown, found.listed), request.text("q"))
    offset = request.number("offset")
    return show(
        request,
        "roll_call",
        shown=shown,
        entries=entries[offset : offset + PER_PAGE],
        total=len(entries),
        offset=offset,
        per_page=PER_PAGE,
        **values,
    )


@page("/roll-call/sheet", "viewer")
def roll_call_sheet(request: ConsoleRequest) -> Page:
    now = request.site.clock.now().astimezone(request.site.zone)
    return show(request, "roll_call_sheet", now=now, **_read(request)[1])


def _read(request: ConsoleRequest) -> tuple[Listing, dict[str, Any]]:
    site = request.site
    call = calls.current(site)
    found = calls.read(site, call)
    return found, {
        "call": call,
        "found": found,
        "unaccounted": found.unaccounted,
        "gaps": gaps.of_doors(site, found.since),
        "is_time_known": site.clock.is_known(),
        "door_names": {door["id"]: door["name"] for door in choices.doors(site)},
    }


@action("/roll-call/begin", "viewer")
def begin_roll_call(request: ConsoleRequest) -> Page:
    calls.begin(request.site, request.actor)
    return done(request, "/roll-call")


@action("/roll-call/end", "viewer")
def end_roll_call(request: ConsoleRequest) -> Page:
    calls.end(request.site, request.actor, request.text("call"))
    return done(request, "/roll-call", "That roll call has ended.")


@action("/roll-call/mark", "viewer")
def mark_on_roll_call(request: ConsoleRequest) -> Page:
    site, by, call, key = request.site, request.actor, request.text("call"), request.text("key")
    match request.text("do"):
        case "tick":
            marking.tick(site, by, call, key)
        case "untick":
            marking.untick(site, call, key)
        case "list":
            marking.put_on_list(site, by, call, key)
        case "remove":
            marking.remove(site, call, key)
        case _:
            raise Refused("This page is too old to send. Open it again.")
    if request.is_scripted:
        return done(request, "")
    view = urlencode({name: request.text(name) for name in VIEW if request.text(name)})
    return done(request, f"/roll-call?{view}#entry-{quote(key, safe='')}")


@action("/roll-call/add", "viewer")
def add_to_roll_call(request: ConsoleRequest) -> Page:
    site, is_safe = request.site, request.text("as") == "safe"
    name = marking.add(site, request.actor, request.text("call"), request.text("name"), is_safe)
    state = "accounted for" if is_safe else "unaccounted for"
    return done(request, "/roll-call", f"{name} is on the list, and {state}.")
