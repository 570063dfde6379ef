"""Keeping up with the view: the picture's health, its faces, its scene and its light."""

from contextlib import suppress

import numpy as np

from facevote.media.pictures import Array, read_picture
from facevote.media.videos import Frame
from facevote_access.events import Code, Report
from facevote_access.view import Light
from facevote_device.rules.rulebook import Setup
from facevote_device.vision.flaws import is_dim
from facevote_device.vision.health import BLACK, LOST, Feed, Health
from facevote_device.vision.light import Lamp
from facevote_device.vision.passes import PassScanner
from facevote_device.vision.prepared_frame import PreparedFrame, thumbnail
from facevote_device.vision.rate import FrameRate
from facevote_device.vision.scene.memory import Empty, Scene
from facevote_device.vision.scene.wall import WAS_COVERED, Wall
from facevote_device.vision.tracking import Track, Tracker
from facevote_device.vision.view_faults import ViewFaults
from facevote_models.errors import PictureError

SETTLED, LEARNING = 0.9, 0.25  # seconds between looks at an empty scene
NIGHTFALL = 120.0  # seconds with no daylight; a grey picture of the scene is no night
UNLEARNT = 1.0  # face sizes round the middle of a face
TRIAL = 5.0  # seconds
TURNED_SIZE = 0.8  # of the size that a face needs; it measures less as it turns
MOST_TURNING = 3  # faces at once, the largest first
CLOSE = 0.18  # of the shorter side; a replay that opens on a larger face shows too little scene


