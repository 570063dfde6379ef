"""What the site tells people: the consent text, and the notice for a door."""

from facevote_console.people import consent_text
from facevote_console.privacy import door_notice
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page


@page("/settings/consent", "owner")
def text_page(request: ConsoleRequest) -> Page:
    words = consent_text.current(request.site)
    return show(request, "consent_text", words=words, most=consent_text.MAX_LETTERS)


@action("/settings/consent", "owner")
def change_text(request: ConsoleRequest) -> Page:
    consent_text.edit(request.site, request.actor, request.opened(), request.text("text"))
    return done(request, "/settings/consent", "Saved. It applies to consents from now on.")


@page("/settings/notice", "manager")
def notice_page(request: ConsoleRequest) -> Page:
    sheet = door_notice.of(request.site, request.text("door"))
    return show(request, "door_notice", sheet=sheet, most=door_notice.MAX_LETTERS)


@action("/settings/notice", "owner")
def change_notice(request: ConsoleRequest) -> Page:
    typed = {field: request.text(field) for field in door_notice.Details.__struct_fields__}
    door_notice.edit(request.site, request.actor, request.opened(), typed)
    return done(request, "/settings/notice", "Saved.")
