"""The page on which a ring is answered, and the doorbell's setting."""

from litestar.params import FromPath

from facevote_console.doors import commands, doorbell, doors, editing, rings
from facevote_console.web.pages.doors import cards_of
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page


@page("/doors/{id:str}/answer", "manager")
def answer_page(request: ConsoleRequest, id: FromPath[str]) -> Page:
    """An alert links here, so opening it must never do anything to the door."""
    door = doors.get(request.site, id)
    return show(
        request,
        "answer",
        door=door,
        card=cards_of(request, [door])[0],
        ring=rings.latest(request.site, id),
        hindrance=commands.why_no_unlock(request.site, door),
    )


@action("/doors/{id:str}/answer/unlock", "manager")
def unlock_for_ring(request: ConsoleRequest, id: FromPath[str]) -> Page:
    doorbell.unlock(request.site, request.actor, id, request.number("ring"))
    return _stay(request, id)


@action("/doors/{id:str}/answer/ignore", "manager")
def ignore_ring(request: ConsoleRequest, id: FromPath[str]) -> Page:
    doorbell.ignore(request.site, request.actor, id, request.number("ring"))
    return _stay(request, id)


def _stay(request: ConsoleRequest, id: str) -> Page:
    """Loading the page anew would interrupt its live picture."""
    return done(request, "" if request.is_scripted else f"/doors/{id}/answer")


@action("/doors/{id:str}/doorbell", "owner")
def set_doorbell(request: ConsoleRequest, id: FromPath[str]) -> Page:
    is_ticked = bool(request.text("rings_for_waiting"))
    editing.save_doorbell(request.site, request.actor, id, request.opened(), is_ticked)
    return done(request, f"/doors/{id}", "Saved.")
