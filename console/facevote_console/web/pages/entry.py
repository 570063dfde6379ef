"""The ways into the console: signing in and out, and one-time links."""

import re

from litestar.params import FromPath

from facevote_console.auth import accounts, links
from facevote_console.errors import Refused
from facevote_console.people import people, photos
from facevote_console.site import preferences
from facevote_console.site.checks import clean_name
from facevote_console.site.core import Actor
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

BROWSERS = "Firefox", "Edg", "Chrome", "Safari"
SYSTEMS = "iPhone", "iPad", "Android", "Windows", "Mac", "Linux"


def browser(request: ConsoleRequest) -> str:
    agent = request.headers.get("user-agent", "")
    name, system = (next((x for x in each if x in agent), "") for each in (BROWSERS, SYSTEMS))
    name = name.replace("Edg", "Edge") or "A browser"
    return f"{name}{f' on {system}' * bool(system)}, at {request.address}"


def signed_in(request: ConsoleRequest, response: Page, secret: str) -> Page:
    console = request.console
    options = {"secure": console.is_secure, "httponly": True}
    response.set_cookie(console.cookie_name, secret, accounts.LIFETIME, **options)  # type: ignore[call-overload]
    return response


@page("/sign-in", "nothing")
def sign_in_page(request: ConsoleRequest) -> Page:
    return show(request, "sign_in", has_owner=accounts.has_owner(request.site))


@action("/sign-in", "nothing")
def sign_in(request: ConsoleRequest) -> Page:
    typed = request.text("name"), request.text("password")
    secret = accounts.sign_in(request.site, *typed, request.address, browser(request))
    is_own_page = re.fullmatch(r"/[a-z][\w/?=&%+.:-]*", wanted := request.text("next"), re.ASCII)
    return signed_in(request, done(request, wanted if is_own_page else "/"), secret)


@action("/sign-out", "viewer")
def sign_out(request: ConsoleRequest) -> Page:
    accounts.end_session(request.site, request.actor, request.actor.session or "")
    return done(request, "/sign-in")


@page("/welcome/{secret:str}", "link", purpose="password")
def welcome_page(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    id = links.find_link(request.site, "password", secret)["account"]
    return show(request, "welcome", account=id and request.site.row("accounts", id))


@action("/welcome/{secret:str}", "link", purpose="password")
def welcome(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    site, typed = request.site, (request.text("name"), request.text("password"))
    session = accounts.set_password(site, secret, *typed, browser(request))
    # A server often has no time zone of its own. Once there is a door, its hours depend on it.
    is_new = site.preferences.timezone in ("UTC", "Etc/UTC") and not site.db.one(
        "SELECT 1 FROM doors"
    )
    if is_new and typed[0] and (zone := request.text("timezone")) in preferences.timezones():
        preferences.change(site, Actor(clean_name(typed[0])), timezone=zone)
    return signed_in(request, done(request, "/"), session)


@page("/demo/{secret:str}", "link", purpose="demo")
def demo(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    """The demo's link works again and again, since its site is thrown away."""
    with request.site.db.write():
        account = links.find_link(request.site, "demo", secret)["account"]
        session = accounts.begin_session(request.site, account, browser(request))
    return signed_in(request, done(request, "/"), session)


@page("/enrol/{secret:str}", "link", purpose="enrol")
def enrol_page(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    id = links.find_link(request.site, "enrol", secret)["person"]
    return show(
        request, "enrol", person=people.get(request.site, id), days=request.site.preferences.days
    )


@action("/enrol/{secret:str}", "link", purpose="enrol", takes_files=True)
def enrol(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    if not request.text("consent"):
        raise Refused("Tick the box if you agree. If you do not, just close this page.", "consent")
    outcomes = photos.enrol_oneself(request.site, secret, request.uploads())
    if not any(each.id for each in outcomes):
        why = "; ".join(f"{each.name}: {each.reason}" for each in outcomes[:5])
        raise Refused(f"None of these can be used ({why}). Please try others.", "file")
    return done(request, "/enrolled")


@page("/enrolled", "nothing")
def enrolled(request: ConsoleRequest) -> Page:
    return show(request, "enrolled")
