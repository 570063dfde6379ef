"""Sources of frames: a live camera that mends itself, or a file that replays."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Protocol

import cv2

from facevote.media.content import sniff
from facevote.media.pictures import Array
from facevote.media.videos import Frame, read_frames
from facevote_device.camera.captures import OPEN_TIMEOUT, Frames, check_source, connect
from facevote_device.config.address import is_live, public_name
from facevote_device.config.settings import Camera
from facevote_models.errors import FacevoteError

WAIT = 0.25  # seconds without a frame before the loop gets a turn anyway
FIRST_RETRY, LONGEST_RETRY = 0.5, 10.0
HUNG_AFTER = 2 * OPEN_TIMEOUT + LONGEST_RETRY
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
    """A thread drains the camera and keeps only the newest frame, stamped with monotonic time."""

    is_replay = False
    problem: str | None = None

    def __init__(self, connect: Callable[[], Frames], rotate: int = 0) -> None:
        self._connect, self._rotate = connect, rotate
        self._arrived = threading.Condition()
        self._newest: Frame | None = None
        self._readers: list[threading.Thread] = []
        self._dismissed = threading.Event()
        self._last_sign = time.monotonic()
        self.reconnect()

    def __iter__(self) -> Iterator[Frame | None]:
        while True:
            with self._arrived:
                self._arrived.wait_for(lambda: self._newest is not None, WAIT)
                frame, self._newest = self._newest, None
            if time.monotonic() - self._last_sign > HUNG_AFTER:
                self.reconnect()
            yield frame and Frame(_turned(frame.pixels, self._rotate), frame.time)

    def reconnect(self) -> None:
        self._dismissed.set()
        self._readers = [reader for reader in self._readers if reader.is_alive()]
        if len(self._readers) >= MAX_READERS:
            raise FacevoteError("the camera's driver keeps hanging")  # a restart frees it
        self._dismissed, self._last_sign = threading.Event(), time.monotonic()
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
            self._last_sign = time.monotonic()
            try:
                with closing(self._connect()) as frames:
                    for pixels in frames:
                        if dismissed.is_set():
                            return
                        pause = FIRST_RETRY
                        self._offer(pixels)
            except FacevoteError as error:
                self.problem = str(error)
            except (cv2.error, OSError):  # their messages may hold the camera's password
                self.problem = None
            dismissed.wait(pause)
            pause = min(2 * pause, LONGEST_RETRY)

    def _offer(self, pixels: Array) -> None:
        self.problem, self._last_sign = None, time.monotonic()
        with self._arrived:
            self._newest = Frame(pixels, self._last_sign)
            self._arrived.notify()
