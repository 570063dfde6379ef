"""Review: doubtful visits, and the faces that are kept out."""

import time

from litestar import Response
from litestar.params import FromPath

from facevote.summary import plural
from facevote_console.people import people, review
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, jpeg, page

PER_PAGE = 24


@page("/review", "manager")
def review_page(request: ConsoleRequest) -> Page:
    site, jobs, offset = request.site, request.console.jobs, request.number("offset")
    cases, unsorted = review.cases(site)
    jobs.wants_grouping |= bool(unsorted) and not (jobs.grouping_failure and request.is_refresh)
    return show(
        request,
        "review",
        cases=cases,
        unsorted=unsorted,
        failure=jobs.grouping_failure,
        is_on=site.preferences.snapshots,
        threshold=site.db.fact("threshold"),
        answers=review.answers(site),
        kept_out=review.kept_out(site, PER_PAGE, offset),
        total=site.db.value("SELECT count(*) FROM kept_out"),
        offset=offset,
        per_page=PER_PAGE,
        now=time.time(),
        names=people.some_names(site),
    )


@action("/review", "manager")
def answer(request: ConsoleRequest) -> Page:
    site, by, visits = request.site, request.actor, request.numbers("visits")
    match request.text("answer"):
        case "is":
            person = people.named(site, request.text("person"))
            count = review.this_is(site, by, visits, person["id"])
            message = f"{plural(count, 'snapshot')} joined the photos of {person['name']}."
        case "is not":
            is_kept_out = review.this_is_not(site, by, visits, request.text("suggested"))
            message = "Noted." + " That face is now kept out." * is_kept_out
        case "keep out":
            review.keep_out(site, by, visits)
            message = "That face is now kept out."
        case _:
            review.dismiss(site, by, visits)
            message = "Set aside."
    return done(request, "/review", f"{message} You can undo it below.")


@action("/review/answers/{id:int}/undo", "manager")
def undo(request: ConsoleRequest, id: FromPath[int]) -> Page:
    review.undo(request.site, request.actor, id)
    return done(request, "/review", "Undone.")


@action("/review/kept-out/{id:str}", "manager")
def decide(request: ConsoleRequest, id: FromPath[str]) -> Page:
    is_kept = request.text("answer") == "keep"
    (review.renew if is_kept else review.release)(request.site, request.actor, id)
    return done(request, "/review", "Kept out for longer." if is_kept else "That face is erased.")


@page("/snapshots/{id:int}", "manager")
def snapshot(request: ConsoleRequest, id: FromPath[int]) -> Response[bytes]:
    return jpeg(review.snapshot(request.site, min(id, 2**62)))
