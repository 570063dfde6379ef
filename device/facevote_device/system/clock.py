"""The door's two times: steady seconds for durations, and the calendar for rules and the log."""

import time
from datetime import UTC, datetime, timedelta, tzinfo

from facevote_access.clocks import EARLIEST_TRUE_TIME


class Clock:
    """The system's clock, taken at its word. A live door has a `state.clock.DoorClock`."""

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
        """Take note that a new frame has come."""

    def hear(self, consoles: float, is_known: bool | None) -> None:
        """Take note of the console's time, and of what the console says that it is worth."""

    def tick(self) -> None:
        """Store what has been learnt of the time. A live door calls this at every step."""


class ReplayClock(Clock):
    """Stands at the time of the latest frame, so a replay's results do not depend on its speed."""

    is_replay = True

    def __init__(
        self, start: datetime | None = None, zone: tzinfo | None = None, live: Clock | None = None
    ) -> None:
        """A `start` with no time zone of its own is in `zone`, or else in the system's.

        With no `start`, it begins at the time of the door's `live` clock, and is worth as much.
        """
        live = live or Clock()
        self._is_known = start is not None or live.known_time() is not None
        if start is None:
            start = live.calendar()
        self._start = start.replace(tzinfo=start.tzinfo or zone).astimezone(UTC)
        self._seconds = self._first_frame_time = 0.0

    def seconds(self) -> float:
        return self._seconds

    def calendar(self) -> datetime:
        return self._start + timedelta(seconds=self._seconds)

    def known_time(self) -> datetime | None:
        return super().known_time() if self._is_known else None

    def show(self, frame_time: float) -> None:
        self._seconds = frame_time
        self.frame = 0 if self.frame is None else self.frame + 1
        if self.frame == 0:
            self._first_frame_time = frame_time
        elif frame_time > self._first_frame_time:
            self.fps = self.frame / (frame_time - self._first_frame_time)
