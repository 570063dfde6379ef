"""When a search of the whole frame is worth its cost."""

from facevote.media.pictures import Array
from facevote_device.vision.sight import Sight

SCAN_EVERY = 0.5  # seconds between searches, while faces are followed
HEARTBEAT = 2.0  # and in a still scene
MOVED_LEVELS, MOVED_SHARE = 18, 0.004  # motion: this share of the thumbnail changed by this much


class Pace:
    def __init__(self) -> None:
        self.scanned_at = float("-inf")
        self._scanned: Array | None = None

    def is_due(self, sight: Sight, is_following: bool) -> bool:
        waited = sight.time - self.scanned_at
        if self._scanned is None or waited >= HEARTBEAT:
            return True
        if is_following and waited < SCAN_EVERY:
            return False
        return bool((abs(sight.small - self._scanned) > MOVED_LEVELS).mean() > MOVED_SHARE)

    def scanned(self, sight: Sight) -> None:
        self.scanned_at, self._scanned = sight.time, sight.small
