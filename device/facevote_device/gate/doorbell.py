"""The doorbell. It can only report a ring, and has no way to the lock."""

import threading
from collections import deque

from facevote_access.events import Code, Event, Report
from facevote_device.system.clock import Clock

GAP = 10.0  # seconds between two rings
# After so many rings in so many seconds, the gap is longer. The bell never falls silent for more.
MANY, LATELY, LONG_GAP = 5, 600.0, 60.0
REASONS: dict[Code, str] = {
    "bell-button": "someone rang the bell",
    "bell-key": "someone rang the bell at the keypad",
    "bell-message": "the bell was rung over MQTT",
    "visitor-waiting": "someone is waiting at the door",
}


class Doorbell:
    """Any thread may call it, and it never waits."""

    def __init__(self, clock: Clock, report: Report) -> None:
        self._clock, self._report = clock, report
        self._rings = deque([float("-inf")] * MANY, MANY)  # their times, oldest first
        self._guard = threading.Lock()

    @property
    def rang_at(self) -> float:
        return self._rings[-1]

    def ring(self, code: Code) -> None:
        """Ring, unless the last ring was too short a time ago."""
        with self._guard:
            now = self._clock.seconds()
            gap = LONG_GAP if now - self._rings[0] < LATELY else GAP
            if now - self.rang_at < gap:
                return
            self._rings.append(now)
        self._report(Event("ring", code, REASONS[code]))
