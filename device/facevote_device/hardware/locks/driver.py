"""Driving the lock's pins. It runs whether or not the camera, the recogniser and the disk do."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from facevote_access import signs
from facevote_access.events import Code, Event, Report
from facevote_device.hardware.pins import Input, Output, Pins, Relay
from facevote_device.hardware.locks.state import NO_LOCK, LockState
from facevote_device.settings.schema import Settings
from facevote_device.system.clock import Clock

POLL = 0.025  # seconds between reads of the button and the contact
IDLE_POLL = 0.2  # with neither of them, nor an indicator
ALARM_FLASH = 0.25


class LockDriver:
    def __init__(
        self,
        settings: Settings,
        pins: Pins | None,
        clock: Clock,
        report: Report,
        sign: Callable[[], signs.Shown | None],
    ) -> None:
        """Without `pins`, it only reports what the lock would do. `sign` is for the indicator."""
        self.failure: Exception | None = None  # of a pin; the door stops for it
        self._settings, self._clock, self._report = settings, clock, report
        self.state = LockState(settings)
        lock, button, contact = settings.lock, settings.exit_button, settings.contact
        light = settings.indicator
        self._relay = Relay(pins, lock) if pins and lock else None
        self._button = Input(pins, button.pin, button.pressed) if pins and button else None
        self._contact = Input(pins, contact.pin, contact.closed) if pins and contact else None
        self._indicator = Output(pins, light.pin, light.on) if pins and light else None
        lamp = settings.lamp
        self._lamp = Output(pins, lamp.pin, lamp.on) if pins and lamp else None
        self._is_lamp_lit = False
        self._sign = sign
        self._guard = threading.RLock()  # never held while waiting for anything
        self._stopping = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, name="lock", daemon=True).start()

    def unlock(self, cause: Code, opened: Callable[[], None] = lambda: None) -> bool:
        """`opened` is called once the relay has moved, and before that is reported."""
        with self._driving():
            if not self._stopping.is_set():
                self.tick()
                if self._relay:
                    self._relay.open_for((self._settings.lock or NO_LOCK).seconds)
                opened()
                for event in self.state.unlock(cause, self._clock.seconds()):
                    self._report(event)
                return True
        return False

    def lock(self, cause: Code) -> None:
        with self._driving():
            self._apply(self.state.lock(cause, self._clock.seconds()))

    def switch_lamp(self, is_lit: bool) -> None:
        if self._lamp and is_lit != self._is_lamp_lit:
            with self._driving():
                self._is_lamp_lit = is_lit
                self._lamp.set(is_lit and not self._stopping.is_set())

    def tick(self) -> None:
        with self._driving():
            self._apply(self.state.tick(self._clock.seconds()))

    def poll(self) -> None:
        with self._driving():
            if not self._stopping.is_set():
                self.tick()
                now = self._clock.seconds()
                self._poll_button(now)
                if self._contact:
                    self._contact.poll()
                    self._apply(self.state.contact(not self._contact.is_active, now))
                self._light()

    def close(self) -> bool:
        """Whether the lock is shut."""
        self._stopping.set()
        with self._driving():
            if self._relay:
                self._relay.shut()
            self.lock("stopping")
            with self._driving():
                for light in filter(None, (self._indicator, self._lamp)):
                    light.set(False)
            return True
        return False

    def _run(self) -> None:
        interval = POLL if self._button or self._contact or self._indicator else IDLE_POLL
        while not self._stopping.wait(interval):
            self.poll()

    def _poll_button(self, now: float) -> None:
        """Only a press counts, so a stuck button cannot hold the door open."""
        button = self._settings.exit_button
        if button and self._button and self._button.poll() and self._button.is_active:
            self._report(Event("exit", "exit-button", "exit button"))
            self.state.expect_opening(now)
            if button.unlocks:
                self.unlock("exit-button")

    def _light(self) -> None:
        if self._indicator:
            is_lit = signs.is_lit(self._sign(), is_unlocked=self.state.unlocked_until is not None)
            flash = int(time.monotonic() / ALARM_FLASH) % 2 == 0
            self._indicator.set(flash if self.state.alarms else is_lit)

    def _apply(self, events: list[Event]) -> None:
        if self._relay and any(event.kind == "locked" for event in events):
            self._relay.shut()
        for event in events:
            self._report(event)

    @contextmanager
    def _driving(self) -> Iterator[None]:
        """After any failure of a pin, the lock is shut and never opens again."""
        with self._guard:
            try:
                yield
            except Exception as error:  # lgpio's errors have no narrower common class
                if self.failure is None:
                    self.failure = error
                    self.close()
