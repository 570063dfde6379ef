"""Any error as a page, or as JSON for a program. Neither shows a traceback."""

import logging
from typing import Any
from urllib.parse import urlencode

from litestar import Request, Response
from litestar.exceptions import HTTPException

from facevote_console.errors import DiskFailure, Refused
from facevote_console.limits import MAX_UPLOAD_BYTES
from facevote_console.web.rendering import Page, show
from facevote_console.web.request import ConsoleRequest
from facevote_models.errors import FacevoteError
from facevote_models.names import printable

PLAINLY = {
    403: "This page is too old to send. Open it again in another tab, then send this one.",
    404: "There is no such page.",
    413: f"That is too much at once: files may add up to {MAX_UPLOAD_BYTES >> 20} MB.",
}

logger = logging.getLogger(__name__)


def explain(connection: Request[Any, Any, Any], error: Exception) -> Page:
    request = ConsoleRequest(connection.scope)
    status, detail = _in_words(error)
    if request.is_api or request.is_scripted or request.is_refresh:
        problem = {
            "status_code": status,
            "detail": printable(detail),
            "field": getattr(error, "field", None),
        }
        headers = (
            {"www-authenticate": "Bearer"} if status == 401 else getattr(error, "headers", None)
        )
        return Response(problem, status_code=status, headers=headers)
    if status == 401 and request.method == "GET":
        wanted = request.scope["path"] + f"?{request.url.query}" * bool(request.url.query)
        location = "/sign-in" + f"?{urlencode({'next': wanted})}" * (wanted != "/")
        return Response(b"", status_code=303, headers={"location": location})
    typed = [
        (name, value)
        for name, value in request.fields.multi_items()
        if value and isinstance(value, str) and "password" not in name and name[0] != "_"
    ]
    return show(request, "failure", status, detail=printable(detail), code=status, typed=typed)


def _in_words(error: Exception) -> tuple[int, str]:
    if isinstance(error, FacevoteError):
        return error.status if isinstance(error, Refused) else 400, str(error)
    if isinstance(error, HTTPException) and error.status_code < 500:
        if isinstance(error.extra, list):
            return 400, "; ".join(f"{x.get('key', '')}: {x['message']}" for x in error.extra)
        return error.status_code, PLAINLY.get(error.status_code, error.detail)
    if isinstance(error, TypeError) and "non-ASCII" in str(error):  # Litestar, of a form's token
        return 403, PLAINLY[403]
    if isinstance(error, UnicodeError | RecursionError):
        return 400, "What was sent cannot be read."
    if isinstance(error, OSError):
        logger.error("Nothing was changed: %s", error)
        return _in_words(DiskFailure())
    logger.error("A request failed", exc_info=error)
    return 500, "Something went wrong in the console. Its output says what."
