"""People's data: exporting it, erasing it, and the receipts."""

from litestar.params import FromPath

from facevote_console.privacy import receipts
from facevote_console.web.paging import paging
from facevote_console.web.rendering import Page, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import page

PER_PAGE = 50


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
