"""Now: each door, the latest visits, and what needs attention."""

from msgspec.structs import asdict

from facevote_console.doors import door_time, doors, rings
from facevote_console.errors import NotFound
from facevote_console.history import history
from facevote_console.notifications import attention, first_steps
from facevote_console.site.since import newest_change
from facevote_console.training import training
from facevote_console.web.pages.doors import cards_of
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

LATEST = 8


@page("/", "viewer")
def now(request: ConsoleRequest) -> Page:
    site = request.site
    every = doors.every(site)
    return show(
        request,
        "now",
        cards=cards_of(request, [door for door in every if door.state != "unpaired"]),
        since=newest_change(site),
        items=attention.items(site, every),
        rings=rings.waiting(site, [door.id for door in every]),
        visits=history.events(site, history.Filter("visit"), LATEST),
        steps=first_steps.taken(site, every),
        unknown_time=None if site.clock.is_known() else site.clock.now().astimezone(site.zone),
        preferences=asdict(site.preferences),
        training=training.state(site),
    )


@action("/train", "manager")
def train_again(request: ConsoleRequest) -> Page:
    training.try_again(request.site)
    return done(request, "/")


@action("/clock", "owner")
def confirm_clock(request: ConsoleRequest) -> Page:
    door_time.confirm_clock(request.site, request.actor, request.number("shown"))
    return done(request, "/", "The clock is confirmed, until the console's machine next starts.")


@action("/visitors", "manager")
def send_visitor(request: ConsoleRequest) -> Page:
    demo = request.console.demo
    if demo is None:
        raise NotFound("Only the demo has visitors to send.")
    demo.send(request.text("door"), request.text("visitor"))
    return done(request, "")
