"""A door's open hours, holding it open, Lock now, and what it does in a fire."""

from urllib.parse import urlencode

from litestar.params import FromPath

from facevote_access.hours import DAYS
from facevote_console.access import weeks
from facevote_console.doors import doors, editing, holds, nights, opening
from facevote_console.errors import Refused
from facevote_console.site.checks import checked_hours
from facevote_console.site.since import newest_change
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page


@page("/doors/{id:str}/open-hours", "manager")
def open_hours(request: ConsoleRequest, id: FromPath[str]) -> Page:
    """Hours in the address are those of a form that waits for its night to be confirmed."""
    site = request.site
    since = newest_change(site)  # first, so that the door is no older than its token
    door, hours, waits = doors.get(site, id), request.texts("hours"), bool(request.text("waits"))
    checked_hours(hours)
    night = nights.warning(hours, door.unlock_hours, waits)
    return show(
        request,
        "open_hours",
        door=door,
        night=night,
        hours=hours if night else door.unlock_hours,
        waits=waits if night else door.first_person_in,
        since=since,
        timezone=site.preferences.timezone,
    )


@action("/doors/{id:str}/open-hours", "manager")
def save_open_hours(request: ConsoleRequest, id: FromPath[str]) -> Page:
    hours = weeks.read_week({day: request.text(day) for day in DAYS})
    site, by = request.site, request.actor
    waits, confirmed = bool(request.text("first_person_in")), request.text("night")
    try:
        editing.save_open_hours(site, by, id, request.opened(), hours, waits, confirmed)
    except nights.UnconfirmedNight as unsaved:
        query = urlencode({"hours": unsaved.hours, "waits": "on" if unsaved.waits else ""}, True)
        return done(request, f"/doors/{id}/open-hours?{query}")
    return done(request, f"/doors/{id}", "Saved.")


@action("/doors/{id:str}/standing-open", "owner")
def allow_standing_open(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site, by = request.site, request.actor
    if request.text("withdraw"):
        opening.allow(site, by, id, False)
        return done(request, f"/doors/{id}", "Withdrawn. The door locks once it hears of it.")
    for box in ("continuous", "no_fire_door"):
        if not request.text(box):
            raise Refused("The door may stand open only if both are true.", box)
    opening.allow(site, by, id, True, request.text("_since"))
    return done(request, f"/doors/{id}/open-hours", "Confirmed.")


@action("/doors/{id:str}/on-fire", "owner")
def save_on_fire(request: ConsoleRequest, id: FromPath[str]) -> Page:
    editing.save_on_fire(request.site, request.actor, id, request.opened(), request.text("on_fire"))
    return done(request, f"/doors/{id}", "Saved.")


@action("/doors/{id:str}/hold", "manager")
def hold(request: ConsoleRequest, id: FromPath[str]) -> Page:
    holds.hold(request.site, request.actor, id, request.number("minutes"), request.text("_since"))
    return done(request, "")


@action("/doors/{id:str}/lock", "manager")
def lock_now(request: ConsoleRequest, id: FromPath[str]) -> Page:
    holds.lock_now(request.site, request.actor, id)
    return done(request, "")
