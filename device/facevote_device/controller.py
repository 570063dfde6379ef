"""The one place that opens the lock. It runs whether or not the camera and recogniser do."""

import threading
import time
from collections.abc import Iterable

from facevote_device.access.rules import local_time
from facevote_device.config.settings import Settings
from facevote_device.events import Event, Record
from facevote_device.lock.doorway import NO_LOCK, Doorway
from facevote_device.lock.pins import Input, Output, Relay, are_mock
from facevote_device.log.journal import Journal
from facevote_device.system.clock import Clock

POLL = 0.025  # seconds between reads of the button and the contact
IDLE_POLL = 0.2  # with neither of them, nor an indicator
REFUSAL_PULSE, ALARM_FLASH = 0.3, 0.25


class Controller:
    def __init__(self, settings: Settings, model: str, clock: Clock, journal: Journal) -> None:
        self.model = model
        self.doorway = Doorway(settings)
        self.failure: BaseException | None = None
        self._clock, self._journal = clock, journal
        if clock.is_replay and not are_mock():  # a recording must never open a real door
            settings = Settings()
        lock, button, contact = settings.lock, settings.exit_button, settings.contact
        self._relay = Relay(lock) if lock else None
        self._button = Input(button.pin, button.pressed) if button else None
        self._contact = Input(contact.pin, contact.closed) if contact else None
        light = settings.indicator
        self._indicator = Output(light.pin, light.on) if light else None
        self._refused_at = float("-inf")
        self._guard = threading.RLock()  # never held while waiting for anything
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="doorway", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def handle(self, events: Iterable[Event]) -> None:
        """Log events. A grant or a remote request opens the lock, once it is on disk."""
        for event in events:
            if event.kind not in ("granted", "remote"):
                self._note([event])
            elif self._journal.commit(self._record(event)):
                self._unlock(event.kind)

    def lock(self, cause: str) -> None:
        with self._guard:
            self._apply(self.doorway.lock(cause, self._clock.seconds()))

    def tick(self) -> None:
        with self._guard:
            self._apply(self.doorway.tick(self._clock.seconds()))

    def poll(self) -> None:
        with self._guard:
            self.tick()
            now, button = self._clock.seconds(), self.doorway.settings.exit_button
            # Only a press counts, so a stuck button cannot hold the door open.
            if button and self._button and self._button.poll() and self._button.is_active:
                self._note([Event("exit", "exit button")])
                self.doorway.expect_opening(now)
                if button.unlocks:
                    self._unlock("exit")
            if self._contact:
                self._contact.poll()
                self._apply(self.doorway.contact(not self._contact.is_active, now))
            if self._indicator:
                is_lit = (
                    self.doorway.unlocked_until is not None
                    or now - self._refused_at < REFUSAL_PULSE
                )
                flash = int(time.monotonic() / ALARM_FLASH) % 2 == 0
                self._indicator.set(flash if self.doorway.alarms else is_lit)

    def close(self) -> None:
        self._stopping.set()
        with self._guard:
            if self._relay:
                self._relay.shut()
            self.lock("stopping or reloading")
            if self._indicator:
                self._indicator.set(False)

    def _run(self) -> None:
        interval = POLL if self._button or self._contact or self._indicator else IDLE_POLL
        try:
            while not self._stopping.wait(interval):
                with self._guard:
                    if not self._stopping.is_set():
                        self.poll()
        except Exception as error:
            self.failure = error  # the loop stops for it, and the service restarts
            self.close()

    def _unlock(self, cause: str) -> None:
        with self._guard:
            if not self._stopping.is_set():
                self._apply(self.doorway.unlock(cause, self._clock.seconds()))
                if self._relay:
                    self._relay.open_for((self.doorway.settings.lock or NO_LOCK).seconds)

    def _apply(self, events: list[Event]) -> None:
        if self._relay and any(event.kind == "locked" for event in events):
            self._relay.shut()
        self._note(events)

    def _note(self, events: list[Event]) -> None:
        for event in events:
            if event.kind == "denied":
                self._refused_at = self._clock.seconds()
            self._journal.note(self._record(event))

    def _record(self, event: Event) -> Record:
        when = local_time(self.doorway.settings, self._clock.calendar())
        return Record(event, when, self.model, self._clock.is_replay, self._clock.frame)
