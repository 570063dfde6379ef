"""Working the lock, the button, the contact and the lights together.

They work on a thread of their own, whether or not the camera, the recogniser and the disk do.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from facevote_access.events import Code, Event, Report
from facevote_access.signs import Shown
from facevote_device.hardware.alarms import DoorAlarms
from facevote_device.hardware.fire import FireAlarm
from facevote_device.hardware.fittings import Fittings
from facevote_device.hardware.lease import Lease
from facevote_device.hardware.locks.watchdog import LockWatchdog
from facevote_device.hardware.pins import Pins
from facevote_device.settings.schema import Settings
from facevote_device.system.clock import Clock
from facevote_models.errors import FacevoteError

POLL = 0.025  # seconds between reads of the button and the contact
IDLE_POLL = 0.2  # with neither of them, nor an indicator


class GpioError(FacevoteError):
    """A pin has failed, so the door must stop."""


class Doorway:
    """Any thread may call it. Without `pins`, it only reports what the lock would do."""

    def __init__(
        self,
        pins: Pins | None,
        clock: Clock,
        report: Report,
        sign: Callable[[], Shown | None],
        is_locked_down: Callable[[], bool],
        ring: Callable[[], None] = lambda: None,
        watchdog: LockWatchdog | None = None,
    ) -> None:
        self._clock, self._report, self._ring = clock, report, ring
        self._sign, self._is_locked_down = sign, is_locked_down
        self._parts, self._alarms = Fittings(pins, report), DoorAlarms()
        self._was_locked_down = False
        self._failure: Exception | None = None
        self._guard = threading.RLock()  # never held while waiting for anything
        self._stopping = threading.Event()
        self.lease = Lease(
            self._parts, self._alarms, clock, self._driving, self._stopping, watchdog
        )
        self.fire = FireAlarm(self._parts, clock, report)

    @property
    def is_unlocked(self) -> bool:
        return self._parts.timed_lock.is_unlocked

    @property
    def is_open(self) -> bool | None:
        """None if there is no contact, or it has not been read yet."""
        return self._alarms.is_open

    @property
    def alarms(self) -> frozenset[Code]:
        return self._alarms.standing | self.fire.standing

    def start(self) -> None:
        threading.Thread(target=self._run, name="doorway", daemon=True).start()

    def change(self, settings: Settings) -> None:
        """Replace the parts whose settings differ. Raises FacevoteError if that cannot be done."""
        with self._guard:
            was_timing = self._parts.timed_lock.is_timing
            try:
                self._parts.change(settings)
                self.fire.read()
            except FacevoteError:
                raise  # the old parts are back in place
            except Exception as error:
                self._fail(error)
            if was_timing and not self._parts.timed_lock.is_timing:
                self._alarms.stop_expecting(self._clock.seconds())
            self._alarms.use(settings.contact)

    def check(self) -> None:
        if self._failure:
            raise GpioError(f"GPIO failed: {self._failure}")

    def unlock(
        self,
        cause: Code,
        may_open: Callable[[], bool] = lambda: True,
        opened: Callable[[], None] = lambda: None,
    ) -> bool:
        """Unlock for the set time, and say whether the lock confirmed it.

        `may_open` is asked at the last moment, and `opened` is called before the unlock is
        reported. Neither may wait.
        """
        self.follow_lock_down()
        self.tick()
        with self._driving():
            if self._stopping.is_set() or not may_open():
                return False
            timed = self._parts.timed_lock
            if (state := timed.unlock(self._clock.seconds())) != "moving":
                return self._finish_unlock(state == "unlocked", cause, opened)
        if self._stopping.is_set():
            return False
        timed.lock.wait()
        with self._driving():
            is_confirmed = timed is self._parts.timed_lock and timed.lock.state == "unlocked"
            return self._finish_unlock(is_confirmed, cause, opened)
        return False

    def lock(self, cause: Code) -> None:
        with self._driving():
            self._end_unlock(cause)

    def switch_lamp(self, is_lit: bool) -> None:
        """Only the thread that calls `change` may call this."""
        lamp = self._parts.lamp
        if lamp and lamp.is_lit != is_lit:
            with self._driving():
                lamp.switch(is_lit and not self._stopping.is_set())

    def tick(self) -> None:
        """End an unlock whose time is up, and raise the alarm of a door that is held open."""
        with self._driving():
            now = self._clock.seconds()
            self._parts.timed_lock.tick(now)
            self.lease.tick(now)
            for event in self._alarms.tick(now):
                self._report(event)

    def follow_lock_down(self) -> None:
        """End an unlock if a lock-down has just begun. The exit button still works during one."""
        with self._driving():
            is_locked_down = self._is_locked_down()
            if is_locked_down and not self._was_locked_down:
                self._end_unlock("locked-down" if self.lease.is_held else "remote")
            self._was_locked_down = is_locked_down

    def poll(self) -> None:
        """Read the inputs, act on them, and set the indicator."""
        is_exit_wanted = False
        self.follow_lock_down()
        self.tick()
        with self._driving():
            is_exit_wanted = not self._stopping.is_set() and self._read_button()
        if is_exit_wanted:
            self.unlock("exit-button")
        with self._driving():
            if self._stopping.is_set():
                return
            self._read_contact()
            self.fire.read()
            if (bell := self._parts.bell) and bell.was_pressed():
                self._ring()
            if indicator := self._parts.indicator:
                is_on = self.is_unlocked and not self.lease.is_held  # it may be a buzzer
                indicator.show(self._sign(), is_on, bool(self.alarms))

    def close(self) -> bool:
        """Lock for good, and say whether the lock confirmed it."""
        self._stop()
        is_shut = self._parts.timed_lock.lock.wait() == "locked"
        self.tick()  # a lock that answered late is reported as locked only now
        return is_shut

    def _stop(self) -> None:
        self._stopping.set()
        with self._driving():
            self._end_unlock("stopping")
        with self._driving():
            self._parts.switch_lights_off()

    def _run(self) -> None:
        parts = self._parts
        while True:
            inputs = parts.button, parts.bell, parts.contact, parts.fire
            is_busy = any(inputs) or parts.indicator
            if self._stopping.wait(POLL if is_busy else IDLE_POLL):
                return
            self.poll()

    def _finish_unlock(self, is_confirmed: bool, cause: Code, opened: Callable[[], None]) -> bool:
        if not is_confirmed:
            self._end_unlock("time-up")  # so that it cannot open later, with nobody there
            return False
        opened()
        now, timed = self._clock.seconds(), self._parts.timed_lock
        timed.begin(cause, now)
        self._alarms.expect_opening(now + timed.seconds)
        return True

    def _end_unlock(self, cause: Code) -> None:
        timed = self._parts.timed_lock
        if timed.is_timing:
            self._alarms.stop_expecting(self._clock.seconds())
        timed.end(cause)

    def _read_button(self) -> bool:
        """Report a press of the exit button, and say whether it should unlock the door."""
        button = self._parts.button
        if not (button and button.was_pressed()):
            return False
        self._report(Event("exit", "exit-button", "exit button"))
        self._alarms.expect_opening(self._clock.seconds() + self._parts.timed_lock.seconds)
        return button.unlocks

    def _read_contact(self) -> None:
        if not (contact := self._parts.contact):
            return
        events = self._alarms.see(contact.is_open(), self._clock.seconds())
        has_opened = bool(events) and self._alarms.is_open
        for event in events:
            self._report(event)
        if has_opened and self._parts.timed_lock.relocks_on_open:
            self._parts.timed_lock.end_unlock("door-opened", self._clock.seconds())
            self._alarms.stop_expecting(self._clock.seconds())

    @contextmanager
    def _driving(self) -> Iterator[None]:
        with self._guard:
            try:
                yield
            except Exception as error:  # lgpio's errors have no narrower common class
                self._fail(error)

    def _fail(self, error: Exception) -> None:
        """After any failure of a pin, the lock is shut and never opens again."""
        if self._failure is None:
            self._failure = error
            self._stop()
