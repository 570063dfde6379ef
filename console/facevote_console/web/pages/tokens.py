"""What owners do with tokens, in Settings."""

from litestar.params import FromPath

from facevote_console.auth import tokens
from facevote_console.web.rendering import Page, done
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action


def _days(request: ConsoleRequest) -> int:
    return request.number("days") if request.text("days") else tokens.USUAL_DAYS


@action("/settings/tokens", "owner")
def add_token(request: ConsoleRequest) -> Page:
    typed = request.text("name"), request.text("role"), _days(request)
    return done(request, "/settings", token=tokens.add_token(request.site, request.actor, *typed))


@action("/settings/tokens/{id:str}", "owner")
def renew_token(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site, by = request.site, request.actor
    typed = _days(request), request.text("_since")
    if request.text("do") == "replace":
        return done(request, "/settings", token=tokens.replace_token(site, by, id, *typed))
    tokens.renew_token(site, by, id, *typed)
    return done(request, "/settings", "The token has its new end.")


@action("/settings/tokens/{id:str}/delete", "owner")
def delete_token(request: ConsoleRequest, id: FromPath[str]) -> Page:
    tokens.remove_token(request.site, request.actor, id)
    return done(request, "/settings", "The token no longer works.")
