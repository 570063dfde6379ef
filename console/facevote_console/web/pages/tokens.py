"""What owners do with tokens, in Settings."""

from litestar.params import FromPath

from facevote_console.auth import tokens
from facevote_console.web.rendering import Page, done
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action


@action("/settings/tokens", "owner")
def add_token(request: ConsoleRequest) -> Page:
    token = tokens.add_token(
        request.site, request.actor, request.text("name"), request.text("role")
    )
    return done(request, "/settings", token=token)


@action("/settings/tokens/{id:str}/delete", "owner")
def delete_token(request: ConsoleRequest, id: FromPath[str]) -> Page:
    tokens.remove_token(request.site, request.actor, id)
    return done(request, "/settings", "The token no longer works.")
