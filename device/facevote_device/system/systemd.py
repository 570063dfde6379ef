"""Readiness and the watchdog, and a note of the lock for whoever cleans up after a crash."""

import os
import socket
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from facevote_device.config.settings import Lock
from facevote_models.private import write_private


def notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.setblocking(False)
            channel.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)


class Watchdog:
    def __init__(self) -> None:
        self._interval = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 / 4
        self._fed = float("-inf")

    def feed(self) -> None:
        if self._interval and time.monotonic() - self._fed >= self._interval:
            self._fed = time.monotonic()
            notify("WATCHDOG=1")


def _note() -> Path | None:
    folder = os.environ.get("RUNTIME_DIRECTORY")
    return Path(folder, "lock.json") if folder else None


def remember_lock(lock: Lock | None) -> None:
    """door.toml may be broken or changed by the time `relock` runs."""
    if note := _note():
        write_private(note, msgspec.json.encode(lock))


def remembered_lock() -> Lock | None:
    note = _note()
    return (
        msgspec.json.decode(note.read_bytes(), type=Lock | None) if note and note.exists() else None
    )
