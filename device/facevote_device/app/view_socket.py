"""Showing a running door's view to `facevote aim`, through a Unix socket in the door's state.

No port is opened, only the door's own user and root can connect, and no picture is stored.
"""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from facevote_access.events import Event, Report
from facevote_access.view import View
from facevote_device.app.live_view import ADOPTING, TAKEN_UP_WITHIN
from facevote_device.state.folder import DoorState
from facevote_device.system.owner import share_with_folder
from facevote_models.errors import FacevoteError

SOCKET = "view.sock"
LOOK, ADOPT = b"L", b"A"  # the whole request. The answer is a View, in MessagePack
LONGEST_ADDRESS = 100  # bytes; the kernel takes a few more
CHECK_EVERY = 1.0  # seconds between checks that the socket is still there
ANSWERS_WITHIN = ADOPTING + 3 * TAKEN_UP_WITHIN  # seconds; the door gives up before this


def request_view(state: DoorState, adopt: bool) -> View | None:
    """Return the view of the door that listens on the socket, or None if none does."""
    with socket.socket(socket.AF_UNIX) as channel:
        channel.settimeout(ANSWERS_WITHIN)
        try:
            with _address(state.folder / SOCKET) as address:
                channel.connect(address)
        except OSError:
            return None
        try:
            channel.sendall(ADOPT if adopt else LOOK)
            with channel.makefile("rb") as answer:
                return msgspec.msgpack.decode(answer.read(), type=View)
        except (OSError, msgspec.DecodeError):
            raise FacevoteError("the running door does not answer") from None


class ViewServer:
    def __init__(
        self, state: DoorState, ask: Callable[[bool], View | None], report: Report
    ) -> None:
        self._path, self._ask, self._report = state.folder / SOCKET, ask, report
        self._socket: socket.socket | None = None
        self._has_reported = False
        self._guard = threading.Lock()  # so that no socket is made after `close`
        self._closed = threading.Event()

    def start(self) -> None:
        self._listen()
        threading.Thread(target=self._run, name="view socket", daemon=True).start()

    def close(self) -> None:
        with self._guard:
            self._closed.set()
            if self._socket:
                self._socket.close()
                with suppress(OSError):
                    self._path.unlink()

    def _run(self) -> None:
        while not self._closed.is_set():
            if self._socket:
                self._accept(self._socket)
            else:
                self._closed.wait(CHECK_EVERY)
            if not (self._socket and os.path.lexists(self._path)):  # the state may be deleted
                self._listen()

    def _listen(self) -> None:
        with self._guard:
            if self._closed.is_set():
                return
            if self._socket:
                self._socket.close()
                self._socket = None
            try:
                self._socket = _bind(self._path)
            except FileNotFoundError:
                pass  # the door puts a deleted state back, and reports that
            except OSError as error:
                if not self._has_reported:
                    self._has_reported = True
                    reason = f"facevote aim cannot reach this door: {self._path}: {error}"
                    self._report(Event("fault", "state", reason))

    def _accept(self, listening: socket.socket) -> None:
        try:
            channel, _ = listening.accept()
        except TimeoutError:
            return
        except OSError:
            self._closed.wait(CHECK_EVERY)
            return
        # An adoption takes seconds, and must not hold up a look.
        threading.Thread(target=self._serve, args=[channel], name="view", daemon=True).start()

    def _serve(self, channel: socket.socket) -> None:
        with channel, suppress(OSError):
            channel.settimeout(TAKEN_UP_WITHIN)
            request = channel.recv(1)
            if request not in (LOOK, ADOPT):
                return
            if view := self._ask(request == ADOPT):
                channel.sendall(msgspec.msgpack.encode(view))


def _bind(path: Path) -> socket.socket:
    path.unlink(missing_ok=True)  # a door that was killed leaves its socket behind
    listening = socket.socket(socket.AF_UNIX)
    try:
        with _address(path) as address:
            listening.bind(address)
        path.chmod(0o600)  # nobody can connect until it listens
        share_with_folder(path)
        listening.settimeout(CHECK_EVERY)
        listening.listen()
    except OSError:
        listening.close()
        raise
    return listening


@contextmanager
def _address(path: Path) -> Iterator[str]:
    """Yield an address for the socket. A long path is reached through its open folder."""
    if len(os.fsencode(path)) <= LONGEST_ADDRESS:
        yield str(path)
        return
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)
