"""Building a live door: a real camera, pins, scene, broker, readers and console."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from facevote_access.events import Event
from facevote_device.app import run_events
from facevote_device.app.camera import camera_name, fixed_camera, live_camera
from facevote_device.app.core import Core
from facevote_device.app.link_starter import LinkStarter
from facevote_device.app.live_view import LiveView
from facevote_device.app.loop import DoorLoop
from facevote_device.app.peripherals import Peripherals
from facevote_device.app.scene_file import SceneFile
from facevote_device.app.updates import Updater
from facevote_device.app.view_socket import ViewServer
from facevote_device.app.waiting_visitor import WaitingVisitor
from facevote_device.app.wiring import LogPart, Wiring
from facevote_device.gate.current_rules import CurrentRules
from facevote_device.gate.reporter import Reporter
from facevote_device.hardware.cameras.sources import Source
from facevote_device.hardware.locks.note import LockNote
from facevote_device.hardware.locks.watchdog import LockWatchdog
from facevote_device.hardware.pins import Pins
from facevote_device.integrations.listeners import CLOSING_WAIT, Listener
from facevote_device.rules.reloading import Reloader
from facevote_device.rules.rulebook import Doubt, Setup
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.counters import Remembered
from facevote_device.state.endings import EndingsFile
from facevote_device.state.folder import DoorState
from facevote_device.system.clock import Clock
from facevote_models.errors import FacevoteError


def open_live_door(
    model: Path,
    state: DoorState,
    source: str | Source | None,
    listeners: Iterable[Listener],
    clock: Clock,
    pins: Pins,
    watchdog: LockWatchdog | None,
) -> DoorLoop:
    """Start a live door. With faulty settings, it starts in doubt on its last good wiring."""
    last_good = state.last_good()
    fallback = last_good.settings if last_good else None
    try:
        return _build(model, state, source, listeners, clock, pins, watchdog, fallback)
    except Exception as error:
        if fallback:
            run_events.log_failed_start(fallback, clock, error)
        raise


def _build(
    model: Path,
    state: DoorState,
    source: str | Source | None,
    listeners: Iterable[Listener],
    clock: Clock,
    pins: Pins,
    watchdog: LockWatchdog | None,
    fallback: Settings | None,
) -> DoorLoop:
    # Each stack closes its last entry first.
    with ExitStack() as outputs, ExitStack() as parts:
        after_the_log = outputs.enter_context(ExitStack())
        reloader = outputs.enter_context(closing(Reloader(model, state.config)))
        rules = CurrentRules(_first_setup(reloader, fallback), reloader.updates)
        last_runs_faults = run_events.unclean_end(rules.setup.settings)
        reporter = Reporter(rules, clock)
        outputs.callback(reporter.journal.close)
        for listener in listeners:
            outputs.enter_context(reporter.listeners.delivering_to(listener, CLOSING_WAIT))

        scene = parts.enter_context(closing(SceneFile(state, reporter.report))).scene
        counters = Remembered(state, clock.seconds(), is_replay=False)
        endings = EndingsFile(state, reporter.report)
        core = Core(rules, reporter, clock, pins, scene, counters, endings, watchdog)
        camera = live_camera(source) if isinstance(source, str | None) else fixed_camera(source)
        peripherals = Peripherals(core)
        view = LiveView(core.monitor, clock, reporter.report)
        view_server = ViewServer(state, view.ask, reporter.report)
        link = LinkStarter(state, reloader, core, peripherals, view)
        after_the_log.callback(link.close)  # so that it can send the last events
        for part in (camera, peripherals, view_server, view, core.doorway):
            parts.callback(part.close)

        # The lock is in place before a reader or a broker can ask for it.
        log = LogPart(reporter, state, clock)
        wiring = Wiring([camera, core.doorway.lease, LockNote(), core.doorway, peripherals, log])
        updater = Updater(core, wiring, lambda setup: _remember_wiring(state, setup, reporter))
        core.doorway.start()
        updater.begin(fallback)
        view_server.start()
        name = camera_name(source, rules.setup.settings)
        reporter.report(run_events.started(name, rules.setup.settings, is_replay=False))
        for fault in (*last_runs_faults, *run_events.standing_faults(rules.setup)):
            reporter.report(fault)
        return DoorLoop(
            core,
            reloader,
            updater,
            camera,
            chores=[
                clock.tick,
                core.standing.renew,
                link.start_if_paired,
                view.answer,
                WaitingVisitor(core, reloader.site).watch,
            ],
            parts=parts.pop_all(),
            outputs=outputs.pop_all(),
        )


def _first_setup(reloader: Reloader, fallback: Settings | None) -> Setup:
    reading = reloader.read()
    if not isinstance(reading, Doubt):
        return reading
    if fallback is None:
        raise SettingsError(reading.why)
    return reading.on(fallback)


def _remember_wiring(state: DoorState, setup: Setup, reporter: Reporter) -> None:
    try:
        state.keep_wiring(setup.recognizer.path, setup.settings)
    except (OSError, FacevoteError) as error:
        reporter.report(Event("fault", "state", f"cannot remember the wiring: {error}"))
