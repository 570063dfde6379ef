"""What every request must pass before any of its body is read."""

import ipaddress
import re
from collections.abc import Collection
from contextlib import suppress

from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from facevote_console.auth import links, sessions, tokens
from facevote_console.auth.roles import ROLES
from facevote_console.errors import Anonymous, Forbidden, Refused
from facevote_console.site.core import Role
from facevote_console.sync import door_service
from facevote_console.web.connections import Rank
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


def guarded(app: ASGIApp, names: Collection[str]) -> ASGIApp:
    """Let the app answer only to the console's own names, and always with its headers."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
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

    return guard


def is_own_host(header: str, names: Collection[str]) -> bool:
    """Say whether a Host header is one of `names`, or an address.

    Another site can point its name at this machine, but cannot make that name an address.
    """
    if not (found := HOST.fullmatch(header.lower())):
        return False
    with suppress(ValueError):
        return bool(ipaddress.ip_address(found["v6"] or found["name"]))
    return found["name"] in names


def authorising(app: ASGIApp) -> ASGIApp:
    """Let through only those whom a route is for. One that does not say is the owner's."""

    async def authorise(scope: Scope, receive: Receive, send: Send) -> None:
        request = ConsoleRequest(scope)
        needs, lanes = request.route_handler.opt.get("needs", "owner"), request.console.lanes
        try:
            if needs == "door":
                await lanes.doors.run(_check_door, request)
            elif needs == "link":
                await lanes.checks.run(_check_link, request)
            elif needs != "nothing":
                await lanes.checks.run(_check_role, request, needs)
        except Refused as refusal:
            # A form may have spent its own link, or ended its own session, a moment ago.
            if not request.app.state.forms.may_be_repeat(request):
                raise
            request.state.refusal_unless_repeat = refusal
        else:
            connection = request.state.get("connection")
            if connection and needs != "nothing":
                connection.rank = Rank.DOOR if needs == "door" else Rank.USER
        await app(scope, receive, send)

    return authorise


def _check_door(request: ConsoleRequest) -> None:
    request.state.door = door_service.caller(request.site, request.bearer)


def _check_link(request: ConsoleRequest) -> None:
    purpose = request.route_handler.opt["purpose"]
    links.find_link(request.site, purpose, request.path_params["secret"])


def _check_role(request: ConsoleRequest, needs: Role) -> None:
    if request.is_api:
        actor = tokens.token_actor(request.site, request.bearer)
        if not actor and request.bearer:
            raise Anonymous(
                "This token does not work. It is mistyped, or has been withdrawn or replaced. "
                "An owner can make a new one under Settings."
            )
        if not actor:
            raise Anonymous("Send a token as `Authorization: Bearer`.")
    else:
        secret = request.cookies.get(request.console.cookie_name, "")
        is_exempt = request.route_handler.opt.get("works_without_codes", False)
        actor = sessions.session_actor(request.site, secret, not request.is_refresh, is_exempt)
        if not actor:
            raise Anonymous("You are signed out.")
    request.state.actor = actor
    if ROLES.index(actor.role) < ROLES.index(needs):
        who = "an owner" if needs == "owner" else "a manager or an owner"
        raise Forbidden(f"Only {who} can do this.")
