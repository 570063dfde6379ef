"""When a job is next due."""

from facevote_console.site.clock import Clock

TICK = 0.2  # seconds between two looks for work


class Timer:
    """It is due at first, and then `seconds` after each restart, whatever the calendar does."""

    def __init__(self, clock: Clock, seconds: float) -> None:
        self._clock, self._seconds = clock, seconds
        self._due = float("-inf")

    @property
    def is_due(self) -> bool:
        return self._clock.seconds() >= self._due

    def restart(self) -> None:
        self._due = self._clock.seconds() + self._seconds
