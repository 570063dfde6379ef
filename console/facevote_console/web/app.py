"""The web application: its routes, and what stands before them."""

from collections.abc import Collection
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from litestar import Litestar, Router
from litestar.config.csrf import CSRFConfig
from litestar.datastructures import State
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.static_files import create_static_files_router
from litestar.types import ASGIApp

from facevote_access import protocol
from facevote_console.site import sent_forms
from facevote_console.web import api, link, pages
from facevote_console.web.failures import explain
from facevote_console.web.guard import authorising, guarded
from facevote_console.web.once import RecentForms
from facevote_console.web.request import Console, ConsoleRequest
from facevote_console.web.routes import call, handlers
from facevote_console.web.uploads import receiving_files

NO_COOKIES = {"exclude_from_csrf": True}  # a token is never sent unless its program means to


@call("GET", "/openapi.json", "nothing", include_in_schema=False)
def schema(request: ConsoleRequest) -> dict[str, Any]:
    return request.app.openapi_schema.to_schema()


def make_app(console: Console) -> Litestar:
    static = Path(str(files(__package__) / "static"))
    return Litestar(
        [
            # Given one by one, Litestar would wrap the pages twice.
            Router("/", route_handlers=handlers(pages)),
            Router("/api", route_handlers=[*handlers(api), schema], opt=NO_COOKIES),
            Router(
                f"{protocol.PATH}/{{version:int}}", route_handlers=handlers(link), opt=NO_COOKIES
            ),
            create_static_files_router("/static", [static], opt={"needs": "nothing", **NO_COOKIES}),
        ],
        request_class=ConsoleRequest,
        state=State({"console": console, "forms": RecentForms(console)}),
        middleware=[authorising, receiving_files],
        csrf_config=CSRFConfig(
            sent_forms.signing_key(console.site),
            cookie_name=console.form_cookie_name,
            cookie_secure=console.is_secure,
            cookie_httponly=True,
        ),
        exception_handlers={Exception: explain},
        logging_config=None,
        openapi_config=OpenAPIConfig(
            "facevote",
            version("facevote"),
            path="/api/schema",
            render_plugins=[JsonRenderPlugin()],
            components=Components(
                security_schemes={"token": SecurityScheme("http", scheme="bearer")}
            ),
            security=[{"token": []}],
            operation_id_creator=lambda handler, *_: handler.handler_name,
        ),
    )


def application(console: Console, names: Collection[str]) -> ASGIApp:
    """Build the whole application. Call this on the server's event loop."""
    app, site = make_app(console), console.site
    app.state.polls = polls = link.PollWaiters()
    app.state.pictures = link.PollWaiters()
    site.presence.on_wake(polls.wake)
    site.revisions.on_change(polls.wake)
    return guarded(app, names)
