"""The console's two times: the calendar for rules and records, and steady seconds for waits."""

import time
from datetime import UTC, datetime


class Clock:
    def stamp(self) -> float:
        """Return the calendar's time, in Unix seconds."""
        return time.time()

    def seconds(self) -> float:
        return time.monotonic()

    def is_known(self) -> bool:
        """Say whether the calendar's time can be trusted."""
        return True

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.stamp(), UTC)
