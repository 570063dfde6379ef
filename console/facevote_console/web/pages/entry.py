"""The ways into the console: signing in and out, and one-time links."""

import re
from urllib.parse import urlencode

from litestar.params import FromPath

from facevote.summary import plural
from facevote_console.auth import (
    accounts,
    links,
    passwords,
    recovery_codes,
    requirement,
    sessions,
    signing_in,
)
from facevote_console.errors import Forbidden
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
    return _with_cookie(request, response, request.console.cookie_name, secret, sessions.LIFETIME)


def _with_cookie(
    request: ConsoleRequest, response: Page, name: str, secret: str, lasts: float
) -> Page:
    is_secure = request.is_encrypted
    response.set_cookie(name, secret, max_age=int(lasts), secure=is_secure, httponly=True)
    return response


def _admitted(request: ConsoleRequest, admission: signing_in.Admission) -> Page:
    """Answer a right password: with a session, or with the page that asks for a code."""
    wanted = _wanted_page(request)
    if not admission.needs_code:
        return signed_in(request, done(request, wanted), admission.secret)
    query = "" if wanted == "/" else f"?{urlencode({'next': wanted})}"
    response, name = done(request, f"/sign-in/code{query}"), request.console.ticket_cookie_name
    return _with_cookie(request, response, name, admission.secret, links.LASTS["sign-in"])


def _wanted_page(request: ConsoleRequest) -> str:
    wanted = request.text("next")
    is_own_page = re.fullmatch(r"/[a-z][\w/?=&%+.:-]*", wanted, re.ASCII)
    return wanted if is_own_page else "/"


def _ticket(request: ConsoleRequest) -> str:
    return request.cookies.get(request.console.ticket_cookie_name, "")


@page("/sign-in", "nothing")
def sign_in_page(request: ConsoleRequest) -> Page:
    return show(request, "sign_in", has_owner=accounts.has_owner(request.site))


@action("/sign-in", "nothing")
def sign_in(request: ConsoleRequest) -> Page:
    typed = request.text("name"), request.text("password")
    admission = passwords.sign_in(request.site, *typed, request.address, browser(request))
    return _admitted(request, admission)


@page("/sign-in/code", "nothing")
def code_page(request: ConsoleRequest) -> Page:
    site = request.site
    try:
        signing_in.waiting_account(site, _ticket(request))
    except Forbidden:
        return done(request, "/sign-in")
    return show(request, "sign_in_code", is_time_known=site.clock.is_known(), now=site.clock.now())


@action("/sign-in/code", "nothing")
def give_code(request: ConsoleRequest) -> Page:
    site, code = request.site, request.text("code")
    secret = signing_in.finish(site, _ticket(request), code, browser(request))
    request.state.actor = sessions.session_actor(site, secret, is_activity=False)
    left = accounts.own(site, request.actor)["recovery_codes"]
    if left > recovery_codes.FEW:
        return signed_in(request, done(request, _wanted_page(request)), secret)
    warning = f"You have {plural(left, 'recovery code')} left. Make new ones in Settings."
    return signed_in(request, done(request, _wanted_page(request), warning, is_bad=True), secret)


@action("/sign-out", "viewer", works_without_codes=True)
def sign_out(request: ConsoleRequest) -> Page:
    sessions.end_session(request.site, request.actor, request.actor.session or "")
    return done(request, "/sign-in")


@page("/welcome/{secret:str}", "link", purpose="password")
def welcome_page(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    return show(request, "welcome", account=passwords.name_for_link(request.site, secret))


@action("/welcome/{secret:str}", "link", purpose="password")
def welcome(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    site, typed = request.site, (request.text("name"), request.text("password"))
    admission = passwords.set_password(site, secret, *typed, browser(request))
    actor = sessions.session_actor(site, admission.secret, False, works_without_codes=True)
    if actor and actor.role == "owner" and not requirement.is_required(site):
        preferences.suggest_timezone(site, actor, request.text("timezone"))
    return _admitted(request, admission)


@page("/demo/{secret:str}", "link", purpose="demo")
def demo(request: ConsoleRequest, secret: FromPath[str]) -> Page:
    session = sessions.begin_demo_session(request.site, secret, browser(request))
    return signed_in(request, done(request, "/"), session)
