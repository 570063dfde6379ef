"""Evacuating the site, what each door has confirmed, and the all-clear."""

from facevote_console.doors import doors, evacuation, fire_report
from facevote_console.notifications.alerts import evacuation_reach
from facevote_console.site.since import newest_change
from facevote_console.web.pages.doors import cards_of
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page


@page("/evacuation", "viewer")
def evacuation_page(request: ConsoleRequest) -> Page:
    site = request.site
    since = newest_change(site)  # first, so that the page is no older than its token
    paired = [door for door in doors.every(site) if door.state == "paired"]
    return show(
        request,
        "evacuation",
        since=since,
        evacuation=evacuation.current(site),
        unalerted=evacuation_reach.shortfall(site),
        lines=fire_report.of(site, cards_of(request, paired)),
    )


@action("/evacuation", "manager")
def start_evacuation(request: ConsoleRequest) -> Page:
    evacuation.start(request.site, request.actor)
    return done(request, "/evacuation")


@action("/evacuation/renew", "manager")
def renew_evacuation(request: ConsoleRequest) -> Page:
    evacuation.renew(request.site, request.actor, request.text("_since"))
    return done(request, "/evacuation")


@action("/evacuation/all-clear", "manager")
def end_evacuation(request: ConsoleRequest) -> Page:
    evacuation.all_clear(request.site, request.actor, request.text("_since"))
    message = "The evacuation is over. Open hours that it ended stay ended until their next period."
    return done(request, "/evacuation", message)