class ViewMonitor:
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
        self.prepared: PreparedFrame | None = None  # the latest good one
        self.newest: Frame | None = None  # for the live picture; any thread may read it
        self.there_first: list[Track] = []  # the faces that a replay opened on
        self.passes = PassScanner()
        self.new_passes: list[str] = []  # in the latest frame
        self.view_faults, self._rate = ViewFaults(report), FrameRate()
        self.was_infrared = False  # the known scene, when it was last empty
        self.wall: Wall | None = None  # where the scene is too plain to rely on
        self._daylight_at = self._trial_began = float("-inf")
        self._is_opening = is_replay
        self._sampled_at = float("-inf")
        self._turning: list[Track] = []  # as chosen in the latest frame

    def use(self, setup: Setup) -> None:
        """Go by a new model, or by new settings or rules."""
        lamp = setup.settings.lamp
        self.tracker.use(setup.recognizer.finder, setup.settings.recognition)
        self.passes.want(bool(setup.rules.keys.guests))
        self.view_faults.use(setup)
        self.lamp.stay_lit_for(lamp.seconds if lamp else None)

    def step(
        self, frame: Frame | None, now: float, watched: list[Track], feed: Feed | None = None
    ) -> list[Track]:
        """The tracks that the frame shows."""
        feed = feed or Feed()
        small, seen, self.new_passes = frame and thumbnail(frame.pixels), [], []
        self.health.check(small, now, feed)
        if frame and self.health.shows_now(feed):
            self.newest = frame
        self.tracker.expire(now)
        if self.health.trouble == BLACK:
            self.scene.distrust()
            if self.wall:
                self.wall.suspect(WAS_COVERED)
        # A compressed stream of a still view can repeat exactly, and is a good scene all the same.
        if frame and small is not None and self.health.trouble != BLACK:
            with suppress(PictureError):  # more faces than the limit: no time to open a door
                previous = self.prepared.pixels if self.prepared else None
                prepared = PreparedFrame(read_picture(frame.pixels).pixels, small, now, previous)
                if self.health.is_good:
                    self.new_passes = self.passes.scan(prepared)
                    seen = self._follow_faces(prepared, watched)
                self.prepared = prepared
                self._mind_the_scene(prepared)
                self._mind_the_wall(prepared)
        self._mind_the_lamp(small, now)
        self._mind_the_faults(frame, now, feed)
        return seen

    @property
    def fps(self) -> float | None:
        """The frames that the door gets to see in a second, once that is known."""
        return self._rate.seen

    @property
    def faults(self) -> dict[Code, str]:
        """What is wrong with the view just now, each in words. Any thread may ask."""
        return self.view_faults.standing.words

    def light(self, prepared: PreparedFrame) -> Light:
        return "lamp" if self.lamp.is_lit else prepared.light

    def try_turns(self) -> None:
        """Someone is aiming the camera, so every turn is measured for a while."""
        if self.prepared:
            self._trial_began = self.prepared.time

    def _follow_faces(self, prepared: PreparedFrame, watched: list[Track]) -> list[Track]:
        """Move the tracks on to this frame, measure their turns, and return those that it shows.

        Turns are chosen after the move, so that one is measured from a face's first near frame.
        """
        still_turning = [track for track in self._turning if self._wants_turn(track, prepared.time)]
        seen = self.tracker.update(prepared, watched, still_turning)
        self._turning = self._choose_turning(prepared)
        for track in self._turning:
            if track in seen:
                track.turn.see(prepared.pixels, track.face, prepared.time)
        return seen

    def _choose_turning(self, prepared: PreparedFrame) -> list[Track]:
        """The faces whose turn is of interest, from as soon as they are near."""
        tracker = self.tracker

        def is_wanted(track: Track) -> bool:
            if not self._wants_turn(track, prepared.time):
                return False
            if track.turn.is_followed(prepared.time):
                return track.face.size >= TURNED_SIZE * tracker.needed(prepared)
            return tracker.is_near(track, prepared)

        return [track for track in tracker.tracks if is_wanted(track)][:MOST_TURNING]

    def _wants_turn(self, track: Track, now: float) -> bool:
        is_trial = now - self._trial_began < TRIAL
        return is_trial or (self.tracker.settings.needs_turn and not track.is_decided)

    def _mind_the_wall(self, prepared: PreparedFrame) -> None:
        if self.tracker.settings.needs_turn and self.scene.is_mostly_plain:
            self.wall = self.wall or Wall()
            self.wall.observe(
                prepared, any(self.tracker.is_near(x, prepared) for x in self.tracker.tracks)
            )
        else:
            self.wall = None

    def _mind_the_scene(self, prepared: PreparedFrame) -> None:
        near = [each for each in self.tracker.tracks if self.tracker.is_near(each, prepared)]
        if near:
            self.view_faults.saw_face(prepared, near[0].face)
        if self.health.is_good:
            has_moved = any(each.has_moved or each.has_stopped is False for each in near)
            self.health.see_faces(bool(near), has_moved)
        if self._is_opening:
            self._is_opening, self.there_first = False, near
            is_clear = all(each.face.size < CLOSE * min(prepared.pixels.shape[:2]) for each in near)
            if is_clear and not self.passes.in_view:
                self.scene.begin_with(self._empty(prepared))
        elif near or self._is_unfit_to_learn(prepared):
            self.scene.interrupt()
        elif prepared.time - self._sampled_at >= (SETTLED if self.scene.is_settled else LEARNING):
            self.scene.observe(self._empty(prepared))
            self.view_faults.saw_empty(prepared, self.light(prepared))
            self._daylight_at = (
                prepared.time if self.light(prepared) == "day" else self._daylight_at
            )
            is_night = (
                self.light(prepared) == "infrared" and prepared.time - self._daylight_at > NIGHTFALL
            )
            self.was_infrared = is_night and self.scene.is_in_view

    def _is_unfit_to_learn(self, prepared: PreparedFrame) -> bool:
        if self.passes.in_view or self.lamp.is_warming(prepared.time):
            return True
        # More light may show a dark wall to be a scene. A screen that is brought before it may not.
        is_learning = self.scene.is_provisional and not self.scene.is_adopting
        return is_learning and self.wall is not None and not self.wall.is_clear

    def _mind_the_faults(self, frame: Frame | None, now: float, feed: Feed) -> None:
        self.view_faults.check_camera(self.health.fault, feed, now)
        if frame:
            self._rate.count(now, feed.received)
        elif self.health.fault == LOST:
            self._rate.forget()
        if frame and not self.health.fault:
            is_sceneless = bool(self.there_first) and not self.scene.versions
            scene = None if is_sceneless else self.scene
            self.view_faults.check_view(scene, self.wall, self._rate, now)

    def _empty(self, prepared: PreparedFrame) -> Empty:
        self._sampled_at = prepared.time
        return Empty(prepared.grey, self.light(prepared), prepared.time, self._faces(prepared))

    def _faces(self, prepared: PreparedFrame) -> Array | None:
        if not self.tracker.tracks:
            return None
        mask = np.zeros(prepared.grey.shape, bool)
        for face in (track.face for track in self.tracker.tracks):
            reach = UNLEARNT * face.size * np.array([[-1], [1]])
            (left, top), (right, bottom) = (
                ((face.centre + reach) * prepared.scale).clip(0).astype(int)
            )
            mask[top:bottom, left:right] = True
        return mask

    def _mind_the_lamp(self, small: Array | None, now: float) -> None:
        is_awaited, is_dark = not self.scene.versions, self.health.trouble == BLACK
        if self.lamp.seconds is not None and (prepared := self.prepared):
            faces = [x.face for x in self.tracker.tracks if self.tracker.is_at_door(x, prepared)]
            is_awaited |= bool(faces)
            is_dark |= is_awaited and (
                prepared.light != "day" or any(is_dim(x, prepared) for x in faces)
            )
        self.lamp.update(small, now, is_awaited, is_dark)
