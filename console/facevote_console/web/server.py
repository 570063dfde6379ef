"""Running the application on Uvicorn, with a time limit on everything that a client can put off."""

import asyncio
import socket
import ssl
import time
from math import inf
from typing import Any, cast

import uvicorn
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from facevote_console.web.connections import Connection, Listener, Rank

KEEP_ALIVE = 30  # seconds between two requests
BODY_PATIENCE = 30.0  # seconds for which a body may pause
SLOWEST_BODY = 1000  # bytes a second, on average
READ_PATIENCE = 120.0  # seconds for a client to take one block of an answer
GRACE = 3.0  # seconds that requests get to finish when the console stops; a poll is held for 2


async def serve(
    app: ASGIApp, listening: socket.socket, tls: ssl.SSLContext | None, most_connections: int
) -> None:
    """Serve until a signal comes."""
    config = uvicorn.Config(
        _with_deadlines(app),
        lifespan="off",
        ws="none",
        log_level="error",
        access_log=False,  # addresses hold names, and links' secrets
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE,
    )
    await _Server(config, listening, tls, most_connections).serve(sockets=[])


class _Server(uvicorn.Server):
    """Uvicorn's own listener cannot time out a client that has not yet sent a whole request."""

    def __init__(
        self,
        config: uvicorn.Config,
        listening: socket.socket,
        tls: ssl.SSLContext | None,
        most: int,
    ) -> None:
        super().__init__(config)
        self._socket, self._listener = listening, Listener(listening, tls, self._speak_http, most)

    def _speak_http(self, connection: Connection) -> asyncio.Protocol:
        return _Http(self.config, self.server_state, {"connection": connection})

    async def main_loop(self) -> None:
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(job()) for job in (self._listener.accept, self._listener.sweep)
            ]
            await super().main_loop()
            for task in tasks:
                task.cancel()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._socket.close()
        for http in list(self.server_state.connections):
            http.shutdown()
        requests = set(self.server_state.tasks)
        if requests:
            await asyncio.wait(requests, timeout=GRACE)
        self._listener.end_all()
        await asyncio.sleep(0)  # so that the requests know that nobody waits for an answer
        for request in requests:
            request.cancel()
        if requests:
            await asyncio.wait(requests, timeout=1)


class _Http(H11Protocol):
    """Each request finds its `Connection` in its state."""

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.app_state["connection"].forget()


def _with_deadlines(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        connection: Connection = scope["state"]["connection"]
        exchange = _Exchange(connection, receive, send)
        connection.requests += 1
        connection.allow(inf)
        try:
            await app(scope, exchange.receive, exchange.send)
        except asyncio.CancelledError:  # the console is stopping; Uvicorn would print a traceback
            connection.end()
        finally:
            connection.requests -= 1
            if not connection.requests:
                # The end of the answer may still be on its way.
                connection.allow(KEEP_ALIVE if connection.rank == Rank.STRANGER else READ_PATIENCE)

    return answer


class _Exchange:
    """One request and its answer. Only the time spent waiting for the client counts against it."""

    def __init__(self, connection: Connection, receive: Receive, send: Send) -> None:
        self._connection, self._receive, self._send = connection, receive, send
        self._patience, self._is_answering = BODY_PATIENCE, False

    async def receive(self) -> Any:
        if self._is_answering:  # a download only listens for its client to hang up
            return await self._receive()
        began = time.monotonic()
        self._connection.allow(self._patience)
        message = await self._receive()
        self._connection.allow(inf)
        earned = len(cast(bytes, message.get("body", b""))) / SLOWEST_BODY
        self._patience = min(BODY_PATIENCE, self._patience + earned - (time.monotonic() - began))
        return message

    async def send(self, message: Message) -> None:
        self._is_answering = True
        self._connection.allow(READ_PATIENCE)
        await self._send(message)
