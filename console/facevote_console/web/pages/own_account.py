"""One's own account: its password and its sessions."""

from litestar.params import FromPath

from facevote_console.auth import passwords, sessions
from facevote_console.web.pages.entry import browser, signed_in
from facevote_console.web.rendering import Page, done
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action


@action("/settings/password", "viewer")
def change_password(request: ConsoleRequest) -> Page:
    typed = request.text("old_password"), request.text("password")
    secret = passwords.change_password(
        request.site, request.actor, *typed, request.address, browser(request)
    )
    request.state.actor = sessions.session_actor(request.site, secret, False)
    message = "Your password is changed, and your other sessions have ended."
    return signed_in(request, done(request, "/settings", message), secret)


@action("/settings/sessions/{id:str}/end", "viewer")
def end_session(request: ConsoleRequest, id: FromPath[str]) -> Page:
    sessions.end_session(request.site, request.actor, id)
    return done(request, "/settings", "That session has ended.")
