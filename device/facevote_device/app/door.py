"""The door's loop: frames in, the lock and events out, for months."""

import logging
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from pathlib import Path

from facevote_access.events import Code, Event
from facevote_access.rules import Rules
from facevote_device.app import run_events
from facevote_device.app.scene_file import SceneFile
from facevote_device.app.status import status
from facevote_device.app.view_requests import Answerer, ask
from facevote_device.app.wiring import LAST_WORDS, Wiring
from facevote_device.gate.factors import Waiting
from facevote_device.gate.gate import Gate
from facevote_device.hardware.cameras.sources import LiveCamera, Replay, Source
from facevote_device.hardware.locks.gpio import are_mock, system_pin
from facevote_device.hardware.pins import Pins
from facevote_device.integrations.listeners import Listener
from facevote_device.rules.reloading import Reloader, describe
from facevote_device.rules.rulebook import Doubt, Setup
from facevote_device.settings.address import is_live, public_name
from facevote_device.settings.reading import log_path
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.clock import DoorClock
from facevote_device.state.counters import Remembered
from facevote_device.state.folder import DoorState
from facevote_device.system import systemd
from facevote_device.system.clock import Clock, ReplayClock
from facevote_device.system.memory import return_free_memory
from facevote_device.vision.face_pipeline import FacePipeline
from facevote_device.vision.health import FROZEN, Feed
from facevote_device.vision.light import Lamp
from facevote_device.vision.scene.memory import Scene
from facevote_device.vision.tracking import Tracker
from facevote_device.vision.view_monitor import ViewMonitor
from facevote_models.errors import FacevoteError

UNFREEZE_EVERY = 30.0  # seconds between reconnections to a frozen camera

logger = logging.getLogger(__name__)


