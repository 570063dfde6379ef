"""The Pi's camera, through rpicam-vid."""

import os
import select
import subprocess
import time
from collections.abc import Generator

import cv2
import numpy as np

from facevote.media.pictures import Array
from facevote_device.config.settings import Camera
from facevote_models.errors import FacevoteError

LAST_WORDS = 2000  # bytes of its messages to keep


def read_pi_camera(camera: Camera, opening: float, reading: float) -> Generator[Array, None, None]:
    """`opening` and `reading` are the seconds to wait for the first frame, and for each later."""
    size = f"--width {camera.width} --height {camera.height} --framerate {camera.fps}"
    command = f"rpicam-vid -t 0 -n --flush --codec yuv420 {size} -o -".split()
    length, deadline = camera.width * camera.height * 3 // 2, time.monotonic() + opening
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout and process.stderr
        video, data, said = process.stdout.fileno(), bytearray(), b""
        pipes = [video, process.stderr.fileno()]
        try:
            while pipes and (left := deadline - time.monotonic()) > 0:
                for pipe in select.select(pipes, [], [], left)[0]:
                    if not (more := os.read(pipe, length - len(data) if pipe == video else 2**16)):
                        pipes.remove(pipe)
                    elif pipe != video:
                        said = (said + more)[-LAST_WORDS:]
                    else:
                        data += more
                    if len(data) == length:
                        yield _to_bgr(np.frombuffer(data, np.uint8), camera.width, camera.height)
                        data, deadline = bytearray(), time.monotonic() + reading
        finally:
            process.kill()
    raise FacevoteError(f"rpicam-vid: {_cause(said.decode(errors='replace'))}")


def _to_bgr(data: Array, width: int, height: int) -> Array:
    """The camera's YUV is full range. OpenCV's own conversion from I420 takes it for limited."""
    luma, chroma = np.split(data, [width * height])
    blue, red = (cv2.resize(plane, (width, height)) for plane in chroma.reshape(2, height // 2, -1))
    return cv2.cvtColor(cv2.merge([luma.reshape(height, -1), red, blue]), cv2.COLOR_YCrCb2BGR)


def _cause(messages: str) -> str:
    """Its last errors, or else its last line. Lines that count frames say nothing."""
    lines = [line.strip() for line in messages.splitlines() if line.strip() and line[0] != "#"]
    errors = [line for line in lines if "ERROR" in line]
    return "; ".join(errors[-2:] or lines[-1:]) or "no picture, and no message"
