"""Counting the frames that the door gets to see, and those that the camera sends."""

SPAN = 3.0  # seconds in one count; a longer gap is an outage, and no rate


class FrameRate:
    def __init__(self) -> None:
        self.seen: float | None = None  # frames a second, once that is known
        self.sent: float | None = None
        self._began = self._last = float("-inf")
        self._seen_since = self._sent_before = 0

    def count(self, now: float, sent: int | None) -> None:
        """Count a frame. `sent` is the source's own count, if the door may have missed some."""
        is_outage, self._last = now - self._last > SPAN, now
        self._seen_since += 1
        if not is_outage:
            if (seconds := now - self._began) < SPAN:
                return
            self.seen = self._seen_since / seconds
            self.sent = self.seen if sent is None else (sent - self._sent_before) / seconds
        self._began, self._seen_since, self._sent_before = now, 0, sent or 0

    def forget(self) -> None:
        self.seen = self.sent = None