class Door:
    """`source` takes the place of the settings' camera. `start` is a replay's calendar time."""

    def __init__(
        self,
        model: Path,
        config: Path | None = None,
        source: str | Source | None = None,
        listeners: Iterable[Listener] = (),
        start: datetime | None = None,
        clock: Clock | None = None,
        pins: Pins = system_pin,
    ) -> None:
        self._model, self._source, self._listeners = model, source, listeners
        self._state, self._parts = DoorState(config), ExitStack()
        self._start, self._clock, self._pins = start, clock or DoorClock(self._state), pins
        self._last_parts = self._parts.enter_context(ExitStack())  # close after the log has
        self._is_linked = False
        self._awaited: Waiting | None = None
        self._last_rules: Rules | None = None  # that were not in doubt
        self._unfrozen_at = float("-inf")

    def run(self, should_stop: Callable[[], bool] = lambda: False) -> None:
        """Until a replay ends or `should_stop` says so. The lock is shut on every way out."""
        with closing(self):
            self.open()
            self.reloader.start()
            systemd.notify("READY=1")
            watchdog = systemd.Watchdog()
            while not should_stop() and self.step():
                watchdog.feed()

    def open(self) -> None:
        try:
            self._catch_up_for_replay()
            self.reloader = Reloader(self._model.absolute(), self._state.config)
            self._parts.callback(self.reloader.close)
            self._begin(self.reloader.read())
        except Exception as error:
            self._parts.close()
            if (last := self._state.last_good()) and not self._is_replay(last.settings):
                run_events.log_failed_start(last.settings, error)
            raise

    def step(self) -> bool:
        """One frame, or one wait for it. False once the source has ended."""
        try:
            frame = next(self._wiring.frames)
        except StopIteration:
            self._pipeline.finish()
            if warning := run_events.slow_replay(self._setup.settings, self._clock.fps):
                logger.warning(warning)
            return False
        if frame:
            self._clock.show(frame.time)
        while not self.reloader.updates.empty():
            self._update(self.reloader.updates.get())
            return_free_memory()
        self._clock.tick()
        self._link_up()
        assert self._gate.lock
        self._gate.lock.tick()
        self._gate.factors.tick()
        if (awaited := self._gate.factors.awaited) is not self._awaited:
            self._awaited = awaited
            if awaited and awaited.decision.wants == "face":
                self._pipeline.look_again()
        self._pipeline.step(frame, feed_of(self._wiring.source))
        if self._gate.lock.failure:
            raise GpioError(f"GPIO failed: {self._gate.lock.failure}")
        for delivery in self._gate.deliveries:
            delivery.check()
        now = self._clock.seconds()
        if self._answerer and self._answerer.step(now):
            self._report(
                Event("reloaded", "scene-adopted", "the owner adopted the view as the scene")
            )
        if self._monitor.health.fault == FROZEN and now - self._unfrozen_at > UNFREEZE_EVERY:
            self._unfrozen_at = now
            self._monitor.health.expect_reconnection(now)
            self._wiring.source.reconnect()
        return True

    def close(self) -> None:
        self._parts.close()

    def _begin(self, reading: Setup | Doubt) -> None:
        """A live door with faulty settings starts on its last good wiring, if it has one."""
        last = self._state.last_good()
        if isinstance(reading, Setup):
            setup = reading
        elif last and not self._is_replay(last.settings):
            setup = reading.on(last.settings)
        else:
            raise SettingsError(reading.why)
        self._assemble(setup)
        try:
            self._wiring.change(setup.settings)
        except FacevoteError as error:
            if not last or self._clock.is_replay:
                raise
            self._wiring.change(last.settings)
            setup = _kept_wiring(setup, error).on(last.settings)
        self._parts.callback(self._end)
        self._look_out(setup)
        self._adopt(setup)
        name = public_name(self._camera(setup.settings)) + ", no lock set up" * (
            not setup.settings.lock
        )
        if self._clock.is_replay:
            self._report(Event("started", "replay", f"replay of {name}"))
        else:
            self._report(Event("started", "live", f"watching {name}"), *self._earlier)
        self._report(*run_events.standing_faults(setup))

    def _catch_up_for_replay(self) -> None:
        """A replay meets a paired door's console only before and after, and obeys no command."""
        with suppress(FacevoteError):  # reading the settings will say what is wrong
            if self._state.pairing() and self._is_replay(settings := self._state.wiring()):
                from facevote_device.sync.pairing import catch_up

                def meet() -> None:
                    try:
                        catch_up(self._state, log_path(settings))
                    except (FacevoteError, OSError) as error:
                        logger.warning("Not in sync with the console: %s", error)

                meet()
                self._parts.callback(meet)

    def _link_up(self) -> None:
        if self.reloader.site.is_paired and not (self._is_linked or self._clock.is_replay):
            from facevote_device.sync.link import Link  # a door alone never loads urllib3

            self._is_linked = True
            link = Link(
                self._state,
                self.reloader,
                self._gate,
                self._clock,
                status=lambda: status(self._setup, self._gate, self._wiring.readers, self._clock),
                log=lambda: log_path(self._setup.settings),
                view=lambda adopt: ask(self._state, adopt),
                unknown_key=lambda _: None,
                forgive=self._gate.factors.forgive,
            )
            self._last_parts.enter_context(closing(link)).start()

    def _assemble(self, setup: Setup) -> None:
        pins: Pins | None = self._pins
        if self._is_replay(setup.settings):
            self._clock = ReplayClock(
                self._start, setup.settings.access.zone, DoorClock(self._state)
            )
            pins = pins if are_mock() else None  # a recording must never open a real door
        elif self._start:
            raise FacevoteError("--at is for replaying a file, not for a live camera")
        else:
            self._earlier = run_events.unclean_end(setup.settings, self._clock)
        memory = Remembered(self._state, self._clock.seconds(), self._clock.is_replay)
        self._gate = Gate(setup.rules, setup.recognizer.id, self._clock, memory)
        self._wiring = Wiring(self._gate, self._clock, self._source, pins)
        self._parts.callback(self._gate.journal.close)
        for listener in self._listeners:
            self._wiring.listen(
                listener, self._parts, None if self._clock.is_replay else LAST_WORDS
            )
        self._parts.callback(self._wiring.close)

    def _look_out(self, setup: Setup) -> None:
        """A replay neither reads nor writes the stored scene."""
        gate, clock, scene = self._gate, self._clock, Scene({}, lambda _: None)
        if not clock.is_replay:
            scene = self._parts.enter_context(closing(SceneFile(self._state, gate.report))).scene
        tracker = Tracker(setup.recognizer.finder, setup.settings.recognition)
        lamp = Lamp(gate.switch_lamp)
        self._monitor = ViewMonitor(
            tracker, scene, lamp, gate.report, clock.seconds(), clock.is_replay
        )
        gate.view_faults = lambda: self._monitor.faults
        self._pipeline = FacePipeline(setup, self._monitor, clock, gate)
        self._answerer = None if clock.is_replay else Answerer(self._state, self._monitor)

    def _update(self, update: Setup | Doubt | Event) -> None:
        if isinstance(update, Event):
            self._report(update)
            return
        old, before, setup = self._setup, self._last_rules, self._rewire(update)
        self._adopt(setup)
        is_sure = setup.rules.doubt is None
        if is_sure and old.rules.doubt is not None:
            self._report(Event("recovered", "rules-in-doubt", "the rules are known again"))
        self._report(*run_events.standing_faults(setup))
        if is_sure or setup.recognizer.id != old.recognizer.id:
            self._report(run_events.reloaded(setup, before, self._clock.calendar()))

    def _rewire(self, reading: Setup | Doubt) -> Setup:
        if isinstance(reading, Doubt):
            return reading.on(self._setup.settings)
        try:
            self._wiring.change(reading.settings)
        except FacevoteError as error:
            return _kept_wiring(reading, error).on(self._setup.settings)
        return reading

    def _adopt(self, setup: Setup) -> None:
        was_locked_down = self._gate.rules.is_locked_down
        self._gate.rules, self._gate.model, self._setup = setup.rules, setup.recognizer.id, setup
        self._gate.lacks_spoof_check = setup.lacks_spoof_check
        self._gate.factors.forget_departed(setup.rules)
        self._pipeline.use(setup)
        if setup.rules.is_locked_down and not was_locked_down:
            self._gate.relock()
        if setup.rules.doubt is not None:
            return
        self._last_rules = setup.rules
        try:
            if not self._clock.is_replay:
                self._state.keep_wiring(setup.recognizer.path, setup.settings)
        except (OSError, FacevoteError) as error:
            self._report(Event("fault", "state", f"cannot remember the wiring: {error}"))

    def _end(self) -> None:
        is_shut = self._gate.lock is not None and self._gate.lock.close()
        if isinstance(error := sys.exception(), Exception):
            code: Code = "gpio" if isinstance(error, GpioError) else "crash"
            self._report(Event("fault", code, describe(error)))
        reason = "the lock is shut" if is_shut else "the lock could not be driven shut"
        self._wiring.close()
        self._report(Event("stopped", "stopping", reason))

    def _report(self, *events: Event) -> None:
        for event in events:
            self._gate.report(event)

    def _camera(self, settings: Settings) -> str:
        return self._source if isinstance(self._source, str) else str(settings.camera.source)

    def _is_replay(self, settings: Settings) -> bool:
        if isinstance(self._source, str | None):
            return not is_live(self._camera(settings))
        return self._source.is_replay


class GpioError(FacevoteError):
    pass


def feed_of(source: Source) -> Feed:
    """Gather what a source knows of its frames, for the stages of vision."""
    if isinstance(source, LiveCamera):
        return Feed(source.problem, source.may_repeat, source.is_behind, source.received)
    return Feed(source.problem, may_repeat=isinstance(source, Replay) and source.may_repeat)


def _kept_wiring(setup: Setup, error: FacevoteError) -> Doubt:
    why = f"kept the old camera, pins, log and MQTT: {error}"
    return Doubt(setup.recognizer, why, setup.rules)
