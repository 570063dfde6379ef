"""Following the faces that are near the door, with as little work as the scene allows."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from facevote.faces.alignment import Detection, Finder, align
from facevote.faces.quality import BLURRED_BELOW, appearance, is_facing, sharpness
from facevote.media.pictures import Array
from facevote_models.schema import Alignment

LOST_AFTER = 1.0  # seconds
SCAN_EVERY = 0.5  # seconds between searches of the whole frame, while faces are followed
FOLLOW_EVERY = 0.15  # seconds, for faces that need no look just now
HEARTBEAT = 2.0  # and in a still scene
MOVED_LEVELS, MOVED_SHARE = 18, 0.004  # motion: this share of the thumbnail changed by this much
STILL_NEAR = 0.8  # of the size at which a face became near
# A face's change between frames is 1 - correlation. This much more than usual may be another face.
SUDDEN, LEAST_CHANGE, MOST_CHANGE = 5, 0.12, 0.3
FRESH_ABOVE = 0.3  # mean change in grey levels; less is one picture, encoded twice
MAX_TRACKS = 6


@dataclass(eq=False)
class Track:
    id: int
    face: Detection
    seen: float
    appearance: Array | None = None
    usual_change: float = MOST_CHANGE / SUDDEN
    is_usable: bool = False  # near, sharp, facing the camera, and a new picture
    has_changed: bool = False  # it may be on another face than before


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.faces: list[Detection] = []  # all that are known in this frame, near or not
        self._ids = count(1)
        self.scanned_at = float("-inf")
        self._scanned: Array | None = None
        self._previous: Array | None = None

    def expire(self, now: float) -> None:
        self.tracks = [track for track in self.tracks if now - track.seen <= LOST_AFTER]

    def update(
        self,
        pixels: Array,
        small: Array,
        now: float,
        finder: Finder,
        alignment: Alignment,
        near: float,
        must_scan: bool,
    ) -> list[Track]:
        """The tracks that this frame shows, largest first."""
        scanning = must_scan or self._scan_is_due(small, now)
        if not scanning and all(now - track.seen < FOLLOW_EVERY for track in self.tracks):
            self._previous = pixels
            return []
        unclaimed = finder.find(pixels, near) if scanning else []
        if scanning:
            self.scanned_at, self._scanned = now, small
        self.faces, seen = list(unclaimed), []
        for track in sorted(self.tracks, key=lambda track: -track.seen):
            face = max(unclaimed, key=track.face.overlap, default=None)
            if face and track.face.overlap(face) > 0.4:
                unclaimed.remove(face)
            elif (face := finder.follow(pixels, track.face)) and all(
                face.overlap(other) < 0.6 for other in self.faces
            ):
                self.faces.append(face)
            else:
                continue
            if face.size >= STILL_NEAR * near:
                track.face, track.seen = face, now
                seen.append(track)
        for face in unclaimed:
            if face.size >= near and len(self.tracks) < MAX_TRACKS:
                self.tracks.append(Track(next(self._ids), face, now))
                seen.append(self.tracks[-1])
        for track in seen:
            self._assess(track, pixels, alignment, near)
        self._previous = pixels
        return sorted(seen, key=lambda track: -track.face.size)

    def _scan_is_due(self, small: Array, now: float) -> bool:
        waited = now - self.scanned_at
        if self._scanned is None or waited >= HEARTBEAT:
            return True
        if self.tracks and waited < SCAN_EVERY:
            return False
        return bool((abs(small - self._scanned) > MOVED_LEVELS).mean() > MOVED_SHARE)

    def _assess(self, track: Track, pixels: Array, alignment: Alignment, near: float) -> None:
        aligned, before = align(pixels, track.face, alignment), track.appearance
        track.appearance = appearance(aligned)
        if before is not None:
            change = 1 - float(before @ track.appearance)
            track.has_changed = change > np.clip(
                SUDDEN * track.usual_change, LEAST_CHANGE, MOST_CHANGE
            )
            track.usual_change += 0.4 * (change - track.usual_change)
        track.is_usable = (
            track.face.size >= near
            and is_facing(track.face, pixels)
            and sharpness(aligned) >= BLURRED_BELOW
            and self._is_fresh(track.face, pixels)
        )

    def _is_fresh(self, face: Detection, pixels: Array) -> bool:
        """A camera may freeze and still draw its clock, so the face itself must have changed."""
        if self._previous is None or self._previous.shape != pixels.shape:
            return True
        x, y, width, height = face.box.clip(0).astype(int)
        area = np.s_[y : y + height : 3, x : x + width : 3]
        return bool(abs(pixels[area].astype(np.int16) - self._previous[area]).mean() > FRESH_ABOVE)
