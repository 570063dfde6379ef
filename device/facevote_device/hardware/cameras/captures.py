"""One connection to one kind of camera: its frames, until it fails."""

import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast

import cv2

from facevote.media.pictures import Array
from facevote_device.hardware.cameras import causes, tls
from facevote_device.hardware.cameras.pi_camera import read_pi_camera
from facevote_device.hardware.cameras.timing import Arrival, Arrivals, StreamClock, seconds_asleep
from facevote_device.settings.address import PI_CAMERA, clean_url, is_stream
from facevote_device.settings.schema import Camera
from facevote_models.errors import FacevoteError

OPEN_TIMEOUT, READ_TIMEOUT = 30.0, 2.0  # seconds; a camera may take 12 to answer
# After a stall OpenCV times out and yet returns old frames as good, so a slow read ends the stream.
SLOW_READ = 0.75 * READ_TIMEOUT
OPTIONS = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
OPENCV_DEFAULT = "rtsp_flags;prefer_tcp"  # any options of ours take its place
QUICK_START = "fpsprobesize;0"  # or FFmpeg queues seconds of frames, to learn their rate
# Codecs that send only what has changed, by OpenCV's names for them.
SEND_CHANGES = {"h264", "avc1", "hevc", "hvc1", "fmp4", "mp4v", "mpg2", "vp80", "vp90", "av01"}

_opening = threading.Lock()  # a reader that was left behind must not undo another's options


def check_source(camera: Camera) -> None:
    """Refuse what no amount of reconnecting would mend."""
    source = str(camera.source)
    if is_stream(source):
        clean_url(source)
        tls.check_authorities(camera.ca_file)
    if source == PI_CAMERA and camera.width % 128:
        raise FacevoteError("camera.width must be a multiple of 128: the Pi camera pads its rows")
    if source == PI_CAMERA and not shutil.which("rpicam-vid"):
        raise FacevoteError("the Pi camera needs rpicam-vid: sudo apt install rpicam-apps-lite")


def connect(camera: Camera) -> Arrivals:
    """Yield a camera's frames. Their end is an error that gives the cause."""
    source = str(camera.source)
    if source == PI_CAMERA:
        return read_pi_camera(camera, OPEN_TIMEOUT, READ_TIMEOUT)
    return _network(clean_url(source), camera) if is_stream(source) else _usb(source, camera)


def file_may_repeat(path: Path) -> bool:
    # OpenCV gets an open file, because a name that is not UTF-8 crashes it.
    with path.open("rb") as file:
        capture = cv2.VideoCapture(cast(Any, file), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        with _released(capture):
            return _codec(capture) in SEND_CHANGES


def _network(url: str, camera: Camera) -> Arrivals:
    tls.check_certificate(url, camera.ca_file, OPEN_TIMEOUT)
    # Timeouts work only when they are given to the constructor.
    options = {
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: int(OPEN_TIMEOUT * 1000),
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: int(READ_TIMEOUT * 1000),
        cv2.CAP_PROP_N_THREADS: 1,  # each decoding thread would hold a frame back
    }
    flat = [number for pair in options.items() for number in pair]
    with _ffmpeg_options(QUICK_START, *tls.ffmpeg_options(url, camera.ca_file)):
        began = time.monotonic()
        capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, flat)
    with _released(capture):
        if not capture.isOpened():
            if (took := time.monotonic() - began) >= OPEN_TIMEOUT:
                raise FacevoteError(causes.NO_ANSWER)
            raise FacevoteError(causes.of_stream(url, camera.ca_file, took + READ_TIMEOUT))
        if not _grab_key_frame(capture):
            raise FacevoteError(causes.NO_VIDEO)
        # FFmpeg makes up the times of MJPEG over HTTP, as if it had 25 frames a second.
        is_timed = url.startswith("rtsp") or _codec(capture) != "mjpg"
        yield from _read(capture, is_timed)


@contextmanager
def _ffmpeg_options(*options: str) -> Iterator[None]:
    """OpenCV takes FFmpeg's options from the environment alone, as it opens a stream."""
    with _opening:
        usual = os.environ.get(OPTIONS, OPENCV_DEFAULT)
        os.environ[OPTIONS] = "|".join([usual or OPENCV_DEFAULT, *options])
        try:
            yield
        finally:
            os.environ[OPTIONS] = usual


def _grab_key_frame(capture: cv2.VideoCapture) -> bool:
    """A stream shows nothing before its next key frame, and reads may time out until then."""
    deadline = time.monotonic() + OPEN_TIMEOUT
    while (began := time.monotonic()) < deadline:
        if capture.grab():
            return True
        if time.monotonic() - began < SLOW_READ:
            break
    return False


def _usb(source: str, camera: Camera) -> Arrivals:
    capture = (
        cv2.VideoCapture(int(source))
        if source.isdecimal()
        else cv2.VideoCapture(source, cv2.CAP_V4L2)
    )
    with _released(capture):
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # before the size
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, camera.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, camera.height)
        capture.set(cv2.CAP_PROP_FPS, camera.fps)
        if not capture.grab():
            raise FacevoteError(causes.of_device(source))
        yield from _read(capture, is_timed=capture.getBackendName() == "V4L2")


def _read(capture: cv2.VideoCapture, is_timed: bool) -> Arrivals:
    """Yield the frame that was grabbed, and those that follow it."""
    clock, may_repeat, waited = StreamClock(), _codec(capture) in SEND_CHANGES, 0.0
    while True:
        position = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if is_timed else None
        taken = clock.stamp(time.monotonic(), waited, position)
        yield Arrival(partial(_retrieve, capture), taken, may_repeat)
        began, asleep = time.monotonic(), seconds_asleep()
        if not capture.grab() or time.monotonic() - began > SLOW_READ:
            raise FacevoteError(causes.STOPPED)
        waited = seconds_asleep() - asleep


def _retrieve(capture: cv2.VideoCapture) -> Array:
    is_read, pixels = capture.retrieve()
    if not is_read:
        raise FacevoteError(causes.NO_VIDEO)
    return pixels


def _codec(capture: cv2.VideoCapture) -> str:
    code = int(capture.get(cv2.CAP_PROP_FOURCC)) % 2**32
    return code.to_bytes(4, "little").decode("latin-1").lower()


@contextmanager
def _released(capture: cv2.VideoCapture) -> Iterator[None]:
    try:
        yield
    finally:
        capture.release()
