"""Attendance."""

from typing import Annotated

from litestar.params import QueryParameter

from facevote_console.history import attendance, choices
from facevote_console.history.attendance import Attendance
from facevote_console.web.api.shapes import Items, Limit, Number, api
from facevote_console.web.request import ConsoleRequest

Day = Annotated[str, QueryParameter(description="A date like 2027-03-01, in the site's zone")]


@api("GET", "/attendance", "viewer")
def list_attendance(
    request: ConsoleRequest,
    person: Annotated[str | None, QueryParameter(description="An id or a name")] = None,
    since: Day = "",
    until: Day = "",
    limit: Limit = 500,
    cursor: Number = 0,
) -> Items[Attendance]:
    site = request.site
    days = attendance.period(site, since, until)
    return Items(*attendance.find(site, days, choices.person_id(site, person), limit, cursor))
