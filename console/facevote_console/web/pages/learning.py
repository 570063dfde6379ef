"""Answering sightings, forgetting what was learnt, and choosing whether doors may learn."""

from litestar import Response
from litestar.params import FromPath

from facevote_console.errors import Refused
from facevote_console.learning import waiting
from facevote_console.people import changing, learnt
from facevote_console.site import preferences
from facevote_console.web.rendering import Page, done
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, jpeg, page


def _is_yes(request: ConsoleRequest) -> bool:
    if request.text("answer") not in ("yes", "no"):
        raise Refused("Choose an answer.")
    return request.text("answer") == "yes"


@page("/sightings/{id:str}/picture", "manager")
def picture(request: ConsoleRequest, id: FromPath[str]) -> Response[bytes]:
    return jpeg(waiting.picture(request.site, id))


@action("/sightings/{id:str}", "manager")
def answer(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site, is_approved = request.site, _is_yes(request)
    person, was_waiting = waiting.person_of(site, id), waiting.is_waiting(site, id)
    had_snapshot = waiting.answer(site, request.actor, id, is_approved)
    if is_approved:
        message = "Approved. The door will know it once it has its new model."
    elif not was_waiting:
        message = (
            "Rejected, and deleted. It had been learnt meanwhile, so doors are told to refuse "
            "their face until they have a model without it."
        )
    else:
        message = "Rejected, and deleted."
        if had_snapshot:
            message += " Its snapshot is set aside. To keep that face out, undo that under Review."
    return done(request, f"/people/{person}" if request.text("stay") else "/review", message)


@action("/people/{id:str}/forget", "manager")
def forget(request: ConsoleRequest, id: FromPath[str]) -> Page:
    learnt.forget(request.site, request.actor, id, request.text("door") or None)
    return done(request, f"/people/{id}", "Deleted here. A door forgets it with its new model.")


@action("/people/{id:str}/learns", "manager")
def choose_for_person(request: ConsoleRequest, id: FromPath[str]) -> Page:
    if _is_yes(request):
        changing.let_doors_learn(request.site, request.actor, id, request.text("_since"))
        return done(request, f"/people/{id}", "Doors may learn them again.")
    learnt.set_learns(request.site, request.actor, id, False)
    return done(request, f"/people/{id}", "Noted. What was learnt of them is deleted here.")


@action("/settings/learning", "owner")
def choose_for_site(request: ConsoleRequest) -> Page:
    """Answer an upgraded site's question, unless another owner has answered it otherwise."""
    typed = {"learns": _is_yes(request)}
    preferences.edit(request.site, request.actor, request.opened(), typed, is_confirmed=True)
    message = "Learning is on." if typed["learns"] else "Learning stays off."
    return done(request, "/", f"{message} You can change that in Settings.")
