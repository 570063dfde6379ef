"""The door's loop: frames in, the lock and events out, for months."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from facevote_device.camera.captures import is_live, public_name
from facevote_device.camera.sources import Source, open_source
from facevote_device.config.reloading import Reloader
from facevote_device.config.settings import Camera, Settings
from facevote_device.config.settings_file import log_path
from facevote_device.controller import Controller
from facevote_device.events import Event
from facevote_device.log.audit import AuditLog
from facevote_device.log.journal import Journal, Listener
from facevote_device.system import systemd
from facevote_device.system.clock import Clock, ReplayClock
from facevote_device.vision.health import FROZEN
from facevote_device.vision.watch import NO_SPOOF_CHECK, Setup, Watch
from facevote_models.errors import FacevoteError

WIRED = ("lock", "exit_button", "contact", "indicator", "log", "mqtt")
UNFREEZE_EVERY = 30.0  # seconds between reconnections to a frozen camera


def run_door(
    model: Path,
    config: Path | None = None,
    source: str | Source | None = None,
    listener: Listener | None = None,
    start: datetime | None = None,
    should_stop: Callable[[], bool] = lambda: False,
) -> None:
    """Run until a replay ends or `should_stop` says so. The lock is shut on every way out.

    `source` takes the place of the settings' camera. `start` is a replay's calendar time.
    """
    with (
        closing(Reloader(model, config)) as reloader,
        closing(Door(source, listener, start)) as door,
    ):
        door.open(reloader.setup)
        systemd.notify("READY=1")
        watchdog = systemd.Watchdog()
        while not should_stop() and door.step():
            watchdog.feed()
            while not reloader.updates.empty():
                door.update(reloader.updates.get())


class Door:
    def __init__(
        self, source: str | Source | None, listener: Listener | None, start: datetime | None
    ) -> None:
        self._override, self._start = source, start
        self._listeners = [listener] if listener else []
        self._wiring, self._camera = ExitStack(), ExitStack()
        self._is_wired, self._unfrozen_at = False, float("-inf")

    def open(self, setup: Setup) -> None:
        self._setup = setup
        self._open_camera(setup.settings.camera)
        if self._start and not self._start.tzinfo and (zone := setup.settings.access.timezone):
            self._start = self._start.replace(tzinfo=ZoneInfo(zone))
        self._clock = ReplayClock(self._start) if self._source.is_replay else Clock()
        if self._start and not self._source.is_replay:
            raise FacevoteError("--at is for replaying a file, not for a live camera")
        self._watch = Watch(setup, self._clock)
        self._wire(setup)
        what = "replay of" if self._source.is_replay else "watching"
        name = public_name(str(self._camera_settings.source))
        self._announce(
            Event("started", f"{what} {name}" + ("" if setup.settings.lock else ", no lock set up"))
        )

    def step(self) -> bool:
        """One frame, or one wait for it. False once the source has ended."""
        try:
            frame = next(self._frames)
        except StopIteration:
            self._controller.handle(self._watch.finish())
            return False
        if self._controller.failure:
            raise FacevoteError(f"GPIO failed: {self._controller.failure}")
        if frame:
            self._clock.show(frame.time)
        self._controller.tick()
        self._controller.handle(self._watch.step(frame))
        self._journal.tidy()
        now = self._clock.seconds()
        if self._watch.health.fault == FROZEN and now - self._unfrozen_at > UNFREEZE_EVERY:
            self._unfrozen_at = now
            self._source.reconnect()
        return True

    def update(self, outcome: Setup | FacevoteError) -> None:
        if isinstance(outcome, FacevoteError):
            self._controller.handle([Event("fault", f"not reloaded: {outcome}")])
            return
        old, new = self._setup.settings, outcome.settings
        problems = []
        try:
            self._rebuild(old, outcome)
        except FacevoteError as error:
            # The rules of access still change: a revocation must not wait for a wrong pin.
            kept = {name: getattr(old, name) for name in (*WIRED, "camera")}
            outcome = Setup(outcome.recognizer, replace(new, **kept))
            self._rebuild(new, outcome)
            problems = [Event("fault", f"kept the old camera, pins, log and MQTT: {error}")]
        self._setup = outcome
        self._watch.use(outcome)
        self._controller.model, self._controller.doorway.settings = (
            outcome.recognizer.id,
            outcome.settings,
        )
        what = "only the refusals in the settings" if outcome.is_partial else "settings"
        self._announce(*problems, Event("reloaded", f"model {outcome.recognizer.id} and {what}"))

    def close(self) -> None:
        with self._camera, self._wiring:
            if self._is_wired:
                self._controller.close()
                error = sys.exception()
                if isinstance(error, Exception):
                    self._controller.handle([Event("fault", f"{type(error).__name__}: {error}")])
                self._controller.handle([Event("stopped", "the lock is shut")])

    def _announce(self, *events: Event) -> None:
        warnings = (
            []
            if self._setup.may_unlock
            else [Event("fault", f"faces unlock nothing: {NO_SPOOF_CHECK}")]
        )
        self._controller.handle([*events, *warnings])

    def _rebuild(self, old: Settings, setup: Setup) -> None:
        new = setup.settings
        if new.camera != old.camera and not self._source.is_replay:
            if self._override is None and not is_live(str(new.camera.source)):
                raise FacevoteError("a running door cannot switch to a replay")
            self._open_camera(new.camera)
        if not self._is_wired or any(getattr(old, name) != getattr(new, name) for name in WIRED):
            self._is_wired = False
            self._wiring.close()
            self._wire(setup)

    def _open_camera(self, camera: Camera) -> None:
        self._camera.close()
        override = self._override
        if override is None or isinstance(override, str):
            self._camera_settings = camera.with_source(override)
            source = open_source(self._camera_settings)
        else:
            self._camera_settings, source = camera, override
        self._source = self._camera.enter_context(closing(source))
        self._frames = iter(source)

    def _wire(self, setup: Setup) -> None:
        """The log, the pins and MQTT. They close in reverse order, but the lock shuts first."""
        settings = setup.settings
        with ExitStack() as parts:
            bridge = None
            # A replay is not news: it must not set off anything in the house.
            if settings.mqtt and not self._source.is_replay:
                from facevote_device.integrations.mqtt import Bridge

                bridge = parts.enter_context(
                    closing(Bridge(settings.mqtt, settings.contact is not None))
                )
            listeners = [*self._listeners, *([bridge.publish] if bridge else [])]
            self._journal = Journal(AuditLog(log_path(settings), settings.log), listeners)
            parts.callback(self._journal.close)
            systemd.remember_lock(settings.lock)
            controller = Controller(settings, setup.recognizer.id, self._clock, self._journal)
            self._controller = parts.enter_context(closing(controller))
            controller.start()
            if bridge:
                bridge.start(controller, setup.recognizer.metadata.created)
            self._wiring, self._is_wired = parts.pop_all(), True
