"""Opening a door: a live one on a camera, or a replay of a recording."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from facevote_device.app.live import open_live_door
from facevote_device.app.loop import DoorLoop
from facevote_device.app.replay import open_replay
from facevote_device.hardware.cameras.sources import Source
from facevote_device.hardware.locks.gpio import system_pin
from facevote_device.hardware.locks.watchdog import LockWatchdog
from facevote_device.integrations.listeners import Listener
from facevote_device.settings.address import is_live
from facevote_device.settings.schema import SettingsError
from facevote_device.state.clock import DoorClock
from facevote_device.state.folder import DoorState
from facevote_device.system.clock import Clock
from facevote_models.errors import FacevoteError


def open_door(
    model: Path,
    config: Path | None = None,
    source: str | Source | None = None,
    listeners: Iterable[Listener] = (),
    start: datetime | None = None,
    clock: Clock | None = None,
    watchdog: LockWatchdog | None = None,
) -> DoorLoop:
    """Start a door, which the caller must run or close.

    `source` takes the place of the settings' camera. `start` is a replay's calendar time, and
    `clock` is a live door's. Give a `watchdog` if the door has a process to itself.
    """
    model, state = model.absolute(), DoorState(config)
    try:
        is_replay = _is_replay(state, source)
    except SettingsError:  # either kind of door will say what is wrong
        is_replay = start is not None
    if is_replay:
        return open_replay(model, state, source, listeners, start)
    if start:
        raise FacevoteError("--at is for replaying a file, not for a live camera")
    clock = clock or DoorClock(state)
    return open_live_door(model, state, source, listeners, clock, system_pin, watchdog)


def _is_replay(state: DoorState, source: str | Source | None) -> bool:
    if source is None:
        source = str(state.wiring().camera.source)
    return not is_live(source) if isinstance(source, str) else source.is_replay
