"""Following the faces that are near the door from frame to frame."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from facevote.faces.alignment import Detection, Finder
from facevote.faces.quality import appearance
from facevote.media.pictures import Array
from facevote_device.vision.pace import Pace
from facevote_device.vision.sight import Sight

LOST_AFTER = 1.0  # seconds
FOLLOW_EVERY = 0.15  # seconds, for faces that need no look just now
STILL_NEAR = 0.8  # of the size at which a face became near
# A face's change between frames is 1 - correlation. This much more than usual may be another face.
SUDDEN, LEAST_CHANGE, MOST_CHANGE = 5, 0.12, 0.3
MAX_TRACKS = 6


@dataclass(eq=False)
class Track:
    id: int
    face: Detection
    seen: float
    _appearance: Array | None = None
    _usual_change: float = MOST_CHANGE / SUDDEN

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
    def __init__(self, finder: Finder, near: float) -> None:
        """`near` is a share of the picture's shorter side."""
        self.finder, self.near = finder, near
        self.tracks: list[Track] = []
        self.faces: list[Detection] = []  # all that are known in this frame, near or not
        self._ids, self._pace = count(1), Pace()

    def near_size(self, sight: Sight) -> float:
        return self.near * min(sight.pixels.shape[:2])

    def has_scanned(self, sight: Sight) -> bool:
        return self._pace.scanned_at == sight.time

    def expire(self, now: float) -> None:
        self.tracks = [track for track in self.tracks if now - track.seen <= LOST_AFTER]

    def update(self, sight: Sight, must_scan: bool) -> list[Track]:
        """The tracks that this frame shows, largest first."""
        if must_scan or self._pace.is_due(sight, bool(self.tracks)):
            self._pace.scanned(sight)
            self.faces = self.finder.find(sight.pixels, self.near_size(sight))
        elif any(sight.time - track.seen >= FOLLOW_EVERY for track in self.tracks):
            self.faces = []
        else:
            return []
        unclaimed = list(self.faces)
        seen = self._carry_on(sight, unclaimed) + self._begin(sight, unclaimed)
        return sorted(seen, key=lambda track: -track.face.size)

    def _carry_on(self, sight: Sight, unclaimed: list[Detection]) -> list[Track]:
        seen = []
        for track in sorted(self.tracks, key=lambda track: -track.seen):
            face = self._claim(track, unclaimed) or self._follow(track, sight)
            if face and face.size >= STILL_NEAR * self.near_size(sight):
                track.face, track.seen = face, sight.time
                seen.append(track)
        return seen

    def _claim(self, track: Track, unclaimed: list[Detection]) -> Detection | None:
        face = max(unclaimed, key=track.face.overlap, default=None)
        if face is None or track.face.overlap(face) <= 0.4:
            return None
        unclaimed.remove(face)
        return face

    def _follow(self, track: Track, sight: Sight) -> Detection | None:
        face = self.finder.follow(sight.pixels, track.face)
        if face is None or any(face.overlap(other) >= 0.6 for other in self.faces):
            return None
        self.faces.append(face)
        return face

    def _begin(self, sight: Sight, unclaimed: list[Detection]) -> list[Track]:
        near = [face for face in unclaimed if face.size >= self.near_size(sight)]
        room = MAX_TRACKS - len(self.tracks)
        tracks = [Track(next(self._ids), face, sight.time) for face in near[:room]]
        self.tracks += tracks
        return tracks
