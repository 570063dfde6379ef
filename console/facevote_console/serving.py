"""Listening: plain HTTP on loopback, and only HTTPS anywhere else."""

import asyncio
import os
import socket
import ssl
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

import uvicorn

from facevote_access import protocol
from facevote_access.protocol import is_loopback
from facevote_console.jobs import Jobs
from facevote_console.site.core import Site
from facevote_console.storage.certificate import own_names
from facevote_console.storage.folder import locked
from facevote_console.web.app import application
from facevote_console.web.request import Console, Demo
from facevote_models.errors import FacevoteError

ANY_ADDRESS = ("0.0.0.0", "::")


class Address(NamedTuple):
    host: str
    port: int
    names: Sequence[str] = ()  # that browsers may call it, besides this machine's own
    certificate: Path | None = None  # the owner's
    key: Path | None = None

    @property
    def is_secure(self) -> bool:
        return bool(self.certificate) or not is_loopback(self.host)

    def url(self, host: str | None = None) -> str:
        host = host or next(
            iter(self.names), own_names()[-1] if self.host in ANY_ADDRESS else self.host
        )
        return f"http{'s' * self.is_secure}://{f'[{host}]' if ':' in host else host}:{self.port}"


class Server:
    """Once it is made, it holds the site and the port."""

    def __init__(self, site: Site, address: Address) -> None:
        self._site = site
        with ExitStack() as parts:
            try:
                parts.enter_context(locked(site.folder.root, wait=False))
            except BlockingIOError:
                raise FacevoteError(f"a console is already running on {site.folder.root}") from None
            self._tls = _tls(site, address) if address.is_secure else None
            self._socket = parts.enter_context(_listen(address))
            self._parts = parts.pop_all()
        self.address = address._replace(port=self._socket.getsockname()[1])

    def run(self, demo: Demo | None = None) -> None:
        """Until a signal."""
        with closing(jobs := Jobs(self._site)):
            jobs.start()
            asyncio.run(self._serve(Console(self._site, jobs, self.address.is_secure, demo)))

    def close(self) -> None:
        self._parts.close()

    async def _serve(self, console: Console) -> None:
        given = (self.address.host, *self.address.names, protocol.DOOR_NAME)
        config = uvicorn.Config(
            application(console, {*own_names(), *(name.lower() for name in given)}),
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,  # addresses hold names, and links' secrets
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=30,
            timeout_graceful_shutdown=int(protocol.HOLD) + 1,
        )
        config.load()
        config.ssl = self._tls
        await uvicorn.Server(config).serve([self._socket])


def _listen(address: Address) -> socket.socket:
    try:
        family, *_, place = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM)[
            0
        ]
        listener = socket.create_server(place, family=family)
    except (OSError, UnicodeError) as error:
        cause = (
            os.strerror(number)
            if (number := getattr(error, "errno", 0) or 0) > 0
            else "no such address"
        )
        raise FacevoteError(
            f"cannot listen on {address.host}, port {address.port}: {cause}"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _tls(site: Site, address: Address) -> ssl.SSLContext:
    """Doors always get the site's own certificate, so the owner's can be renewed freely."""
    own = _context(site.folder.certificate, None)
    if not address.certificate:
        return own

    def choose(connection: ssl.SSLObject | ssl.SSLSocket, name: str | None, _: object) -> None:
        if name == protocol.DOOR_NAME:
            connection.context = own

    owners = _context(address.certificate, address.key)
    owners.sni_callback = choose
    return owners


def _context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError:
        raise FacevoteError(
            f"{certificate} and its key must be a readable pair in PEM, with no password"
        ) from None
    return context
