"""When a door's log is pruned by its console's retention, and what the console is told of that."""

from pathlib import Path

from msgspec.structs import replace

from facevote_access.protocol import LogState, Retention
from facevote_device.audit import overdue
from facevote_device.system.clock import Clock

# In seconds. It looks again soon after a change, for an event that was on its way to the log.
EVERY, SOON, WHEN_BUSY = 3600.0, 60.0, 2.0


class Pruner:
    """If a door `was_alone` earlier in this run, it spares its own older log for a day.

    `facevote pair` says what will go, and its user needs time to copy that.
    """

    def __init__(self, clock: Clock, was_alone: bool = False) -> None:
        self._clock, self._may_spare = clock, was_alone
        self._spared_until = float("-inf")
        self._pruned_for: tuple[Path, Retention, bool] | None = None
        self._due = float("-inf")
        self._found: tuple[Retention, overdue.Overdue] | None = None

    def prune(self, log: Path, retention: Retention | None) -> bool:
        """Do a small part of what is due. Say whether nothing is left to do for now."""
        if retention is None:
            self._pruned_for = self._found = None
            return True
        now = self._clock.known_time()
        circumstances = log, retention, now is not None
        has_changed = circumstances != self._pruned_for
        if not has_changed and self._clock.seconds() < self._due:
            return True
        if self._may_spare and any(overdue.count(log, retention, now)):
            self._spared_until = self._clock.seconds() + overdue.DAY
        self._may_spare = False
        is_spared = self._clock.seconds() < self._spared_until
        if not (is_spared or overdue.delete_some(log, retention, now)):
            return False
        if not overdue.take_off_the_disk(log):
            self._pruned_for, self._due = circumstances, self._clock.seconds() + WHEN_BUSY
            return True
        left = overdue.count(log, retention, now)
        is_behind = retention.is_agreed and any(left)
        self._pruned_for, self._found = circumstances, (retention, left)
        self._due = self._clock.seconds() + (SOON if has_changed or is_behind else EVERY)
        return True

    def added_to(self, state: LogState | None) -> LogState | None:
        """Return the log's state with what the last pruning left, and the retention it went by."""
        found = self._found
        if state is None or found is None:
            return state
        retention, left = found
        return replace(state, retention=retention, events=left.events, snapshots=left.snapshots)
