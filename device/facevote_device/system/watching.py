"""Noticing that a file has changed, and has been left alone since."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

CHECK_EVERY = 0.1  # seconds
REST = 0.29  # seconds, in case it is still being written


def stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode, status.st_uid


class Watcher:
    """Changes count from when it is made, and are reported, on its own thread, from `start`."""

    def __init__(self, paths: list[Path], changed: Callable[[], None]) -> None:
        self._paths, self._changed = paths, changed
        self._handled = self._stamps()
        self._closed = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, name="watcher", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _stamps(self) -> list[object]:
        return [stamp(path) for path in self._paths]

    def _run(self) -> None:
        seen, since = self._handled, 0.0
        while not self._closed.wait(2 * CHECK_EVERY if seen == self._handled else CHECK_EVERY):
            if (stamps := self._stamps()) != seen:
                seen, since = stamps, time.monotonic()
            elif seen != self._handled and time.monotonic() - since >= REST:
                self._handled = seen
                self._changed()
