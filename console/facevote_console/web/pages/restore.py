"""What a restore held back, for an owner to accept or to leave."""

from collections import Counter

from litestar import Response
from litestar.params import FromPath

from facevote.summary import plural
from facevote_console.backup import backups, held_back, reconciling, set_aside
from facevote_console.errors import Refused
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, jpeg, page

PER_PAGE = 200


@page("/restore", "owner")
def restore_page(request: ConsoleRequest) -> Page:
    site = request.site
    newest, total = held_back.newest(site), held_back.count(site)
    offset = min(request.number("offset"), max(0, total - 1) // PER_PAGE * PER_PAGE)
    return show(
        request,
        "restore",
        made=backups.restored_at(site),
        held=held_back.listed(site, PER_PAGE, offset),
        newest=newest,
        total=total,
        offset=offset,
        per_page=PER_PAGE,
        unheard=reconciling.unheard_doors(site),
        unchecked=reconciling.unchecked_doors(site),
        may_lack_pairings=backups.may_lack_pairings(site),
        lost=set_aside.lost(site),
        copies=set_aside.copies(site),
    )


@page("/restore/photos/{id:int}", "owner")
def held_photo(request: ConsoleRequest, id: FromPath[int]) -> Response[bytes]:
    return jpeg(held_back.thumbnail(request.site, id))


@action("/restore/accept", "owner")
def accept_chosen(request: ConsoleRequest) -> Page:
    ids = request.numbers("ids")
    if not ids:
        raise Refused("Tick what you want to have as the backup had it.", "ids")
    return _told(request, held_back.accept(request.site, request.actor, ids))


@action("/restore/accept-all", "owner")
def accept_all(request: ConsoleRequest) -> Page:
    return _told(
        request, held_back.accept_all(request.site, request.actor, request.number("newest"))
    )


@action("/restore/checked", "owner")
def keep_the_rest(request: ConsoleRequest) -> Page:
    backups.confirm(request.site, request.actor, request.number("newest"))
    return done(request, "/restore", "The restore is checked.")


@action("/restore/delete-copy", "owner")
def delete_copy(request: ConsoleRequest) -> Page:
    set_aside.delete(request.site, request.actor, request.text("folder"))
    return done(request, "/restore", "The replaced site is deleted.")


def _told(request: ConsoleRequest, accepted: held_back.Accepted) -> Page:
    sentences = ["Nothing was put back."]
    if accepted.done:
        sentences = [f"Put back {plural(accepted.done, 'thing')} from the backup."]
    for obstacle, number in Counter(accepted.obstacles).items():
        stay = "stays as it is" if number == 1 else "stay as they are"
        reason = obstacle[0].lower() + obstacle[1:]
        sentences.append(f"{plural(number, 'thing')} {stay}, because {reason}")
    return done(request, "/restore", " ".join(sentences))
