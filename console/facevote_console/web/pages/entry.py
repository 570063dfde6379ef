"""The ways into the console: signing in and out, and one-time links."""

import re

from litestar.params import FromPath

from facevote_console.auth import accounts, passwords, sessions
from facevote_console.site import preferences
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

# By the word in a user agent. The first that fits counts, since Edge also says "Chrome".
BROWSERS = {"Firefox": "Firefox", "Edg": "Edge", "Chrome": "Chrome", "Safari": "Safari"}
SYSTEMS = "iPhone", "iPad", "Android", "Windows", "Mac", "Linux"


def browser(request: ConsoleRequest) -> str:
    """Describe the browser, for the list of sessions."""
    agent = request.headers.get("user-agent", "")
    name = next((name for word, name in BROWSERS.items() if word in agent), "A browser")
    system = next((f" on {system}" for system in SYSTEMS if system in agent), "")
    return f"{name}{system}, at {request.address}"


def signed_in(request: ConsoleRequest, response: Page, secret: str) -> Page:
    console = request.console
    options = {"secure": console.is_secure, "httponly": True}
    response.set_cookie(console.cookie_name, secret, sessions.LIFETIME, **options)  # type: ignore[call-overload]
    return response


@page("/sign-in", "nothing")
def sign_in_page(request: ConsoleRequest) -> Page:
    return show(request, "sign_in", has_owner=accounts.has_owner(request.site))


@action("/sign-in", "nothing")
def sign_in(request: ConsoleRequest) -> Page:
    typed = request.text("name"), request.text("password")
    secret = passwords.sign_in(request.site, *typed, request.address, browser(request))
    wanted = request.text("next")
    is_own_page = re.fullmatch(r"/[a-z][\w/?=&%+.:-]*", wanted, re.ASCII)
    return signed_in(request, done(request, wanted if is_own_page else "/"), secret)


@action("/sign-out", "viewer")
def sign_out(request: ConsoleRequest) -> Page:
    sessions.end_session(request.site, request.actor, request.actor.session or "")
    return done(request, "/sign-in")


@page("/welcome/{secret:str}", "link", purpose="password")
def welcome_page(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    return show(request, "welcome", account=passwords.name_for_link(request.site, secret))


@action("/welcome/{secret:str}", "link", purpose="password")
def welcome(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    site, typed = request.site, (request.text("name"), request.text("password"))
    session = passwords.set_password(site, secret, *typed, browser(request))
    actor = sessions.session_actor(site, session, is_activity=False)
    if actor and actor.role == "owner":
        preferences.suggest_timezone(site, actor, request.text("timezone"))
    return signed_in(request, done(request, "/"), session)


@page("/demo/{secret:str}", "link", purpose="demo")
def demo(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    session = sessions.begin_demo_session(request.site, secret, browser(request))
    return signed_in(request, done(request, "/"), session)
