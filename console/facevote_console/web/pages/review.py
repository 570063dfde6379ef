"""Review: doubtful visits, and the faces that are kept out."""

import time

from litestar import Response
from litestar.params import FromPath

from facevote.summary import plural
from facevote_console.people import people, review
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import Web
from facevote_console.web.routes import action, jpeg, page

PER_PAGE = 24


@page("/review", "manager")
def review_page(request: Web) -> Page:
    site, upkeep, offset = request.site, request.console.upkeep, request.number("offset")
    cases, unsorted = review.cases(site)
    upkeep.wants_grouping |= bool(unsorted) and not (upkeep.grouping_failure and request.is_refresh)
    return show(
        request,
        "review",
        cases=cases,
        unsorted=unsorted,
        failure=upkeep.grouping_failure,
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
def answer(request: Web) -> Page:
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
def undo(request: Web, id: FromPath[int]) -> Page:
    review.undo(request.site, request.actor, id)
    return done(request, "/review", "Undone.")


@action("/review/kept-out/{id:str}", "manager")
def decide(request: Web, id: FromPath[str]) -> Page:
    is_kept = request.text("answer") == "keep"
    (review.renew if is_kept else review.release)(request.site, request.actor, id)
    return done(request, "/review", "Kept out for longer." if is_kept else "That face is erased.")


@page("/snapshots/{id:int}", "manager")
def snapshot(request: Web, id: FromPath[int]) -> Response[bytes]:
    return jpeg(review.snapshot(request.site, min(id, 2**62)))
