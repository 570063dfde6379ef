"""Sources of frames: a live camera that mends itself, or a file that replays."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Protocol

import cv2

from facevote.media.content import sniff
from facevote.media.pictures import Array
from facevote.media.videos import Frame, read_frames
from facevote_device.hardware.cameras.captures import check_source, connect, file_may_repeat
from facevote_device.hardware.cameras.timing import Arrival
from facevote_device.settings.address import is_live, public_name
from facevote_device.settings.schema import Camera
from facevote_models.errors import FacevoteError

WAIT = 0.25  # seconds without a frame before the loop gets a turn anyway
FIRST_RETRY, LONGEST_RETRY = 0.5, 10.0
HUNG_AFTER = 30.0  # seconds with no frame and no error
CONNECTING = 4  # times as long for a new connection, which has that many steps to time out
LATE, TOO_LATE = 0.5, 0.8  # a frame's age in seconds: it is behind; it leaves no time to judge it
CATCH_UP_WITHIN = 5.0  # seconds; then a new connection leaves the queued frames behind
MOST_BUNCHED = 4  # frames that came together, and wait their turn
MAX_READERS = 4  # a thread that is stuck in a driver cannot be killed, only left behind
TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Source(Protocol):
    is_replay: bool
    problem: str | None  # why no frames come, if that is known

    def __iter__(self) -> Iterator[Frame | None]:
        """None when a live camera has nothing new. Iterating again carries on."""

    def reconnect(self) -> None: ...

    def close(self) -> None: ...


def open_source(camera: Camera) -> Source:
    source = str(camera.source)
    if is_live(source):
        check_source(camera)
        return LiveCamera(partial(connect, camera), camera.rotate)
    if sniff(source) not in ("video", "animation"):
        kinds = "a video file, a camera's index or /dev path, a URL, or picamera"
        raise FacevoteError(f"cannot open {public_name(source)}: the source must be {kinds}")
    return Replay(Path(source), camera.rotate)


def _turned(pixels: Array, degrees: int) -> Array:
    return cv2.rotate(pixels, TURNS[degrees]) if degrees else pixels


class Replay:
    is_replay = True
    problem: str | None = None

    def __init__(self, path: Path, rotate: int = 0) -> None:
        self.may_repeat = file_may_repeat(path)
        self._frames = (
            Frame(_turned(each.pixels, rotate), each.time) for each in read_frames(path)
        )

    def __iter__(self) -> Iterator[Frame]:
        return self._frames

    def reconnect(self) -> None:
        pass

    def close(self) -> None:
        self._frames.close()


class LiveCamera:
    """A thread drains the camera and keeps the newest frame, with the monotonic time it was taken.

    `connect` yields arrivals, or bare pictures that were taken just now.
    """

    is_replay = False
    problem: str | None = None

    def __init__(
        self, connect: Callable[[], Generator[Arrival | Array, None, None]], rotate: int = 0
    ) -> None:
        self.may_repeat = self.is_behind = False
        self.received = 0  # frames
        self._connect, self._rotate = connect, rotate
        self._arrived = threading.Condition()
        self._waiting: deque[Frame] = deque(maxlen=MOST_BUNCHED)
        self._last_taken = self._last_offered = float("-inf")
        self._readers: list[threading.Thread] = []
        self._dismissed = threading.Event()
        self._hung_at = float("inf")
        self.reconnect()

    def __iter__(self) -> Iterator[Frame | None]:
        while True:
            with self._arrived:
                self._arrived.wait_for(lambda: self._waiting, WAIT)
                frame = self._waiting.popleft() if self._waiting else None
            if time.monotonic() > self._hung_at:
                self.problem, self.is_behind = "the camera's driver hangs; replug the camera", False
                self.reconnect()
            yield frame and Frame(_turned(frame.pixels, self._rotate), frame.time)

    def reconnect(self) -> None:
        self._dismissed.set()
        with self._arrived:
            self._waiting.clear()
        self._readers = [reader for reader in self._readers if reader.is_alive()]
        if len(self._readers) >= MAX_READERS:
            raise FacevoteError("the camera's driver keeps hanging")  # a restart frees it
        self._dismissed, self._hung_at = threading.Event(), float("inf")
        self._readers.append(
            threading.Thread(target=self._read, args=[self._dismissed], daemon=True)
        )
        self._readers[-1].start()

    def close(self) -> None:
        self._dismissed.set()
        self._readers[-1].join(1)

    def _read(self, dismissed: threading.Event) -> None:
        pause = FIRST_RETRY
        while not dismissed.is_set():
            self._hung_at, before = time.monotonic() + CONNECTING * HUNG_AFTER, self.received
            try:
                self._drain(dismissed)
            except FacevoteError as error:
                self._fail(str(error), dismissed)
            except (cv2.error, OSError):  # their messages may hold the camera's password
                self._fail(None, dismissed)
            if self.received > before:
                pause = FIRST_RETRY
            dismissed.wait(pause)
            pause = min(2 * pause, LONGEST_RETRY)

    def _fail(self, problem: str | None, dismissed: threading.Event) -> None:
        if not dismissed.is_set():
            self.problem, self.is_behind = problem, False

    def _drain(self, dismissed: threading.Event) -> None:
        """Read one connection until it fails, is dismissed, or cannot catch up."""
        give_up_at = None
        with closing(self._connect()) as arrivals:
            for each in arrivals:
                if dismissed.is_set():
                    return
                now = time.monotonic()
                arrival = each if isinstance(each, Arrival) else Arrival(each.view, now)
                self.problem, self.may_repeat = None, arrival.may_repeat
                self.is_behind, self._hung_at = now - arrival.taken > LATE, now + HUNG_AFTER
                self.received += 1
                if now - arrival.taken <= TOO_LATE:
                    self._offer(Frame(arrival.pixels(), arrival.taken), now)
                if not self.is_behind:
                    give_up_at = None
                elif give_up_at is None:
                    give_up_at = now + CATCH_UP_WITHIN
                elif now > give_up_at:
                    return

    def _offer(self, frame: Frame, now: float) -> None:
        """A frame replaces those that wait, unless the network has merely bunched them."""
        with self._arrived:
            if frame.time <= self._last_taken:
                return
            if now - self._last_offered >= (frame.time - self._last_taken) / 2:
                self._waiting.clear()
            self._last_taken, self._last_offered = frame.time, now
            self._waiting.append(frame)
            self._arrived.notify()
