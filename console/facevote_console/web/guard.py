"""What every request must pass before any of its body is read."""

import ipaddress
import re
from collections.abc import Collection
from contextlib import suppress

from anyio.to_thread import run_sync
from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from facevote_console.auth import accounts, links
from facevote_console.auth.accounts import ROLES
from facevote_console.errors import Anonymous, Forbidden
from facevote_console.sync import door_service
from facevote_console.web.request import ConsoleRequest

HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+?)\.?)(?::\d{1,5})?")
HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",  # a link's secret is in its address
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}


def fenced(app: ASGIApp, names: Collection[str]) -> ASGIApp:
    """Only for the console's own names, and always with its headers."""

    async def fence(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableScopeHeaders.from_message(message)
                headers.update(HEADERS)
                is_static = scope["path"].startswith("/static/")
                headers["cache-control"] = "no-cache" if is_static else "no-store"
            await send(message)

        if is_own_host(Headers.from_scope(scope).get("host", ""), names):
            await app(scope, receive, with_headers)
        else:
            body = b"This is not a name of this console. Its owner can add one with --name.\n"
            refusal = ASGIResponse(body=body, status_code=400, media_type="text/plain")
            await refusal(scope, receive, with_headers)

    return fence


def is_own_host(header: str, names: Collection[str]) -> bool:
    """Another site can point its name at this machine, but cannot make that name an address."""
    if not (found := HOST.fullmatch(header.lower())):
        return False
    with suppress(ValueError):
        return bool(ipaddress.ip_address(found["v6"] or found["name"]))
    return found["name"] in names


def authorising(app: ASGIApp) -> ASGIApp:
    async def authorise(scope: Scope, receive: Receive, send: Send) -> None:
        await run_sync(_authorise, ConsoleRequest(scope))
        await app(scope, receive, send)

    return authorise


def _authorise(request: ConsoleRequest) -> None:
    """A route that does not say who may use it is the owner's."""
    site, needs = request.site, request.route_handler.opt.get("needs", "owner")
    if needs == "door":
        request.state.door = door_service.caller(site, request.bearer)
    elif needs == "link":
        links.find_link(site, request.route_handler.opt["purpose"], request.path_params["secret"])
    elif needs != "nothing":
        if request.is_api:
            actor = accounts.token_actor(site, request.bearer)
        else:
            secret = request.cookies.get(request.console.cookie_name, "")
            actor = accounts.session_actor(site, secret, not request.is_refresh)
        if not actor:
            raise Anonymous(
                "Send a token as `Authorization: Bearer`."
                if request.is_api
                else "You are signed out."
            )
        request.state.actor = actor
        if ROLES.index(actor.role) < ROLES.index(needs):
            raise Forbidden(
                f"Only {'an owner' if needs == 'owner' else 'a manager or an owner'} can do this."
            )
