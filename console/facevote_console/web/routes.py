"""Declaring routes. Each says who may use it, and runs on a thread, since the database blocks."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any, BinaryIO, Literal, cast

from litestar import Response, route
from litestar.handlers import HTTPRouteHandler
from litestar.response import Stream

from facevote_console.limits import MAX_FORM_BYTES, MAX_UPLOAD_BYTES
from facevote_console.site.core import Role, Site
from facevote_console.web.request import ConsoleRequest

Needs = Role | Literal["nothing", "link", "door"]
Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]


def call(
    method: Method, path: str, needs: Needs, *, takes_files: bool = False, **options: Any
) -> HTTPRouteHandler:
    limit = MAX_UPLOAD_BYTES if takes_files else MAX_FORM_BYTES
    options = {"status_code": 200, "sync_to_thread": True, "request_max_body_size": limit} | options
    return route(path, http_method=method, needs=needs, **options)


async def _read_form(request: ConsoleRequest) -> None:
    request.state.fields = await request.form()


page = partial(call, "GET", include_in_schema=False)
action = partial(call, "POST", include_in_schema=False, before_request=_read_form)


def handlers(module: ModuleType) -> list[HTTPRouteHandler]:
    """Return the routes of a module or, for a package, of all its modules."""
    found = [each for each in vars(module).values() if isinstance(each, HTTPRouteHandler)]
    for child in iter_modules(getattr(module, "__path__", []), f"{module.__name__}."):
        found += handlers(import_module(child.name))
    return found


def jpeg(data: bytes) -> Response[bytes]:
    return Response(data, media_type="image/jpeg")


def download(site: Site, name: str, kind: str, write: Callable[[BinaryIO], None]) -> Stream:
    """Whole before it is sent, so that a failure is an error and never a shorter file."""
    site.folder.check_room()
    file = cast(BinaryIO, tempfile.TemporaryFile(dir=site.folder.root))  # noqa: SIM115
    write(file)
    headers = {
        "content-disposition": f'attachment; filename="{name}"',
        "content-length": str(file.tell()),
    }

    def blocks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(partial(file.read, 2**20), b"")

    return Stream(blocks(), media_type=kind, headers=headers)
