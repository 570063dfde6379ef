"""The door's loop: frames in, the lock and events out, for months."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from facevote_access.events import Code, Event
from facevote_device.app.camera import CameraSlot, OpenCamera, feed_of
from facevote_device.app.core import Core
from facevote_device.app.updates import Updater
from facevote_device.gate.factors import Waiting
from facevote_device.hardware.doorway import GpioError
from facevote_device.rules.reloading import Reloader, describe
from facevote_device.system import systemd
from facevote_device.vision.health import FROZEN

UNFREEZE_EVERY = 30.0  # seconds between reconnections to a frozen camera


class DoorLoop:
    """A door that has started. `live.py` and `replay.py` each build one.

    Each of `chores` is called at every step. When the door stops, `parts` are closed before that
    is reported, and `outputs`, such as the log, after it.
    """

    def __init__(
        self,
        core: Core,
        reloader: Reloader,
        updater: Updater,
        camera: CameraSlot,
        *,
        chores: Sequence[Callable[[], None]] = (),
        parts: ExitStack,
        outputs: ExitStack,
    ) -> None:
        self.core, self.reloader, self._gate = core, reloader, core.gate
        self._updater, self._camera_slot, self._chores = updater, camera, chores
        self._parts, self._outputs = parts, outputs
        self._awaited: Waiting | None = None
        self._unfrozen_at = float("-inf")
        self._is_closed = False

    def run(self, should_stop: Callable[[], bool] = lambda: False) -> None:
        """Run until a replay ends or `should_stop` says so. The lock is shut on every way out."""
        with closing(self):
            self.reloader.start()
            systemd.notify("READY=1")
            watchdog = systemd.Watchdog()
            while not should_stop() and self.step():
                watchdog.feed()

    def step(self) -> bool:
        """Handle one frame, or one wait for it. Return False once the source has ended."""
        core = self.core
        try:
            frame = self._camera.read()
        except StopIteration:
            core.pipeline.finish()
            return False
        if frame:
            core.clock.show(frame.time)
        self._updater.apply_waiting()
        core.doorway.tick()
        self._follow_second_factor()
        core.pipeline.step(frame, feed_of(self._camera.source))
        core.doorway.check()
        core.reporter.listeners.check()
        for chore in self._chores:
            chore()
        self._reconnect_if_frozen()
        return True

    def close(self) -> None:
        """Shut the lock, and then all else. An error that is being raised is logged as a fault."""
        if self._is_closed:
            return
        self._is_closed = True
        with self._outputs:
            with self._parts:
                is_shut = self.core.doorway.close()
                error = sys.exception()
                if isinstance(error, Exception):
                    code: Code = "gpio" if isinstance(error, GpioError) else "crash"
                    self._gate.report(Event("fault", code, describe(error)))
            reason = "the lock is shut" if is_shut else "the lock could not be driven shut"
            self._gate.report(Event("stopped", "stopping", reason))

    @property
    def _camera(self) -> OpenCamera:
        camera = self._camera_slot.held
        assert camera  # a door that cannot keep one open has stopped
        return camera

    def _follow_second_factor(self) -> None:
        """Look at the faces in view again when a key begins to wait for its holder's face."""
        self._gate.factors.tick()
        awaited = self._gate.factors.awaited
        if awaited is not self._awaited:
            self._awaited = awaited
            if awaited and awaited.decision.wants == "face":
                self.core.pipeline.look_again()

    def _reconnect_if_frozen(self) -> None:
        health, now = self.core.monitor.health, self.core.clock.seconds()
        if health.fault == FROZEN and now - self._unfrozen_at > UNFREEZE_EVERY:
            self._unfrozen_at = now
            health.expect_reconnection(now)
            self._camera.source.reconnect()
