"""Building a door that replays a recording.

A recording must never open a real door, or set off anything in the house. So this door is given
no real pin, stored scene, broker, reader or speaker, and no link that takes a console's commands.
"""

import logging
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from pathlib import Path

from facevote_access.view import FEWEST_FPS, TURN_FPS
from facevote_device.app import run_events
from facevote_device.app.camera import camera_name, fixed_camera
from facevote_device.app.core import Core
from facevote_device.app.loop import DoorLoop
from facevote_device.app.updates import Updater
from facevote_device.app.wiring import LogPart, Wiring
from facevote_device.gate.current_rules import CurrentRules
from facevote_device.gate.reporter import Reporter
from facevote_device.hardware.cameras.sources import Source
from facevote_device.hardware.locks.gpio import mock_pins
from facevote_device.integrations.listeners import Listener
from facevote_device.rules.reloading import Reloader
from facevote_device.rules.rulebook import Doubt
from facevote_device.settings.reading import log_path
from facevote_device.settings.schema import SettingsError
from facevote_device.state.clock import DoorClock
from facevote_device.state.counters import Remembered
from facevote_device.state.endings import EndingsFile
from facevote_device.state.folder import DoorState
from facevote_device.system.clock import ReplayClock
from facevote_device.vision.scene.memory import Scene
from facevote_models.errors import FacevoteError

logger = logging.getLogger(__name__)


def open_replay(
    model: Path,
    state: DoorState,
    source: str | Source | None,
    listeners: Iterable[Listener],
    start: datetime | None,
) -> DoorLoop:
    """Start a replay, as if its recording began at `start`."""
    # Each stack closes its last entry first.
    with ExitStack() as outputs, ExitStack() as parts:
        if _sync_with_console(state):
            outputs.callback(_sync_with_console, state)
        reloader = outputs.enter_context(closing(Reloader(model, state.config)))
        setup = reloader.read()
        if isinstance(setup, Doubt):
            raise SettingsError(setup.why)
        settings, real_clock = setup.settings, DoorClock(state)
        clock = ReplayClock(start, settings.access.zone, real_clock)
        rules = CurrentRules(setup, reloader.updates)
        reporter = Reporter(rules, clock)
        outputs.callback(reporter.journal.close)
        for listener in listeners:
            outputs.enter_context(reporter.listeners.delivering_to(listener, patience=None))

        scene = Scene({}, keep=lambda _: None)
        counters = Remembered(state, clock.seconds(), is_replay=True)
        core = Core(
            rules, reporter, clock, mock_pins(), scene, counters, EndingsFile(None, reporter.report)
        )
        if isinstance(source, str | None):
            camera = fixed_camera(settings.camera.with_source(source))
        else:
            camera = fixed_camera(source)
        parts.callback(_warn_if_slow, rules, clock)
        parts.callback(camera.close)
        parts.callback(core.doorway.close)

        log = LogPart(reporter, state, real_clock)
        updater = Updater(core, Wiring([camera, core.doorway, log]))
        updater.begin(fallback=None)
        reporter.report(run_events.started(camera_name(source, settings), settings, is_replay=True))
        for fault in run_events.standing_faults(setup):
            reporter.report(fault)
        core.doorway.start()
        return DoorLoop(
            core, reloader, updater, camera, parts=parts.pop_all(), outputs=outputs.pop_all()
        )


def _sync_with_console(state: DoorState) -> bool:
    """Take in the console's rules, and send it the log. Say whether the door has a console."""
    with suppress(FacevoteError):  # reading the settings will say what is wrong
        if state.pairing():
            from facevote_device.sync.pairing import catch_up  # a door alone never loads urllib3

            log = log_path(state.wiring())
            try:
                catch_up(state, log)
            except (FacevoteError, OSError) as error:
                logger.warning("Not in sync with the console: %s", error)
            return True
    return False


def _warn_if_slow(rules: CurrentRules, clock: ReplayClock) -> None:
    """Warn of a clip that is too slow for a turn. Most end before `camera-slow` would begin."""
    fps = clock.fps
    if fps is not None and fps < FEWEST_FPS and rules.setup.settings.recognition.needs_turn:
        logger.warning(
            f"Warning: this clip has {fps:.1f} frames a second, and a turn of the head needs "
            f"{TURN_FPS}, so a member who turns may be refused as no-turn. Record at a higher "
            "rate, or replay it with require_turn = false under [recognition]."
        )
