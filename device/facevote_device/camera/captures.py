"""One connection to one kind of camera: its frames, until it fails."""

import shutil
import time
from collections.abc import Generator

import cv2

from facevote.media.pictures import Array
from facevote_device.camera import tls
from facevote_device.camera.pi_camera import read_pi_camera
from facevote_device.config.address import PI_CAMERA, clean_url, is_stream
from facevote_device.config.settings import Camera
from facevote_models.errors import FacevoteError

OPEN_TIMEOUT, READ_TIMEOUT = 10.0, 2.0
# After a stall OpenCV times out and yet returns old frames as good, so a slow read ends the stream.
SLOW_READ = 0.75 * READ_TIMEOUT

Frames = Generator[Array, None, None]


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


def connect(camera: Camera) -> Frames:
    source = str(camera.source)
    if source == PI_CAMERA:
        return read_pi_camera(camera, OPEN_TIMEOUT, READ_TIMEOUT)
    return _read(_network(clean_url(source), camera) if is_stream(source) else _usb(source, camera))


def _network(url: str, camera: Camera) -> cv2.VideoCapture:
    tls.check_certificate(url, camera.ca_file, OPEN_TIMEOUT)
    # Timeouts work only when they are given to the constructor.
    options = {
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: int(OPEN_TIMEOUT * 1000),
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: int(READ_TIMEOUT * 1000),
        cv2.CAP_PROP_N_THREADS: 1,  # each decoding thread would hold a frame back
    }
    flat = [number for pair in options.items() for number in pair]
    with tls.verifying(url, camera.ca_file):
        return cv2.VideoCapture(url, cv2.CAP_FFMPEG, flat)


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
