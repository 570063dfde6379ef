"""Accepting connections, and ending those that say nothing, dribble, or are in the way."""

import asyncio
import socket
import ssl
import time
from collections import Counter
from collections.abc import Callable
from enum import IntEnum

from facevote_console.limits import MAX_STRANGERS

FIRST_REQUEST_WITHIN = 10.0  # seconds, with the TLS handshake
SWEEP_EVERY = 0.5  # seconds


class Rank(IntEnum):
    """What a connection has shown. When there are too many, the lowest go first."""

    STRANGER = 0
    USER = 1  # a session, a token or a link
    DOOR = 2


class Connection:
    """One client's socket: who it is, and how long it may keep the console waiting."""

    def __init__(self, address: str, on_end: Callable[["Connection"], None]) -> None:
        self.address, self.rank = address, Rank.STRANGER
        self.requests = 0  # that are being answered
        self.deadline = time.monotonic() + FIRST_REQUEST_WITHIN
        self.opening: asyncio.Task[None] | None = None
        self.transport: asyncio.Transport | None = None
        self._on_end = on_end

    def allow(self, seconds: float) -> None:
        """End the connection in this many seconds, unless it is allowed more by then."""
        self.deadline = time.monotonic() + seconds

    def end(self) -> None:
        if self.transport:
            self.transport.abort()
        elif self.opening:
            self.opening.cancel()
        self.forget()

    def forget(self) -> None:
        """Stop counting a connection that has ended."""
        self._on_end(self)


class Listener:
    """Hands each connection to an HTTP protocol, once it has sent something.

    Until then it costs a file descriptor, where TLS alone would cost 256 KB.
    """

    def __init__(
        self,
        listening: socket.socket,
        tls: ssl.SSLContext | None,
        speak_http: Callable[[Connection], asyncio.Protocol],
        most: int,
    ) -> None:
        self._socket, self._tls, self._speak_http, self._most = listening, tls, speak_http, most
        self._open: dict[Connection, None] = {}  # the oldest first

    async def accept(self) -> None:
        """Accept connections until this is cancelled."""
        self._socket.setblocking(False)
        while True:
            try:
                client, (address, *_) = await asyncio.get_running_loop().sock_accept(self._socket)
            except ConnectionError:  # it hung up while it waited
                continue
            except OSError:  # something else has used up the file descriptors
                self._shed(list(self._open))
                await asyncio.sleep(0.05)
                continue
            self._make_room()
            connection = Connection(address, self._forget)
            connection.opening = asyncio.create_task(self._take(connection, client))
            self._open[connection] = None
            await asyncio.sleep(0)  # so that its task has begun, and will close it if it is shed

    async def sweep(self) -> None:
        """End connections that are past their deadlines, until this is cancelled."""
        while True:
            await asyncio.sleep(SWEEP_EVERY)
            now = time.monotonic()
            for connection in [each for each in self._open if each.deadline < now]:
                connection.end()

    def end_all(self) -> None:
        for connection in list(self._open):
            connection.end()

    async def _take(self, connection: Connection, client: socket.socket) -> None:
        try:
            await _until_readable(client)
        except asyncio.CancelledError:
            client.close()
            raise
        try:
            connection.transport, _ = await asyncio.get_running_loop().connect_accepted_socket(
                lambda: self._speak_http(connection), client, ssl=self._tls
            )
        except OSError:  # it hung up, or does not speak TLS
            connection.forget()

    def _forget(self, connection: Connection) -> None:
        self._open.pop(connection, None)

    def _make_room(self) -> None:
        if len(self._open) >= self._most:
            self._shed(list(self._open))
        elif len(self._open) >= MAX_STRANGERS:
            strangers = [each for each in self._open if each.rank == Rank.STRANGER]
            if len(strangers) >= MAX_STRANGERS:
                self._shed(strangers)

    def _shed(self, among: list[Connection]) -> None:
        """End the oldest idle stranger of the address that has most, or the next best."""
        if not among:
            return
        lowest = min(each.rank for each in among)
        among = [each for each in among if each.rank == lowest]
        busiest, _ = Counter(each.address for each in among).most_common(1)[0]
        among = [each for each in among if each.address == busiest]
        # A newcomer has had no time to ask for anything, so idleness counts in the older half only.
        older = among[: (len(among) + 1) // 2]
        next((each for each in older if not each.requests), older[0]).end()


async def _until_readable(client: socket.socket) -> None:
    loop, is_readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(client, is_readable.set)
    try:
        await is_readable.wait()
    finally:
        loop.remove_reader(client)
