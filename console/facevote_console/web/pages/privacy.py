"""A person's data: exporting it, withdrawing their face, erasing them, and the receipts."""

from functools import partial

from litestar.params import FromPath
from litestar.response import Stream

from facevote_console.people import consent_text, consents, kept_out, people
from facevote_console.privacy import erasing, exporting, receipts, withdrawing, without_a_face
from facevote_console.web.paging import paging
from facevote_console.web.rendering import Page, done, show, templates
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, download, page

PER_PAGE = 50
KEPT_OUT_ERASED = "What was kept out is erased."


@action("/people/{id:str}/export", "manager")
def export(request: ConsoleRequest, id: FromPath[str]) -> Stream:
    write = partial(exporting.export, request.site, request.actor, id)
    return download(request.site, "person.zip", "application/zip", write)


@page("/people/{id:str}/withdraw", "manager")
def withdrawal(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site = request.site
    who, is_kept_out = people.get(site, id), bool(kept_out.of_people(site, [id]))
    warnings = without_a_face.warnings(site, who)
    return show(request, "withdraw", person=who, warnings=warnings, is_kept_out=is_kept_out)


@action("/people/{id:str}/withdraw", "manager")
def withdraw(request: ConsoleRequest, id: FromPath[str]) -> Page:
    number = withdrawing.withdraw(request.site, request.actor, id)
    return done(request, f"/receipts/{number}", "Their face is withdrawn.")


@action("/people/{id:str}/consent", "manager")
def renew_consent(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site, by = request.site, request.actor
    consent_text.as_shown(site, request.text("words"))
    consents.renew(site, by, id, people.confirmed_by(by), since=request.text("_since"))
    next_step = "" if people.get(site, id).photos else " Now add photos."
    return done(request, f"/people/{id}", f"Their consent is recorded.{next_step}")


@action("/people/{id:str}/erase", "manager")
def erase(request: ConsoleRequest, id: FromPath[str]) -> Page:
    name = people.get(request.site, id).name
    number = erasing.erase(request.site, request.actor, id)
    return done(request, f"/receipts/{number}", "Erased.", erased_name=name)


@action("/people/{id:str}/erase-kept-out", "manager")
def erase_their_kept_out(request: ConsoleRequest, id: FromPath[str]) -> Page:
    kept_out.erase_many(request.site, request.actor, kept_out.of_people(request.site, [id]))
    return done(request, f"/people/{id}", KEPT_OUT_ERASED)


@action("/receipts/{number:str}/erase-kept-out", "manager")
def erase_receipts_kept_out(request: ConsoleRequest, number: FromPath[str]) -> Page:
    receipts.erase_kept_out(request.site, request.actor, number)
    return done(request, f"/receipts/{number}", KEPT_OUT_ERASED)


@page("/receipts", "manager")
def every_receipt(request: ConsoleRequest) -> Page:
    site = request.site
    if number := request.text("number"):
        return done(request, f"/receipts/{receipts.get(site, number).number}")
    pages = paging(request, receipts.count(site), PER_PAGE)
    return show(
        request, "receipts", receipts=receipts.newest(site, PER_PAGE, pages["offset"]), **pages
    )


@page("/receipts/{number:str}", "manager")
def receipt(request: ConsoleRequest, number: FromPath[str]) -> Page:
    site = request.site
    found = receipts.get(site, number)
    name = people.get(site, found.person_id).name if found.person_id else None
    return show(request, "receipt", receipt=found, name=name, now=site.clock.now())


@page("/receipts/{number:str}/file", "manager")
def receipt_file(request: ConsoleRequest, number: FromPath[str]) -> Stream:
    site = request.site
    found = receipts.get(site, number)
    template = templates.get_template("receipt_file.html")
    text = template.render(receipt=found, zone=site.zone, now=site.clock.now()).encode()
    name = f"receipt-{found.number}.html"
    return download(site, name, "text/html", lambda file: file.writelines([text]))
