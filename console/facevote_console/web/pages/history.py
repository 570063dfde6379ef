"""History: visits, alarms, and who changed what."""

from functools import partial
from typing import Any, get_args

from litestar.response import Stream

from facevote_console.errors import Refused
from facevote_console.history import changes, history
from facevote_console.history.history import Filter, Topic
from facevote_console.people import people
from facevote_console.web.rendering import Page, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import download, page

PER_PAGE = 50


def _filter(request: ConsoleRequest) -> Filter:
    shown: Any = request.text("show") or "visit"
    code: Any = request.text("code") or None
    name = request.text("person").strip()
    return Filter(
        shown if shown in get_args(Topic) else None,
        request.text("door") or None,
        people.named(request.site, name)["id"] if name else None,
        shown if shown in ("granted", "denied") else None,
        code,
        request.moment("since"),
        request.moment("until", is_end=True),
    )


@page("/history", "viewer")
def history_page(request: ConsoleRequest) -> Page:
    site, before, found = request.site, request.number("before") or None, dict[str, Any]()
    try:
        wanted = _filter(request)
    except Refused as error:
        found = {"problem": str(error)}
    else:
        if request.text("show") == "changes":
            narrowed = wanted.person, wanted.door, wanted.since, wanted.until
            found = {"changes": changes.latest(site, PER_PAGE, before, *narrowed)}
        else:
            is_charted = (wanted.topic == "visit" or wanted.event) and not before
            found = {
                "events": history.events(site, wanted, PER_PAGE, before),
                "tally": history.tally(site, wanted) if is_charted else None,
            }
    doors, names = site.db.all("SELECT id, name FROM doors ORDER BY key"), people.some_names(site)
    known = {"doors": doors, "names": names, "charted": history.CHARTED, "per_page": PER_PAGE}
    return show(request, "history", 200, **known, **found)


@page("/history.csv", "viewer")
def export(request: ConsoleRequest) -> Stream:
    is_changes = request.text("show") == "changes"
    write = partial(
        changes.export if is_changes else history.export, request.site, _filter(request)
    )
    return download(request.site, "history.csv", "text/csv", write)
