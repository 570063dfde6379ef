"""Following faces from frame to frame, and telling whether each has stopped."""

from collections import deque
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from facevote.faces.alignment import Detection, Finder
from facevote.faces.quality import appearance, is_facing
from facevote.media.pictures import Array
from facevote_device.settings.schema import Recognition
from facevote_device.vision.prepared_frame import PreparedFrame
from facevote_device.vision.scene.check import Finding
from facevote_device.vision.search import Search
from facevote_device.vision.stirring import Stirring
from facevote_device.vision.turn.following import Turn

NEEDED = 52  # pixels of face; smaller ones lose too much in a compressed stream
NEEDED_SHARE = 0.18  # of the shorter side, on a camera so small that this is less
BEHIND = 0.55  # of the largest face's size; whoever has less is about twice as far away
LOST_AFTER = 1.5  # seconds
FOLLOW_EVERY = 0.35  # seconds, for faces that need no look just now
# A face's change between frames is 1 - correlation. This much more than usual may be another face.
SUDDEN, LEAST_CHANGE, MOST_CHANGE = 5, 0.12, 0.3
WALKING = 0.75  # face sizes a second; a slow stroll is 3
STRIDE, GAIT = 0.06, 0.45  # seconds: the shortest step that is measured, and all that count
MAX_TRACKS = 8


