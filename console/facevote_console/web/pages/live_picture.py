"""What `static/picture.js` calls. It asks for one picture at a time, so none ever queues up."""

import asyncio
from contextlib import suppress
from typing import Any

from litestar import Response
from litestar.params import FromPath, FromQuery

from facevote_access.live_picture import LIVE_FOR, Picture
from facevote_console.doors import watching
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

HOLD = 0.5  # seconds for which a request waits for a new picture


@action("/doors/{id:str}/watch", "manager")
def watch(request: ConsoleRequest, id: FromPath[str]) -> Response[Any]:
    watching.begin(request.site, request.actor, id)
    return Response({})


@page("/doors/{id:str}/picture", "manager")
async def next_picture(
    request: ConsoleRequest, id: FromPath[str], after: FromQuery[float | None] = None
) -> Response[Any]:
    """Answer with a picture that was taken `after` the last. While it waits, it holds no thread."""
    site, asked = request.site, request.site.clock.seconds()

    def newer() -> Picture | None:
        picture = site.watchers.picture(id)
        return picture if picture and picture.taken != after else None

    watching.renew(site, request.actor, id)
    with request.console.lanes.watchers.take(), request.app.state.pictures.waiting(id) as news:
        if not newer():
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), HOLD)
    if not (picture := newer()):
        return Response({"detail": watching.why_none(site, id)})
    # This counts from the request's arrival, so that the browser needs only its own clock.
    live_for = picture.taken + LIVE_FOR - asked
    headers = {"x-taken": repr(picture.taken), "x-live-for": f"{live_for:.3f}"}
    return Response(picture.jpeg, media_type="image/jpeg", headers=headers)
