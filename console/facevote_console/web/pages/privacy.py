"""People's data: exporting it, erasing it, and the receipts."""

from functools import partial

from litestar.params import FromPath
from litestar.response import Stream

from facevote_console.people import people
from facevote_console.privacy import erasing, exporting, receipts
from facevote_console.web.paging import paging
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, download, page

PER_PAGE = 50


@action("/people/{id:str}/export", "manager")
def export(request: ConsoleRequest, id: FromPath[str]) -> Stream:
    write = partial(exporting.export, request.site, request.actor, id)
    return download(request.site, "person.zip", "application/zip", write)


@action("/people/{id:str}/erase", "manager")
def erase(request: ConsoleRequest, id: FromPath[str]) -> Page:
    name = people.get(request.site, id).name
    number = erasing.erase_many(request.site, request.actor, [id])
    return done(request, f"/receipts/{number}", "Erased.", erased_name=name)


@page("/receipts", "manager")
def every_receipt(request: ConsoleRequest) -> Page:
    site = request.site
    if number := request.text("number"):
        return show(request, "receipt", receipt=receipts.get(site, number))
    pages = paging(request, receipts.count(site), PER_PAGE)
    return show(
        request, "receipts", receipts=receipts.newest(site, PER_PAGE, pages["offset"]), **pages
    )


@page("/receipts/{number:str}", "manager")
def receipt(request: ConsoleRequest, number: FromPath[str]) -> Page:
    return show(request, "receipt", receipt=receipts.get(request.site, number))