@dataclass(eq=False)
class Track:
    id: int
    face: Detection
    seen: float
    first_look: tuple[Array, Detection] | None = None  # the grey view, and the face in it
    is_followed: bool = False  # its last close look found it, so a search may pass over it
    is_missing: bool = False  # it was last looked for in vain
    has_moved: bool = False  # apart from what surrounds it, since then
    is_decided: bool = False  # its visit has an outcome
    turn: Turn = field(default_factory=Turn)
    stirring: Stirring | None = None  # from when it is first checked for being frozen
    picture_shapes: deque[tuple[float, Finding]] = field(default_factory=lambda: deque(maxlen=2))
    _path: deque[tuple[float, Array]] = field(default_factory=lambda: deque(maxlen=8))
    _appearance: Array | None = None
    _usual_change: float = MOST_CHANGE / SUDDEN

    def move(self, face: Detection, now: float) -> None:
        self.face, self.seen, self.is_missing = face, now, False
        if not self._path or now - self._path[-1][0] >= STRIDE:
            self._path.append((now, np.append(face.centre, [1.5 * face.size])))

    @property
    def has_stopped(self) -> bool | None:
        """None while it is too new to say. Walking keeps a direction, and fidgeting does not."""
        if len(self._path) < 2:
            return None
        recent = max(2, sum(self.seen - time <= GAIT for time, _ in self._path))
        times, places = (np.array(each[-recent:]) for each in zip(*self._path))
        way = places[-1] - places[0]
        steps = np.diff(places, axis=0) @ way / (np.linalg.norm(way) + 1e-9) / np.diff(times)
        return bool(np.sort(steps)[(len(steps) - 1) // 2] < WALKING * self.face.size)

    def has_changed(self, aligned: Array) -> bool:
        """Whether this may be another face than the track's last."""
        before, self._appearance = self._appearance, appearance(aligned)
        if before is None:
            return False
        change = 1 - float(before @ self._appearance)
        limit = np.clip(SUDDEN * self._usual_change, LEAST_CHANGE, MOST_CHANGE)
        self._usual_change += 0.4 * (change - self._usual_change)
        return bool(change > limit)


class Tracker:
    def __init__(self, finder: Finder, settings: Recognition) -> None:
        self.finder, self.settings = finder, settings
        self.tracks: list[Track] = []
        self._ids = count(1)
        self._search: Search | None = None

    def use(self, finder: Finder, settings: Recognition) -> None:
        self.finder, self.settings = finder, settings

    def forget_tracks(self) -> None:
        self.tracks.clear()

    def needed(self, prepared: PreparedFrame) -> float:
        """The least size of a face that is looked at, in pixels."""
        side, near = min(prepared.pixels.shape[:2]), self.settings.near
        return near * side if near else min(NEEDED, NEEDED_SHARE * side)

    def is_at_door(self, track: Track, prepared: PreparedFrame) -> bool:
        """In the zone, and not far behind another. It may still be too small to name."""
        face = track.face
        if not self._is_in_zone(face, prepared):
            return False
        if face.size < self.needed(prepared) and (
            self.settings.near or not is_facing(face, prepared.pixels)
        ):
            return False
        # A house's windows can pass for a large face, but a less certain one.
        return not any(
            BEHIND * other.size > face.size
            and other.confidence > face.confidence - 0.04
            and self._is_in_zone(other, prepared)
            for other in (each.face for each in self.tracks)
        )

    def _is_in_zone(self, face: Detection, prepared: PreparedFrame) -> bool:
        x, y = face.centre / prepared.pixels.shape[1::-1]
        left, top, right, bottom = self.settings.zone or (-1, -1, 2, 2)
        return bool(left <= x <= right and top <= y <= bottom)

    def is_near(self, track: Track, prepared: PreparedFrame) -> bool:
        return self.is_at_door(track, prepared) and track.face.size >= self.needed(prepared)

    def expire(self, now: float) -> None:
        self.tracks = [track for track in self.tracks if now - track.seen <= LOST_AFTER]

    def update(
        self, prepared: PreparedFrame, watched: list[Track], turning: list[Track]
    ) -> list[Track]:
        """The tracks that this frame shows, largest first.

        `watched` and `turning` ones are followed in every frame. Once the first stop, their
        surroundings are searched too, since a look should know of every other face.
        """
        plan = prepared.pixels.shape, self.needed(prepared)
        if self._search is None or self._search.plan != plan:
            self._search = Search(*plan)
        is_following = any(self.is_near(track, prepared) for track in self.tracks)
        waiting = [track.face for track in watched if track.has_stopped is not False]
        followed = [x.face for x in self.tracks if x.is_followed and x.face not in waiting]
        unclaimed = self._search.run(prepared, self.finder, waiting, followed, is_following)
        known = list(unclaimed)
        for track in sorted(self.tracks, key=lambda track: -track.seen):
            is_due = track in watched + turning or prepared.time - track.seen >= FOLLOW_EVERY
            if face := self._claim(track, unclaimed) or (
                is_due and self._follow(track, prepared, known)
            ):
                track.move(face, prepared.time)
        for face in unclaimed:
            self._begin(face, prepared.time)
        self.tracks.sort(key=lambda track: -track.face.size)
        del self.tracks[MAX_TRACKS:]
        return [track for track in self.tracks if track.seen == prepared.time]

    def _claim(self, track: Track, unclaimed: list[Detection]) -> Detection | None:
        face = max(unclaimed, key=track.face.overlap, default=None)
        if face is None or track.face.overlap(face) <= 0.4:
            return None
        unclaimed.remove(face)
        return face

    def _follow(
        self, track: Track, prepared: PreparedFrame, known: list[Detection]
    ) -> Detection | None:
        face = self.finder.follow(prepared.pixels, track.face)
        track.is_followed, track.is_missing = face is not None, face is None
        if face is None or any(face.overlap(other) >= 0.6 for other in known):
            return None
        known.append(face)
        return face

    def _begin(self, face: Detection, now: float) -> None:
        """A face close to where one has just gone missing is that one, after a quick move."""

        def distance(track: Track) -> float:
            return float(np.linalg.norm(track.face.centre - face.centre)) / face.size

        missing = [each for each in self.tracks if each.seen < now and distance(each) < 1.2]
        if not (track := min(missing, key=distance, default=None)):
            self.tracks.append(track := Track(next(self._ids), face, now))
        track.move(face, now)
