"""Retention: whose face is due to be erased, and what each door's log still holds."""

from litestar.params import FromPath

from facevote.summary import plural
from facevote_console.errors import Refused
from facevote_console.privacy.leavers import agreement, choices, erasing
from facevote_console.site.since import newest_change
from facevote_console.web.paging import paging
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

PER_PAGE = 100


@page("/retention", "manager")
def retention_page(request: ConsoleRequest) -> Page:
    since = newest_change(request.site)
    outlook = agreement.outlook(request.site)
    pages = paging(request, len(outlook.leavers), PER_PAGE)
    leavers = outlook.leavers[pages["offset"] : pages["offset"] + PER_PAGE]
    kept = request.site.preferences
    return show(
        request, "retention", 200, outlook=outlook, leavers=leavers, kept=kept, since=since, **pages
    )


@action("/retention/agree", "owner")
def agree(request: ConsoleRequest) -> Page:
    agreement.agree(request.site, request.actor, request.text("seen"))
    return done(request, "/retention", "Agreed.")


@action("/retention/leavers", "manager")
def decide_about_ticked(request: ConsoleRequest) -> Page:
    ids = request.texts("ids")
    if request.text("do") == "erase" and not request.text("confirmed"):
        leavers = choices.chosen(request.site, ids)
        return done(request, "/retention", to_erase=leavers, since=request.text("_since"))
    return done(request, "/retention", _decide(request, ids))


@action("/people/{id:str}/leaving", "manager")
def decide_about_one(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site, by, since = request.site, request.actor, request.text("_since")
    match request.text("do"):
        case "release":
            choices.release(site, by, id, since)
            message = "Their face is no longer kept."
        case "keep out":
            erasing.keep_out(site, by, id, since)
            message = "Their face is now kept out, with no name. It is listed in Review."
        case _:
            message = _decide(request, [id])
    return done(request, f"/people/{id}", message)


def _decide(request: ConsoleRequest, ids: list[str]) -> str:
    site, by, since = request.site, request.actor, request.text("_since")
    faces = plural(len(set(ids)), "face")
    match request.text("do"):
        case "keep":
            choices.keep(site, by, ids, request.text("until").strip() or None, since)
            return f"Kept {faces}."
        case "erase":
            erasing.erase_now(site, by, ids, since)
            return f"Erased {faces} here. Each door drops the codes with its next model."
    raise Refused("Choose whether to keep or to erase.")
