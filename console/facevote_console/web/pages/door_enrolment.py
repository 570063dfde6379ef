"""Enrolling at a door, on a person's page."""

from litestar.params import FromPath

from facevote_console.learning import enrolling
from facevote_console.people import consent_text, people
from facevote_console.web.rendering import Page, done
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action


@action("/people/{id:str}/door-enrolment", "manager")
def allow(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site, by, consent = request.site, request.actor, None
    if request.text("consent"):
        consent_text.as_shown(site, request.text("words"))
        consent = people.confirmed_by(by)
    enrolling.allow(site, by, id, consent)
    return done(request, f"/people/{id}", "Allowed, for 24 hours.")


@action("/people/{id:str}/door-enrolment/end", "manager")
def take_back(request: ConsoleRequest, id: FromPath[str]) -> Page:
    enrolling.take_back(request.site, request.actor, id)
    return done(
        request,
        f"/people/{id}",
        "Taken back. The console accepts no more photos of them from doors.",
    )
