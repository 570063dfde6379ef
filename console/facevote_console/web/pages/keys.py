"""PINs and cards, on a person's page, and guest passes."""

from datetime import datetime

from litestar.params import FromPath

from facevote_console.access import passes
from facevote_console.doors import doors
from facevote_console.people import keys
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

PER_PAGE = 30


@action("/people/{id:str}/pin", "manager")
def give_pin(request: ConsoleRequest, id: FromPath[str]) -> Page:
    is_duress, typed = request.text("kind") == "duress", request.text("chosen_password") or None
    pin = keys.give_pin(request.site, request.actor, id, is_duress, typed)
    if typed:
        return done(request, f"/people/{id}", "Their PIN is set.")
    return done(request, f"/people/{id}", pin=pin, is_duress=is_duress)


@action("/people/{id:str}/cards", "manager")
def give_card(request: ConsoleRequest, id: FromPath[str]) -> Page:
    if digest := request.text("shown"):
        keys.give_shown_card(request.site, request.actor, id, digest)
    else:
        keys.give_numbered_card(request.site, request.actor, id, request.text("number"))
    return done(request, f"/people/{id}", "The card is theirs.")


@action("/keys/{id:str}/delete", "manager")
def take_away(request: ConsoleRequest, id: FromPath[str]) -> Page:
    return done(
        request, f"/people/{keys.take_away(request.site, request.actor, id)}", "Taken away."
    )


@page("/passes", "viewer")
def every_pass(request: ConsoleRequest) -> Page:
    site, offset = request.site, request.number("offset")
    return show(
        request,
        "passes",
        passes=passes.latest(site, PER_PAGE, offset),
        total=site.db.value("SELECT count(*) FROM passes"),
        offset=offset,
        per_page=PER_PAGE,
        doors={door.id: door for door in doors.every(site)},
        usual=passes.usual_doors(site),
        today=f"{datetime.now(site.zone):%Y-%m-%d}",
    )


@action("/passes", "manager")
def make_pass(request: ConsoleRequest) -> Page:
    period = request.day_and_time("starts"), request.day_and_time("ends") or ""
    chosen = request.texts("doors"), bool(request.text("once"))
    made = passes.make(request.site, request.actor, request.text("name"), *period, *chosen)
    return done(request, "/passes", made=made)


@action("/passes/{id:str}", "manager")
def end_pass(request: ConsoleRequest, id: FromPath[str]) -> Page:
    is_erased = bool(request.text("erase"))
    (passes.erase if is_erased else passes.withdraw)(request.site, request.actor, id)
    return done(request, "/passes", "Erased, with its visits." if is_erased else "Withdrawn.")
