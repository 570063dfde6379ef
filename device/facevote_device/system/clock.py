"""The door's two times: steady seconds for durations, and the calendar for rules and the log."""

import time
from datetime import UTC, datetime, timedelta, tzinfo

from facevote_access.clocks import EARLIEST_TRUE_TIME


class Clock:
    is_replay = False
    frame: int | None = None
    fps: float | None = None  # a replay's mean rate so far, from its second frame on

    def seconds(self) -> float:
        return time.monotonic()

    def calendar(self) -> datetime:
        return datetime.now(UTC)

    def known_time(self) -> datetime | None:
        """Return the calendar's time, or None while it cannot be trusted."""
        now = self.calendar()
        return now if now.timestamp() >= EARLIEST_TRUE_TIME else None

    def show(self, frame_time: float) -> None:
        """A new frame has come."""


class ReplayClock(Clock):
    """Stands at the time of the latest frame, so a replay's results do not depend on its speed."""

    is_replay = True

    def __init__(self, start: datetime | None = None, zone: tzinfo | None = None) -> None:
        """A `start` with no time zone of its own is in `zone`, or else in the system's."""
        start = start and start.replace(tzinfo=start.tzinfo or zone)
        self._start, self._seconds = (start or datetime.now(UTC)).astimezone(UTC), 0.0
        self._first_frame_time = 0.0

    def seconds(self) -> float:
        return self._seconds

    def calendar(self) -> datetime:
        return self._start + timedelta(seconds=self._seconds)

    def show(self, frame_time: float) -> None:
        self._seconds = frame_time
        self.frame = 0 if self.frame is None else self.frame + 1
        if self.frame == 0:
            self._first_frame_time = frame_time
        elif frame_time > self._first_frame_time:
            self.fps = self.frame / (frame_time - self._first_frame_time)
