"""Going by a clock that may be wrong."""

from datetime import UTC, datetime

# Events from an unset clock look decades old. They leave by count, and not by age.
EARLIEST_TRUE_TIME = datetime(2025, 1, 1, tzinfo=UTC).timestamp()
LATEST_TRUE_TIME = datetime(3000, 1, 1, tzinfo=UTC).timestamp()
LONGEST_STEP = 1 / 20  # of the retention: the most that one jump of the clock can cost


def believe(believed: float, read: float, now: float, kept_for: float) -> float:
    """Return the time to prune by, from its last value and the clock's last reading.

    A jump ahead looks the same as months without power. After either, this follows at twice the
    clock's speed, so a true time is reached and a false one does little harm.
    """
    return min(now, believed + min(2 * max(0.0, now - read), LONGEST_STEP * kept_for))
