"""Ringing for a visitor who stands at the door and is not let in, if the console asks for that."""

from facevote_device.app.core import Core
from facevote_device.state.revision import ConsoleRules
from facevote_device.vision.face_pipeline import STALE_AFTER

WAITS = 10.0  # seconds at a locked door before it rings
GONE_AFTER = 5.0  # seconds with no face; a shorter gap is someone who looked away


class WaitingVisitor:
    """It rings once for each stay, however long that lasts. The main thread calls it."""

    def __init__(self, core: Core, console: ConsoleRules) -> None:
        self._core, self._console = core, console
        self._came_at = self._seen_at = self._shut_out_at = float("-inf")

    def watch(self) -> None:
        if not self._is_wanted() or not self._is_someone_there():
            return
        gate, now = self._core.gate, self._core.clock.seconds()
        if now - self._seen_at > GONE_AFTER:
            self._came_at = self._shut_out_at = now
        self._seen_at = now
        if gate.is_unlocked() or gate.is_open():  # it may be for someone else, so the wait goes on
            self._shut_out_at = now
        has_rung = self._core.reporter.doorbell.rang_at >= self._came_at - GONE_AFTER
        is_busy = gate.sign() is not None  # they may be turning their head, or typing a PIN
        if now - self._shut_out_at >= WAITS and not (has_rung or is_busy):
            gate.ring("visitor-waiting")

    def _is_wanted(self) -> bool:
        received = self._console.received
        return received is not None and received.revision.rings_for_waiting

    def _is_someone_there(self) -> bool:
        """A member who was let in, and stays to talk, does not count."""
        core = self._core
        tracker, frame = core.monitor.tracker, core.monitor.prepared
        if frame is None or core.clock.seconds() - frame.time > STALE_AFTER:
            return False
        there = (x for x in tracker.tracks if not x.is_missing and tracker.is_at_door(x, frame))
        return any(not core.pipeline.was_admitted(track) for track in there)
