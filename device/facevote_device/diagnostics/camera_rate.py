"""Finding a camera's frame rate quickly, without disturbing a door that is running."""

import time
from contextlib import closing, suppress
from typing import NamedTuple

from facevote_device.app.view_requests import ask
from facevote_device.hardware.cameras.captures import OPEN_TIMEOUT
from facevote_device.hardware.cameras.sources import open_source
from facevote_device.settings.address import is_live, is_stream
from facevote_device.settings.schema import Camera
from facevote_device.state.folder import DoorState
from facevote_models.errors import FacevoteError

# A stream begins with a burst of frames that were waiting, so its first moments do not count.
SETTLING = 0.5  # seconds
COUNTING = 3.0  # seconds; one frame's delay then moves the rate too little to cause a warning
PATIENCE = OPEN_TIMEOUT + SETTLING + COUNTING  # a camera gets as long to answer as a door gives it


class Rate(NamedTuple):
    fps: float
    is_measured: bool  # or it is only what the settings ask of the camera


def camera_rate(state: DoorState, camera: Camera) -> Rate:
    """Raises the reason why frames cannot be counted.

    A USB or Pi camera is never opened, since only one program can hold it.
    """
    source = str(camera.source)
    with suppress(FacevoteError, OSError):  # the door has no picture, or may not be asked
        if is_live(source) and (view := ask(state, adopt=False)) and view.fps is not None:
            return Rate(view.fps, is_measured=True)
    if is_live(source) and not is_stream(source):
        return Rate(camera.fps, is_measured=False)
    return Rate(_count_frames(camera), is_measured=True)


def frame_rate(times: list[float]) -> float | None:
    """Return the rate of the frames that came at these times, if there are two or more."""
    if len(times) < 2 or times[-1] <= times[0]:
        return None
    return (len(times) - 1) / (times[-1] - times[0])


def _count_frames(camera: Camera) -> float:
    times: list[float] = []
    deadline = time.monotonic() + PATIENCE
    with closing(open_source(camera)) as source:
        settling = 0.0 if source.is_replay else SETTLING
        for frame in source:
            if frame:
                times.append(frame.time)
            is_enough = bool(times) and times[-1] - times[0] >= settling + COUNTING
            if is_enough or source.problem or time.monotonic() > deadline:
                break
        problem = source.problem
    if (fps := frame_rate([each for each in times if each - times[0] >= settling])) is None:
        raise FacevoteError(problem or ("too few frames came" if times else "no frame came"))
    return fps
