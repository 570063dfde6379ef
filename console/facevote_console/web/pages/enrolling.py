"""The pages on which someone who was invited sends their own photos."""

from litestar.params import FromPath

from facevote_console.auth import links
from facevote_console.errors import Refused
from facevote_console.people import consent_text, people, photos
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page


@page("/enrol/{secret:str}", "link", purpose="enrol")
def enrol_page(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    id = links.find_link(request.site, "enrol", secret)["person"]
    return show(
        request,
        "enrol",
        person=people.get(request.site, id),
        words=consent_text.current(request.site),
        is_learning=request.site.preferences.is_learning,
    )


@action("/enrol/{secret:str}", "link", purpose="enrol", takes_files=True)
def enrol(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    if not request.text("consent"):
        raise Refused("Tick the box if you agree. If you do not, just close this page.", "consent")
    shown = consent_text.as_shown(request.site, request.text("words"))
    declines = bool(request.text("declines_learning"))
    outcomes = photos.enrol_oneself(request.site, secret, request.uploads(), shown, declines)
    if not any(each.id for each in outcomes):
        why = "; ".join(f"{each.name}: {each.reason}" for each in outcomes[:5])
        raise Refused(f"None of these can be used ({why}). Please try others.", "file")
    return done(request, "/enrolled")


@page("/enrolled", "nothing")
def enrolled(request: ConsoleRequest) -> Page:
    return show(request, "enrolled")
