"""Keeping up with the view: the picture's health, its faces, its scene and its light."""

from contextlib import suppress

import numpy as np

from facevote.media.pictures import Array, read_picture
from facevote.media.videos import Frame
from facevote_device.events import Code, Report
from facevote_device.vision.flaws import is_dim
from facevote_device.vision.health import BLACK, Health, in_words
from facevote_device.vision.light import Lamp, Light
from facevote_device.vision.passes import PassScanner
from facevote_device.vision.scene.memory import Empty, Scene
from facevote_device.vision.sight import Sight, thumbnail
from facevote_device.vision.tracking import Track, Tracker
from facevote_models.errors import PictureError

SETTLED, LEARNING = 0.5, 0.25  # seconds between looks at an empty scene
NIGHTFALL = 120.0  # seconds with no daylight; a grey picture of the scene is no night
UNLEARNT = 1.0  # face sizes round the middle of a face
CLOSE = 0.18  # of the shorter side; a replay that opens on a larger face shows too little scene


class Lookout:
    def __init__(
        self,
        tracker: Tracker,
        scene: Scene,
        lamp: Lamp,
        report: Report,
        now: float,
        is_replay: bool,
    ) -> None:
        self.health, self.tracker, self.scene, self.lamp = Health(now), tracker, scene, lamp
        self.sight: Sight | None = None  # the latest good one
        self.there_first: list[Track] = []  # the faces that a replay opened on
        self.passes = PassScanner()
        self.new_passes: list[str] = []  # in the latest frame
        self.fps: float | None = None  # the frames that the door gets to see, once that is known
        self.was_infrared = False  # the known scene, when it was last empty
        self._daylight_at = float("-inf")
        self._report, self._is_opening = report, is_replay
        self._sampled_at = float("-inf")

    def step(
        self, frame: Frame | None, now: float, watched: list[Track], problem: str | None = None
    ) -> list[Track]:
        """The tracks that the frame shows. `problem` is why none came, if the camera knows."""
        small, seen, self.new_passes = frame and thumbnail(frame.pixels), [], []
        for event in self.health.check(small, now, problem):
            self._report(event)
        self.tracker.expire(now)
        if self.health.trouble == BLACK:
            self.scene.distrust()
        # A compressed stream of a still view can repeat exactly, and is a good scene all the same.
        if frame and small is not None and self.health.trouble != BLACK:
            with suppress(PictureError):  # more faces than the limit: no time to open a door
                previous = self.sight.pixels if self.sight else None
                sight = Sight(read_picture(frame.pixels).pixels, small, now, previous)
                if self.health.is_good:
                    self.new_passes = self.passes.scan(sight)
                    seen = self.tracker.update(sight, watched)
                self.sight = sight
                self._mind_the_scene(sight)
        self._mind_the_lamp(small, now)
        return seen

    @property
    def faults(self) -> dict[Code, str]:
        """What is wrong with the view just now, each in words. Any thread may ask."""
        code = self.health.fault or ("scene-unknown" if self.scene.is_lost else None)
        return {code: in_words(code)} if code else {}

    def light(self, sight: Sight) -> Light:
        return "lamp" if self.lamp.is_lit else sight.light

    def _mind_the_scene(self, sight: Sight) -> None:
        near = [each for each in self.tracker.tracks if self.tracker.is_near(each, sight)]
        if self._is_opening:
            self._is_opening, self.there_first = False, near
            is_clear = all(each.face.size < CLOSE * min(sight.pixels.shape[:2]) for each in near)
            if is_clear and not self.passes.in_view:
                self.scene.begin_with(self._empty(sight))
        elif near or self.passes.in_view or self.lamp.is_warming(sight.time):
            self.scene.interrupt()
        elif sight.time - self._sampled_at >= (SETTLED if self.scene.is_settled else LEARNING):
            for event in self.scene.observe(self._empty(sight)):
                self._report(event)
            self._daylight_at = sight.time if self.light(sight) == "day" else self._daylight_at
            is_night = (
                self.light(sight) == "infrared" and sight.time - self._daylight_at > NIGHTFALL
            )
            self.was_infrared = is_night and self.scene.is_in_view

    def _empty(self, sight: Sight) -> Empty:
        self._sampled_at = sight.time
        return Empty(sight.grey, self.light(sight), sight.time, self._faces(sight))

    def _faces(self, sight: Sight) -> Array | None:
        if not self.tracker.tracks:
            return None
        mask = np.zeros(sight.grey.shape, bool)
        for face in (track.face for track in self.tracker.tracks):
            reach = UNLEARNT * face.size * np.array([[-1], [1]])
            (left, top), (right, bottom) = ((face.centre + reach) * sight.scale).clip(0).astype(int)
            mask[top:bottom, left:right] = True
        return mask

    def _mind_the_lamp(self, small: Array | None, now: float) -> None:
        is_awaited, is_dark = not self.scene.versions, self.health.trouble == BLACK
        if self.lamp.seconds is not None and (sight := self.sight):
            faces = [x.face for x in self.tracker.tracks if self.tracker.is_at_door(x, sight)]
            is_awaited |= bool(faces)
            is_dark |= is_awaited and (sight.light != "day" or any(is_dim(x, sight) for x in faces))
        self.lamp.update(small, now, is_awaited, is_dark)
