"""The wait after a start, in which the console may say that the stored rules are out of date."""

from facevote_device.system.clock import Clock

WAIT = 20.0  # seconds; a console on the same power may still be starting


class ConsoleWait:
    """Any thread may call it. The time counts from `begin`, so a slow start does not use it up."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._ends_at = clock, float("inf")

    @property
    def is_over(self) -> bool:
        return self._clock.seconds() >= self._ends_at

    def begin(self) -> None:
        self._ends_at = self._clock.seconds() + WAIT

    def end(self) -> None:
        """Call this once the door has read the console's answer into its rules."""
        self._ends_at = float("-inf")
