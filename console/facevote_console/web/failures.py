"""Any error as a page, or as JSON for a program. Neither shows a traceback."""

import logging
from typing import Any
from urllib.parse import urlencode

from litestar import Request, Response
from litestar.exceptions import HTTPException

from facevote_console.auth.requirement import CodesNeeded
from facevote_console.errors import AlreadySent, DiskFailure, Refused
from facevote_console.limits import MAX_UPLOAD_BYTES
from facevote_console.web.rendering import Page, show
from facevote_console.web.request import CODES_PAGE, ConsoleRequest
from facevote_models.errors import FacevoteError
from facevote_models.names import printable

PLAINLY = {
    403: "This page is too old to send. Open it again in another tab, then send this one.",
    404: "There is no such page.",
    413: f"That is too much at once: files may add up to {MAX_UPLOAD_BYTES >> 20} MB.",
}
HEADERS = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "10"}}

logger = logging.getLogger(__name__)


def explain(connection: Request[Any, Any, Any], error: Exception) -> Page:
    """Answer a request that failed, in the form that its sender can use."""
    request = ConsoleRequest(connection.scope)
    status, detail = _in_words(error)
    detail = printable(detail)
    if request.is_api or request.is_scripted or request.is_refresh:
        problem = {"status_code": status, "detail": detail, "field": getattr(error, "field", None)}
        headers = HEADERS.get(status) or getattr(error, "headers", None)
        return Response(problem, status_code=status, headers=headers)
    if status == 401 and request.method == "GET":
        return Response(b"", status_code=303, headers={"location": _sign_in_address(request)})
    if isinstance(error, CodesNeeded) and request.method == "GET":
        return Response(b"", status_code=303, headers={"location": CODES_PAGE})
    if isinstance(error, AlreadySent):
        return show(request, "failure", status, detail=detail, was_sent=True)
    return show(request, "failure", status, detail=detail, code=status, typed=_typed(request))


def _sign_in_address(request: ConsoleRequest) -> str:
    """Return the address at which to sign in, and then go on to the page that was wanted."""
    wanted = request.scope["path"]
    if request.url.query:
        wanted += f"?{request.url.query}"
    return "/sign-in" if wanted == "/" else f"/sign-in?{urlencode({'next': wanted})}"


def _typed(request: ConsoleRequest) -> list[tuple[str, str]]:
    typed = str(request.fields.get("_typed", "")).split()
    return [
        (name, value)
        for name, value in request.fields.multi_items()
        if name in typed and value and isinstance(value, str) and not _is_secret(name)
    ]


def _is_secret(field: str) -> bool:
    return "password" in field or field == "code" or field.startswith("_")


def _in_words(error: Exception) -> tuple[int, str]:
    if isinstance(error, FacevoteError):
        return error.status if isinstance(error, Refused) else 400, str(error)
    if isinstance(error, HTTPException) and error.status_code < 500:
        if isinstance(error.extra, list):
            return 400, "; ".join(f"{x.get('key', '')}: {x['message']}" for x in error.extra)
        return error.status_code, PLAINLY.get(error.status_code, error.detail)
    if isinstance(error, HTTPException) and "disconnected" in error.detail:  # Litestar says 500
        return 400, "Only a part of it arrived."
    if isinstance(error, TypeError) and "non-ASCII" in str(error):  # Litestar, of a form's token
        return 403, PLAINLY[403]
    if isinstance(error, UnicodeError | RecursionError):
        return 400, "What was sent cannot be read."
    if isinstance(error, OSError):
        logger.error("Nothing was changed: %s", error)
        return _in_words(DiskFailure())
    logger.error("A request failed", exc_info=error)
    return 500, "Something went wrong in the console. Its output says what."
