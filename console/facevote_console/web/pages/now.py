"""Now: each door, the latest visits, and what needs attention."""

from facevote_console.doors import doors
from facevote_console.errors import NotFound
from facevote_console.history import history
from facevote_console.notifications import attention
from facevote_console.training import training
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

LATEST = 8


@page("/", "viewer")
def now(request: ConsoleRequest) -> Page:
    site = request.site
    every = doors.every(site)
    steps = [
        bool(site.db.one("SELECT 1 FROM photos WHERE person NOT NULL AND NOT is_pending")),
        any(door.state == "paired" for door in every),
        bool(site.db.fact("has granted")),
    ]
    return show(
        request,
        "now",
        doors=[door for door in every if door.state != "unpaired"],
        items=attention.items(site, every),
        visits=history.events(site, history.Filter("visit"), LATEST),
        steps=steps,
        profile=site.preferences.profile,
        training=training.state(site),
    )


@action("/train", "manager")
def train_again(request: ConsoleRequest) -> Page:
    training.try_again(request.site)
    return done(request, "/")


@action("/visitors", "manager")
def send_visitor(request: ConsoleRequest) -> Page:
    if not (stage := request.console.stage):
        raise NotFound("Only the demo has visitors to send.")
    stage.send(request.text("door"), request.text("visitor"))
    return done(request, "")
