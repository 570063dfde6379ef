"""Reading a video file frame by frame, on its own timestamps."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import cv2

from facevote.limits import MAX_PIXELS
from facevote.media.containers import is_whole
from facevote.media.pictures import Array
from facevote_models.errors import PictureError
from facevote_models.private import StrPath

# FFmpeg and OpenCV print to the terminal on their own, camera passwords included.
os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class Frame(NamedTuple):
    pixels: Array
    time: float  # seconds


class VideoHeader(NamedTuple):
    pixels: int  # in a frame
    seconds: float  # 0 if the container does not say


def read_frames(path: StrPath) -> Generator[Frame]:
    with _opened(path) as (capture, file):
        yield from _frames(capture, file)


def video_header(path: StrPath) -> VideoHeader:
    with _opened(path) as (capture, file):
        seconds = capture.get(cv2.CAP_PROP_FRAME_COUNT) / max(1.0, capture.get(cv2.CAP_PROP_FPS))
        return VideoHeader(_pixels(capture), max(0.0, seconds) if is_whole(file) else 0.0)


@contextmanager
def _opened(path: StrPath) -> Iterator[tuple[cv2.VideoCapture, BinaryIO]]:
    # OpenCV gets an open file, because a name that is not UTF-8 crashes it.
    with Path(path).open("rb") as file:
        capture = cv2.VideoCapture(cast(Any, file), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        try:
            yield capture, file
        finally:
            capture.release()


def _pixels(capture: cv2.VideoCapture) -> int:
    return int(capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT))


def _frames(capture: cv2.VideoCapture, file: BinaryIO) -> Iterator[Frame]:
    if _pixels(capture) > MAX_PIXELS:
        raise PictureError(f"frames have more than the limit of {MAX_PIXELS // 10**6} megapixels")
    interval = 1 / max(1.0, capture.get(cv2.CAP_PROP_FPS))
    time = None
    while (read := capture.read())[0]:
        stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        time = max(0.0, stamp) if time is None else stamp if stamp > time else time + interval
        yield Frame(read[1], time)
    if time is None:
        raise PictureError("damaged video: no frame can be decoded")
    # Containers only estimate their length, hence the slack. A whole file may fall short too, if it
    # was trimmed or its sound runs on; but then no frame follows.
    promised = capture.get(cv2.CAP_PROP_FRAME_COUNT) * interval
    if time + interval < 0.8 * promised - 0.1:
        if any(capture.grab() for _ in range(300)):
            raise PictureError(f"damaged video: frames after {time:.1f} s cannot be decoded")
        if not is_whole(file):
            raise PictureError(f"truncated video: it ends at {time:.1f} s of {promised:.1f} s")


def without_flicker(frames: Iterable[Frame | None]) -> Iterator[Frame | None]:
    """None in place of a strobing light's dark frames, on which even sampling could always fall."""
    recent = deque([0.0], maxlen=4)
    for frame in frames:
        if frame:
            recent.append(float(frame.pixels[::16, ::16].mean()))
        yield frame if recent[-1] >= max(recent) / 2 else None
