"""The Pi's camera, through rpicam-vid."""

import os
import re
import select
import subprocess
import time
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from facevote.media.pictures import Array
from facevote_device.hardware.cameras.timing import Arrival, Arrivals, StreamClock, seconds_asleep
from facevote_device.settings.schema import Camera
from facevote_models.errors import FacevoteError

LAST_WORDS = 2000  # bytes of its messages to keep
# A line of --list-cameras: 1640x1232 [41.85 fps - (0, 0)/3280x2464 crop]
MODE = re.compile(r"(\d+)x(\d+) +\[(\d+\.?\d*) fps - \(\d+, \d+\)/(\d+)x(\d+) crop\]")
FULL_VIEW = 0.95  # of the widest mode's area; the first Camera Module trims a little at 640x480
LOG_PREFIX = re.compile(r"^(\[[\d:.]+\] *)+")  # the time and the thread, which differ at every try


class Mode(NamedTuple):
    """One way to read the sensor."""

    width: int
    height: int
    fps: float
    area: int  # the sensor's pixels that it covers


def read_pi_camera(camera: Camera, opening: float, reading: float) -> Arrivals:
    """`opening` and `reading` are the seconds to wait for the first frame, and for each later."""
    size = f"--width {camera.width} --height {camera.height} --framerate {camera.fps}"
    if mode := _full_view(camera, _modes(opening)):
        size += f" --mode {mode.width}:{mode.height}"
    command = f"rpicam-vid -t 0 -n --flush --codec yuv420 {size} -o -".split()
    length, deadline = camera.width * camera.height * 3 // 2, time.monotonic() + opening
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout and process.stderr
        video, data, said = process.stdout.fileno(), bytearray(), b""
        pipes = [video, process.stderr.fileno()]
        clock, asleep = StreamClock(), seconds_asleep()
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
                        taken = clock.stamp(time.monotonic(), seconds_asleep() - asleep)
                        yield Arrival(partial(_to_bgr, data, camera.width, camera.height), taken)
                        asleep = seconds_asleep()
                        data, deadline = bytearray(), time.monotonic() + reading
        finally:
            process.kill()
    raise FacevoteError(f"rpicam-vid: {_cause(said.decode(errors='replace'))}")


def _modes(timeout: float) -> list[Mode]:
    """List the first camera's modes. If that fails, filming will too, and will say why."""
    try:
        listing = subprocess.run(
            ["rpicam-vid", "--list-cameras"], capture_output=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        return []
    text = (listing.stdout + listing.stderr).decode(errors="replace")
    return [
        Mode(int(width), int(height), float(fps), int(across) * int(down))
        for width, height, fps, across, down in MODE.findall(text.partition("\n1 : ")[0])
    ]


def _full_view(camera: Camera, modes: list[Mode]) -> Mode | None:
    """Choose the widest mode that is fast enough. For a small picture, rpicam-vid would crop."""
    fast = [mode for mode in modes if mode.fps >= camera.fps]
    widest = max((mode.area for mode in fast), default=0)
    wide = sorted(mode for mode in fast if mode.area >= FULL_VIEW * widest)
    sharp = [mode for mode in wide if mode.width >= camera.width and mode.height >= camera.height]
    return sharp[0] if sharp else max(wide, default=None)


def _to_bgr(data: bytearray, width: int, height: int) -> Array:
    """The camera's YUV is full range. OpenCV's own conversion from I420 takes it for limited."""
    luma, chroma = np.split(np.frombuffer(data, np.uint8), [width * height])
    blue, red = (cv2.resize(plane, (width, height)) for plane in chroma.reshape(2, height // 2, -1))
    return cv2.cvtColor(cv2.merge([luma.reshape(height, -1), red, blue]), cv2.COLOR_YCrCb2BGR)


def _cause(messages: str) -> str:
    """Its last errors, or else its last line. Lines that count frames say nothing."""
    lines = [line.strip() for line in messages.splitlines() if line.strip() and line[0] != "#"]
    lines = [LOG_PREFIX.sub("", line) for line in lines]
    errors = [line for line in lines if "ERROR" in line]
    return "; ".join(errors[-2:] or lines[-1:]) or "no picture, and no message"
