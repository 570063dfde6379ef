"""The calls of `facevote_access.protocol`."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import TypeVar

import msgspec
from litestar import Response
from litestar.exceptions import InternalServerException
from litestar.response import File

from facevote_access import link_security, protocol
from facevote_access.live_picture import MAX_PICTURE_BYTES, Picture
from facevote_access.protocol import Greeting, Logged, Poll
from facevote_access.sightings import SIGHTINGS_AT_ONCE, Sighting
from facevote_access.view import View
from facevote_console.doors import watching
from facevote_console.errors import Conflict, Refused
from facevote_console.sync import door_service
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import call

Message = TypeVar("Message")
MSGPACK, MAX_BYTES = "application/vnd.msgpack", 32 * 2**20
MAX_SIGHTING_BYTES = 2**17

link = partial(call, "POST", include_in_schema=False, request_max_body_size=MAX_BYTES)


class PollWaiters:
    """Requests that are held until there is news for a door, or from it."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiting: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    def wake(self, door: str | None = None) -> None:
        """Have this door's polls, or everyone's, look for news. Any thread may call it."""
        with suppress(RuntimeError):  # the console is stopping
            self._loop.call_soon_threadsafe(self._wake, door)

    def _wake(self, door: str | None) -> None:
        for news in chain(*self._waiting.values()) if door is None else self._waiting[door]:
            news.set()

    @contextmanager
    def waiting(self, door: str) -> Iterator[asyncio.Event]:
        news = asyncio.Event()
        self._waiting[door].add(news)
        try:
            yield news
        finally:
            self._waiting[door].discard(news)


async def _message(request: ConsoleRequest, kind: type[Message]) -> Message:
    if (version := request.path_params["version"]) != protocol.VERSION:
        older = "the console" if version > protocol.VERSION else "this door"
        raise Conflict(f"the two speak different versions; upgrade {older}")
    try:
        return msgspec.msgpack.decode(await request.body(), type=kind)
    # Litestar raises the second when a door hangs up halfway through its message.
    except (msgspec.DecodeError, InternalServerException) as error:
        raise Refused(f"the door's message cannot be read: {error}") from None


@link("/pair", "nothing", request_max_body_size=1000)
async def pair(request: ConsoleRequest) -> Response[bytes]:
    code = (await _message(request, Greeting)).code
    welcome = await request.console.lanes.sign_ins.run(
        door_service.pair, request.site, code, request.address
    )
    return Response(msgspec.msgpack.encode(welcome), media_type=MSGPACK)


@link("/wait", "door")
async def wait(request: ConsoleRequest) -> Response[bytes]:
    asked, site, door = request.site.clock.seconds(), request.site, request.state.door
    poll, lane = await _message(request, Poll), request.console.lanes.doors
    with request.app.state.polls.waiting(door["id"]) as news:
        may_hold = not await lane.run(door_service.hear, site, door, poll) and poll.may_hold
        while True:
            reply = await lane.run(door_service.answer, site, request.bearer, poll, asked)
            if not may_hold or reply.revision or reply.commands or reply.wants_memory:
                break
            with suppress(TimeoutError):
                await asyncio.wait_for(
                    news.wait(), asked + protocol.HOLD - request.site.clock.seconds()
                )
            news.clear()
            may_hold = (
                request.site.clock.seconds() < asked + protocol.HOLD
                and site.presence.connections[door["id"]].woken < asked
            )
    data = msgspec.msgpack.encode(reply)
    signed = {link_security.SIGNATURE: link_security.signature(door["secret"], poll.nonce, data)}
    return Response(data, media_type=MSGPACK, headers=signed)


@link("/model", "door")
async def model(request: ConsoleRequest) -> File:
    path = door_service.model(request.site, request.state.door, await _message(request, str))
    return File(path, media_type="application/octet-stream")


@link("/events", "door")
async def events(request: ConsoleRequest) -> None:
    if len(logged := await _message(request, list[Logged])) > protocol.EVENTS_AT_ONCE:
        raise Refused(f"it takes at most {protocol.EVENTS_AT_ONCE} events at once")
    await request.console.lanes.events.run(
        door_service.take_events, request.site, request.state.door, logged
    )


@link("/sightings", "door", request_max_body_size=SIGHTINGS_AT_ONCE * MAX_SIGHTING_BYTES)
async def sightings(request: ConsoleRequest) -> None:
    if len(seen := await _message(request, list[Sighting])) > SIGHTINGS_AT_ONCE:
        raise Refused(f"it takes at most {SIGHTINGS_AT_ONCE} sightings at once")
    await request.console.lanes.sightings.run(
        door_service.take_sightings, request.site, request.state.door, seen
    )


@link("/view", "door")
async def view(request: ConsoleRequest) -> None:
    request.site.presence.show(request.state.door["id"], await _message(request, View))


@link("/picture", "door", request_max_body_size=MAX_PICTURE_BYTES + 1000)
async def picture(request: ConsoleRequest) -> Response[bytes]:
    door, sent = request.state.door, await _message(request, Picture)
    demand = watching.take(request.site, door, sent)
    if sent.jpeg:
        request.app.state.pictures.wake(door["id"])
    return Response(msgspec.msgpack.encode(demand), media_type=MSGPACK)
