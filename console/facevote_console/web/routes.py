"""Declaring routes. Each says who may use it, and runs in a lane, since the database blocks."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial, wraps
from importlib import import_module
from inspect import iscoroutinefunction
from pkgutil import iter_modules
from types import ModuleType
from typing import IO, Any, BinaryIO, Literal, cast

from litestar import Response, route
from litestar.handlers import HTTPRouteHandler
from litestar.response import Stream

from facevote_console.limits import MAX_FORM_BYTES, MAX_STRANGERS_FORM_BYTES, MAX_UPLOAD_BYTES
from facevote_console.site.core import Role, Site
from facevote_console.web.lanes import Lane
from facevote_console.web.request import ConsoleRequest

Needs = Role | Literal["nothing", "link", "door"]
Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
Handler = Callable[..., Any]
BLOCK = 2**18  # bytes of a download


def call(
    method: Method, path: str, needs: Needs, *, takes_files: bool = False, **options: Any
) -> Callable[[Handler], HTTPRouteHandler]:
    """Declare a route. Its function takes `request`, and runs in a lane unless it is async."""
    limit = MAX_STRANGERS_FORM_BYTES if needs == "nothing" else MAX_FORM_BYTES
    if takes_files:
        limit = MAX_UPLOAD_BYTES
    options = {"status_code": 200, "request_max_body_size": limit} | options
    declare = route(path, http_method=method, needs=needs, takes_files=takes_files, **options)
    return lambda handler: declare(
        handler if iscoroutinefunction(handler) else _in_its_lane(handler, path)
    )


def _in_its_lane(handler: Handler, path: str) -> Handler:
    is_download = handler.__annotations__.get("return") is Stream

    @wraps(handler)
    async def run(request: ConsoleRequest, **arguments: Any) -> Any:
        lane = request.console.lanes.downloads if is_download else _lane(request, path)
        return await request.app.state.forms.answer(
            request, lane, partial(handler, request=request, **arguments)
        )

    return run


def _lane(request: ConsoleRequest, path: str) -> Lane:
    lanes = request.console.lanes
    if request.method == "GET":
        return lanes.pages
    if request.state.get("has_files"):
        return lanes.uploads
    return lanes.slow_changes.get(path, lanes.changes)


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
    """Return a file that is written whole first, so that a failure is never a shorter file."""
    site.folder.check_room()
    with ExitStack() as unless_written:
        file = unless_written.enter_context(tempfile.TemporaryFile(dir=site.folder.root))
        write(cast(BinaryIO, file))
        file.flush()
        unless_written.pop_all()
    headers = {
        "content-disposition": f'attachment; filename="{name}"',
        "content-length": str(file.tell()),
    }
    return Stream(_Download(file).blocks, media_type=kind, headers=headers)


class _Download:
    """A file that is closed once nothing refers to this, since a repeated form reads it again."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._size = file, file.tell()
        weakref.finalize(self, file.close)

    def blocks(self) -> Iterator[bytes]:
        for start in range(0, self._size, BLOCK):
            yield os.pread(self._file.fileno(), BLOCK, start)
