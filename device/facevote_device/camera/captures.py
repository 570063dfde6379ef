"""One connection to one kind of camera: its frames, until it fails."""

import os
import select
import shutil
import subprocess
import time
from collections.abc import Generator

import cv2
import numpy as np

from facevote.media.pictures import Array
from facevote_device.config.settings import Camera
from facevote_models.errors import FacevoteError

PI_CAMERA = "picamera"
SCHEMES = ("rtsp", "rtsps", "http", "https")
OPEN_TIMEOUT, READ_TIMEOUT = 10.0, 2.0
# After a stall OpenCV times out and yet returns old frames as good, so a slow read ends the stream.
SLOW_READ = 0.75 * READ_TIMEOUT

Frames = Generator[Array, None, None]


def is_stream(source: str) -> bool:
    return "://" in source


def is_live(source: str) -> bool:
    return (
        source == PI_CAMERA or source.isdecimal() or is_stream(source) or source.startswith("/dev/")
    )


def public_name(source: str) -> str:
    """A password can be anywhere in a URL, so no part of one is ever shown."""
    if is_stream(source) or "@" in source or "?" in source:
        return "the network camera"
    return f"camera {source}" if is_live(source) else source


def check_source(camera: Camera) -> None:
    """Refuse what no amount of reconnecting would mend."""
    source = str(camera.source)
    if is_stream(source) and source.partition("://")[0].lower() not in SCHEMES:
        raise FacevoteError(f"a camera's URL must start with {'://, '.join(SCHEMES)}://")
    if source == PI_CAMERA and camera.width % 128:
        raise FacevoteError("camera.width must be a multiple of 128: the Pi camera pads its rows")
    if source == PI_CAMERA and not shutil.which("rpicam-vid"):
        raise FacevoteError("the Pi camera needs rpicam-vid: sudo apt install rpicam-apps-lite")


def connect(camera: Camera) -> Frames:
    source = str(camera.source)
    if source == PI_CAMERA:
        return _rpicam(camera)
    return _read(_network(source) if is_stream(source) else _usb(source, camera))


def _network(url: str) -> cv2.VideoCapture:
    scheme, _, rest = url.partition("://")
    # Timeouts work only when they are given to the constructor.
    options = {
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: int(OPEN_TIMEOUT * 1000),
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: int(READ_TIMEOUT * 1000),
        cv2.CAP_PROP_N_THREADS: 1,  # each decoding thread would hold a frame back
    }
    flat = [number for pair in options.items() for number in pair]
    return cv2.VideoCapture(f"{scheme.lower()}://{rest}", cv2.CAP_FFMPEG, flat)


def _usb(source: str, camera: Camera) -> cv2.VideoCapture:
    capture = (
        cv2.VideoCapture(int(source))
        if source.isdecimal()
        else cv2.VideoCapture(source, cv2.CAP_V4L2)
    )
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # must come before the size
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, camera.width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, camera.height)
    capture.set(cv2.CAP_PROP_FPS, camera.fps)
    return capture


def _read(capture: cv2.VideoCapture) -> Frames:
    try:
        patience = OPEN_TIMEOUT  # for the first frame, which waits for a key frame
        while True:
            began = time.monotonic()
            is_read, pixels = capture.read()
            if not is_read or time.monotonic() - began > patience:
                return
            patience = SLOW_READ
            yield pixels
    finally:
        capture.release()


def _rpicam(camera: Camera) -> Frames:
    size = f"--width {camera.width} --height {camera.height} --framerate {camera.fps}"
    command = f"rpicam-vid -t 0 -n --flush --codec yuv420 {size} -o -".split()
    length, patience = camera.width * camera.height * 3 // 2, OPEN_TIMEOUT
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            data, pipe = bytearray(), process.stdout.fileno()
            while select.select([pipe], [], [], patience)[0] and (
                more := os.read(pipe, length - len(data))
            ):
                data += more
                if len(data) == length:
                    planes = np.frombuffer(data, np.uint8).reshape(-1, camera.width)
                    data, patience = bytearray(), READ_TIMEOUT
                    yield cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420)
        finally:
            process.kill()
