"""A door's camera, as its loop uses it."""

from contextlib import AbstractContextManager, closing
from typing import Any

from facevote.media.videos import Frame
from facevote_device.app.wiring import Slot
from facevote_device.hardware.cameras.sources import LiveCamera, Replay, Source, open_source
from facevote_device.settings import schema
from facevote_device.settings.address import is_live, public_name
from facevote_device.vision.health import Feed
from facevote_models.errors import FacevoteError


class OpenCamera:
    def __init__(self, source: Source) -> None:
        self.source, self._frames = source, iter(source)

    def read(self) -> Frame | None:
        """Return the next frame, or None after a short wait. Raises StopIteration at the end."""
        return next(self._frames)

    def close(self) -> None:
        self.source.close()


CameraSlot = Slot[Any, OpenCamera]


def fixed_camera(source: Source | schema.Camera) -> CameraSlot:
    """Return a camera that no change of settings affects."""
    return Slot(lambda _: source, _open)


def live_camera(source: str | None) -> CameraSlot:
    """Return a camera that follows the settings. `source` takes the place of their own."""

    def select(settings: schema.Settings) -> schema.Camera:
        camera = settings.camera.with_source(source)
        if not is_live(str(camera.source)):
            raise FacevoteError("a running door cannot switch to a replay")
        return camera

    return Slot(select, _open)


def _open(source: Source | schema.Camera) -> AbstractContextManager[OpenCamera]:
    if isinstance(source, schema.Camera):
        source = open_source(source)
    return closing(OpenCamera(source))


def camera_name(source: str | Source | None, settings: schema.Settings) -> str:
    """Return the camera's name for the log, with no password in it."""
    return public_name(source if isinstance(source, str) else str(settings.camera.source))


def feed_of(source: Source) -> Feed:
    """Gather what a source knows of its frames, for the stages of vision."""
    if isinstance(source, LiveCamera):
        return Feed(source.problem, source.may_repeat, source.is_behind, source.received)
    return Feed(source.problem, may_repeat=isinstance(source, Replay) and source.may_repeat)
