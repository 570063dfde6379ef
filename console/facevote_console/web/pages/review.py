"""Review: doubtful visits, the answers that were given, and the faces that are kept out."""

import re

from litestar import Response
from litestar.params import FromPath

from facevote.summary import plural
from facevote_console.errors import Refused
from facevote_console.learning import waiting
from facevote_console.people import kept_out, people, review, review_answers
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, jpeg, page

FACES_A_PAGE, ANSWERS_A_PAGE, SIGHTINGS_A_PAGE = 24, 10, 12


@page("/review", "manager")
def review_page(request: ConsoleRequest) -> Page:
    site, jobs = request.site, request.console.jobs
    offset, answers_offset = request.number("offset"), request.number("answers")
    cases, unsorted = review.cases(site)
    has_just_failed = jobs.sorting_failure and request.is_refresh
    if not has_just_failed and review.needs_sorting(site):
        jobs.ask_for_sorting()
    sightings_total = waiting.count(site)
    last_page = max(sightings_total - 1, 0) // SIGHTINGS_A_PAGE * SIGHTINGS_A_PAGE
    sightings_offset = min(request.number("sightings"), last_page)
    return show(
        request,
        "review",
        sightings=waiting.listed(site, SIGHTINGS_A_PAGE, sightings_offset),
        sightings_total=sightings_total,
        sightings_offset=sightings_offset,
        sightings_per_page=SIGHTINGS_A_PAGE,
        cases=cases,
        unsorted=unsorted,
        failure=jobs.sorting_failure,
        is_on=site.preferences.snapshots,
        answers=review_answers.listed(site, ANSWERS_A_PAGE, answers_offset),
        answers_total=review_answers.count(site),
        answers_offset=answers_offset,
        answers_per_page=ANSWERS_A_PAGE,
        kept_out=kept_out.listed(site, FACES_A_PAGE, offset),
        total=kept_out.count(site),
        offset=offset,
        per_page=FACES_A_PAGE,
        now=site.clock.stamp(),
        names=people.some_names(site),
    )


@action("/review", "manager")
def answer(request: ConsoleRequest) -> Page:
    site, by, visits = request.site, request.actor, _visits(request)
    despite = request.text("despite").split()
    match request.text("answer"):
        case "is":
            person = people.named(site, request.text("person"))
            count = review_answers.this_is(site, by, visits, person["id"], despite)
            message = f"{plural(count, 'snapshot')} joined the photos of {person['name']}."
        case "is not":
            suggested = request.text("suggested")
            is_kept_out = review_answers.this_is_not(site, by, visits, suggested, despite)
            message = "Noted. That face is now kept out." if is_kept_out else "Noted."
        case "keep out":
            review_answers.keep_out(site, by, visits, despite)
            message = "That face is now kept out."
        case "dismiss":
            review_answers.dismiss(site, by, visits)
            message = "Set aside."
        case _:
            raise Refused("Choose an answer.")
    return done(request, "/review", f"{message} You can undo it below.")


def _visits(request: ConsoleRequest) -> list[int]:
    ids = " ".join(request.texts("visits")).split()
    if len(ids) > review.SHOWN or not all(re.fullmatch("[0-9]{1,15}", id) for id in ids):
        raise Refused("Those are not visits that Review shows.")
    return [int(id) for id in ids]


@action("/review/answers/{id:int}/undo", "manager")
def undo(request: ConsoleRequest, id: FromPath[int]) -> Page:
    review_answers.undo(request.site, request.actor, id)
    return done(request, "/review", "Undone.")


@action("/review/kept-out/{id:str}", "manager")
def decide(request: ConsoleRequest, id: FromPath[str]) -> Page:
    if request.text("answer") == "keep":
        kept_out.renew(request.site, request.actor, id)
        return done(request, "/review", "Kept out for longer.")
    kept_out.erase(request.site, request.actor, id)
    return done(request, "/review", "That face is erased.")


@page("/snapshots/{id:int}", "manager")
def snapshot(request: ConsoleRequest, id: FromPath[int]) -> Response[bytes]:
    return jpeg(review.snapshot(request.site, min(id, 2**62)))
