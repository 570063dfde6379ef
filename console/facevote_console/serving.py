"""Listening: plain HTTP on loopback, and only HTTPS anywhere else."""

import asyncio
import gc
import os
import resource
import socket
import ssl
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from facevote_access import link_security
from facevote_access.link_security import is_loopback
from facevote_console.faces.memory import share_one_heap
from facevote_console.jobs import Jobs
from facevote_console.limits import MAX_CONNECTIONS
from facevote_console.site.core import Site
from facevote_console.storage.certificate import own_names
from facevote_console.storage.locks import locked
from facevote_console.web.app import application
from facevote_console.web.request import Console, Demo
from facevote_console.web.server import serve
from facevote_models.errors import FacevoteError

ANY_ADDRESS = ("0.0.0.0", "::")


class Address(NamedTuple):
    host: str
    port: int
    names: Sequence[str] = ()  # that browsers may call it, besides this machine's own
    certificate: Path | None = None  # the owner's
    key: Path | None = None
    public_url: str | None = None  # of a proxy before it

    @property
    def is_secure(self) -> bool:
        return bool(self.certificate) or not is_loopback(self.host)

    def url(self, host: str | None = None) -> str:
        """Return the console's URL: at `host`, or else at the name that browsers should use."""
        host = host or self._usual_host()
        if ":" in host:
            host = f"[{host}]"
        return f"{'https' if self.is_secure else 'http'}://{host}:{self.port}"

    @property
    def for_links(self) -> str:
        return self.public_url or self.url()

    def _usual_host(self) -> str:
        if self.names:
            return self.names[0]
        return own_names()[-1] if self.host in ANY_ADDRESS else self.host


class Server:
    """A console that holds its site and its port from when it is made."""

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

    def run(self, demo: Demo | None = None, demo_alerts: Sequence[dict[str, Any]] = ()) -> None:
        """Serve until a signal comes."""
        share_one_heap()  # any thread may be the one that makes the next snapshot
        site, address = self._site, self.address
        with closing(Jobs(site)) as jobs:
            jobs.start()
            console = Console(site, jobs, address.is_secure, demo, demo_alerts, address.public_url)
            asyncio.run(self._serve(console))

    def close(self) -> None:
        self._parts.close()

    async def _serve(self, console: Console) -> None:
        linked = urlsplit(self.address.for_links).hostname or ""
        given = (self.address.host, *self.address.names, linked, link_security.DOOR_NAME)
        app = application(console, {*own_names(), *(name.lower() for name in given)})
        # The libraries' objects last for good. Searching them would add 70 ms to many a change.
        gc.freeze()
        await serve(app, self._socket, self._tls, _allow_many_connections())


def _allow_many_connections() -> int:
    """Raise the limit on open files, which is often 1,024. Return how many may be connections."""
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MAX_CONNECTIONS  # the other half is for the database, uploads and workers
    if allowed == resource.RLIM_INFINITY or allowed >= wanted:
        return MAX_CONNECTIONS
    if ceiling != resource.RLIM_INFINITY:
        wanted = min(wanted, ceiling)
    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
    return wanted // 2


def _listen(address: Address) -> socket.socket:
    try:
        found = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM)
        family, *_, place = found[0]
        listener = socket.create_server(place, family=family, backlog=MAX_CONNECTIONS)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0  # a failed look-up has a negative one
        cause = os.strerror(number) if number > 0 else "no such address"
        raise FacevoteError(
            f"cannot listen on {address.host}, port {address.port}: {cause}"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _tls(site: Site, address: Address) -> ssl.SSLContext:
    """Return a context in which doors get the site's certificate, so the owner's can change."""
    own = _context(site.folder.certificate, None)
    if not address.certificate:
        return own

    def choose(connection: ssl.SSLObject | ssl.SSLSocket, name: str | None, _: object) -> None:
        if name == link_security.DOOR_NAME:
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
