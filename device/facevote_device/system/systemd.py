"""Readiness and the watchdog."""

import os
import socket
import time
from contextlib import suppress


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
