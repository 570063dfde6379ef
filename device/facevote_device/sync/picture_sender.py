"""Sending the live picture while someone watches it. No other thread waits for this one."""

import threading
from collections.abc import Callable
from contextlib import suppress

import cv2
import msgspec

from facevote.media.pictures import Array
from facevote.media.videos import Frame
from facevote_access.live_picture import LEASE, LIVE_FOR, Demand, Picture
from facevote_device.sync.console_client import ConsoleClient, LinkError
from facevote_device.system.clock import Clock

INTERVAL = 0.1  # seconds between pictures, at least
LONGER_SIDE, QUALITY = 640, 70


class PictureSender:
    """`newest` returns the camera's latest sound frame. Frames that come meanwhile are skipped."""

    def __init__(self, newest: Callable[[], Frame | None], clock: Clock) -> None:
        self._newest, self._clock = newest, clock
        self._until = float("-inf")
        self._thread: threading.Thread | None = None
        self._closed = threading.Event()

    def renew(self, client: ConsoleClient) -> None:
        """Send pictures for a few seconds from now."""
        self._until = self._clock.seconds() + LEASE
        if not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(
                target=self._send, args=[client], name="picture", daemon=True
            )
            self._thread.start()

    def close(self) -> None:
        self._closed.set()

    def _send(self, client: ConsoleClient) -> None:
        """A failure ends it quietly: the page says that no picture comes, and asks again."""
        with suppress(LinkError, msgspec.DecodeError, cv2.error):
            picture, sent, due = Picture(), None, 0.0
            while self._clock.seconds() < self._until:
                demand = msgspec.msgpack.decode(client.send("picture", picture), type=Demand)
                answered = self._clock.seconds()
                if not demand.is_watched or self._closed.wait(max(0.0, due - answered)):
                    return
                picture, frame = Picture(), self._newest()
                due = self._clock.seconds() + INTERVAL
                if frame and frame is not sent and answered - frame.time < LIVE_FOR:
                    taken = demand.seconds + frame.time - answered
                    picture, sent = Picture(small_jpeg(frame.pixels), taken), frame


def small_jpeg(pixels: Array) -> bytes:
    scale = LONGER_SIDE / max(pixels.shape[:2])
    if scale < 1:
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
