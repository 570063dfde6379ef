"""The parts that the settings describe: the camera, the log, the pins and the integrations."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime

from facevote.media.videos import Frame
from facevote_access.events import Code, Report
from facevote_device.app.faults import public_faults
from facevote_device.audit.writer import LogWriter
from facevote_device.gate.gate import Gate
from facevote_device.hardware.cameras.sources import Source, open_source
from facevote_device.hardware.locks.driver import LockDriver
from facevote_device.hardware.locks.note import remember_lock
from facevote_device.hardware.pins import Pins
from facevote_device.hardware.readers.reader import RunningReader
from facevote_device.integrations.listeners import Delivery, Listener
from facevote_device.integrations.speaker import RunningSpeaker
from facevote_device.settings.address import is_live
from facevote_device.settings.reading import log_path
from facevote_device.settings.schema import Camera, Settings
from facevote_device.system.clock import Clock
from facevote_models.errors import FacevoteError

WIRED = ("lock", "exit_button", "contact", "indicator", "lamp", "speaker", "log", "mqtt", "readers")
LAST_WORDS = 2.0  # seconds for a listener to hear what is left for it


def log_writer(settings: Settings, clock: Clock, report: Report) -> LogWriter:
    calendar = (lambda: datetime.now(UTC)) if clock.is_replay else clock.calendar
    return LogWriter(log_path(settings), settings.log, calendar, report)


class Wiring:
    def __init__(
        self, gate: Gate, clock: Clock, source: str | Source | None, pins: Pins | None
    ) -> None:
        """`source` takes the place of the settings' camera."""
        self._gate, self._clock, self._override, self._pins = gate, clock, source, pins
        self._settings: Settings | None = None
        self._camera, self._parts = ExitStack(), ExitStack()
        self._camera_settings: Camera | None = None
        self.readers: list[RunningReader] = []
        self._wired: list[object] | None = None

    def change(self, settings: Settings) -> None:
        """Rebuild what differs. If any of it fails, all is as before, and the error is raised."""
        old = self._settings
        if old and log_path(settings) != log_path(old):
            with closing(log_writer(settings, self._clock, self._gate.report)) as trial:
                trial.last_live_event()
        try:
            self._build(settings)
        except FacevoteError:
            if old:
                self._restore(old)
            raise
        self._settings = settings
        if not old or settings.log != old.log:
            self._gate.journal.use(log_writer(settings, self._clock, self._gate.report))

    def listen(self, listener: Listener, parts: ExitStack, patience: float | None) -> None:
        """Until `parts` closes."""
        gate, delivery = self._gate, Delivery(listener, self._gate.report)

        def part() -> None:
            gate.deliveries = tuple(each for each in gate.deliveries if each is not delivery)
            delivery.close(patience)

        gate.deliveries += (delivery,)
        parts.callback(part)

    def close(self) -> None:
        with self._camera:
            self._parts.close()

    def _restore(self, old: Settings) -> None:
        try:
            self._build(old)
        except FacevoteError as error:  # the door cannot go on, and a restart may mend it
            raise OSError(f"cannot go back to the old wiring: {error}") from None

    def _build(self, settings: Settings) -> None:
        self._open_camera(settings.camera)
        if (wired := [getattr(settings, name) for name in WIRED]) != self._wired:
            self._wired = None
            self._parts.close()
            self._wire(settings)
            self._wired = wired

    def _open_camera(self, camera: Camera) -> None:
        override = self._override
        camera = camera.with_source(override if isinstance(override, str) else None)
        is_fixed = self._clock.is_replay or not isinstance(override, str | None)
        if camera == self._camera_settings or (self._camera_settings and is_fixed):
            return
        if not is_fixed and not is_live(str(camera.source)):
            raise FacevoteError("a running door cannot switch to a replay")
        self._camera_settings = None
        self._camera.close()
        source = open_source(camera) if isinstance(override, str | None) else override
        self.source: Source = self._camera.enter_context(closing(source))
        self.frames: Iterator[Frame | None] = iter(source)
        self._camera_settings = camera

    def _wire(self, settings: Settings) -> None:
        """They close in reverse order, so the lock shuts first, and listeners hear of it."""
        gate = self._gate

        def faults() -> dict[Code, str]:
            latest = self._settings or settings  # a reload may leave these parts in place
            return public_faults(gate, latest, self.readers, self._clock.known_time())

        gate.speaker, self.readers = None, []
        with ExitStack() as parts:
            bridge = None
            # A replay is not news: it must not set off anything in the house.
            if settings.mqtt and not self._clock.is_replay:
                from facevote_device.integrations.mqtt import Bridge  # paho is slow to import

                has_contact = settings.contact is not None
                bridge = Bridge(settings.mqtt, has_contact, gate, faults, self._clock)
                self.listen(parts.enter_context(closing(bridge)), parts, LAST_WORDS)
            remember_lock(settings.lock)
            lock = LockDriver(settings, self._pins, self._clock, gate.report, gate.sign)
            gate.lock = parts.enter_context(closing(lock))
            lock.start()
            # A replay must not take the readers from the live door.
            wanted = {} if self._clock.is_replay else settings.readers
            self.readers = [RunningReader(name, each, gate) for name, each in wanted.items()]
            for reader in self.readers:
                parts.enter_context(closing(reader)).start()
            if settings.speaker and not self._clock.is_replay:
                gate.speaker = RunningSpeaker(settings.speaker, gate.report)
                parts.enter_context(closing(gate.speaker)).start()
            if bridge:
                bridge.start()
            self._parts = parts.pop_all()
