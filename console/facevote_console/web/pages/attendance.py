"""Attendance, and marking a door as a way out."""

from functools import partial
from typing import Any

from litestar.params import FromPath
from litestar.response import Stream

from facevote_console.doors import ways_out
from facevote_console.errors import Refused
from facevote_console.history import attendance
from facevote_console.history.attendance import Period
from facevote_console.people import people
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, download, page

PER_PAGE = 100


@page("/attendance", "viewer")
def attendance_page(request: ConsoleRequest) -> Page:
    found: dict[str, Any]
    try:
        days, person = _wanted(request)
        rows, next = attendance.find(request.site, days, person, PER_PAGE, request.number("cursor"))
        found = {"days": days, "rows": rows, "next": next}
    except Refused as error:
        found = {"problem": str(error)}
    return show(request, "attendance", 200, names=people.some_names(request.site), **found)


@page("/attendance.csv", "viewer")
def export_attendance(request: ConsoleRequest) -> Stream:
    days, person = _wanted(request)
    write = partial(attendance.export, request.site, days, person)
    return download(request.site, f"attendance-{days.first}-{days.last}.csv", "text/csv", write)


def _wanted(request: ConsoleRequest) -> tuple[Period, str | None]:
    site, name = request.site, request.text("person").strip()
    days = attendance.period(site, request.text("since"), request.text("until"))
    return days, people.named(site, name)["id"] if name else None


@action("/doors/{id:str}/way-out", "manager")
def mark_way_out(request: ConsoleRequest, id: FromPath[str]) -> Page:
    ways_out.save(request.site, request.actor, id, request.opened(), bool(request.text("way_out")))
    return done(request, f"/doors/{id}", "Saved.")
