"""Many clients at once, each a socket to a console that the caller started on loopback."""

import resource
import select
import socket
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx


class Crowd(ExitStack):
    """Its connections stay open until it is closed."""

    def __init__(self, console):
        super().__init__()
        self._console = console
        allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, min(4096, ceiling)), ceiling))

    def connect(self):
        return self.enter_context(socket.create_connection(("127.0.0.1", self._console.port), 60))

    def upload(self, person, name, data):
        """Send a file through the API, and return the socket on which the answer will come."""
        request = self._console.api.build_request(
            "POST", f"people/{person}/photos", files={"file": (name, data)}
        )
        client = self.connect()
        client.sendall(head_of(request) + request.read())
        return client


def head_of(request: httpx.Request):
    lines = [f"{request.method} {request.url.path} HTTP/1.1"]
    lines += [f"{name}: {value}" for name, value in request.headers.items()]
    return "\r\n".join([*lines, "", ""]).encode()


def silent(clients):
    """Those that have had no answer, and are still open."""
    poll = select.poll()
    for client in clients:
        poll.register(client, select.POLLIN)
    ready = {number for number, _ in poll.poll(0)}
    return [client for client in clients if client.fileno() not in ready]


def family(pid):
    """A process and all its descendants."""
    found = [pid]
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += [each for child in path.read_text().split() for each in family(int(child))]
    return found


def megabytes(pid, field="VmRSS"):
    """The memory of a process and its workers."""
    kilobytes = 0
    for each in family(pid):
        with suppress(OSError):
            lines = Path(f"/proc/{each}/status").read_text().splitlines()
            kilobytes += sum(int(line.split()[1]) for line in lines if line.startswith(field))
    return kilobytes / 1024
