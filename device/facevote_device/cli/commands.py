"""The commands at the door: door, enrol, doctor, aim, check, revoke, relock."""

import os
import signal
import sys
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from facevote.cli.terminal import PATH, emit, json_option, say, tell
from facevote.recognizer import Recognizer
from facevote_access.advice import Check, advise, advise_on_turn
from facevote_device.admin import enrolment, revoking
from facevote_device.app.door import open_door
from facevote_device.app.live_view import why_not_adopted
from facevote_device.cli.options import config_option, model_option, moment, source_option
from facevote_device.diagnostics import checking
from facevote_device.diagnostics.aiming import eye_finder, settings_in_force, survey
from facevote_device.diagnostics.drawing import draw
from facevote_device.diagnostics.turn_trial import TurnTrial
from facevote_device.hardware.cameras.sources import open_source
from facevote_device.hardware.locks.gpio import system_pin
from facevote_device.hardware.locks.note import remembered_lock
from facevote_device.hardware.locks.relay import Relay
from facevote_device.hardware.locks.watchdog import LockWatchdog
from facevote_device.integrations.printer import Printer
from facevote_device.rules.loading import INSTALLED_MODEL
from facevote_device.settings.reading import load_settings
from facevote_device.settings.schema import SettingsError
from facevote_device.state.folder import DoorState
from facevote_device.system.memory import share_one_heap
from facevote_device.vision.tracking import NEEDED_SHARE
from facevote_models.errors import FacevoteError
from facevote_models.private import check_writable


@click.command()
@click.argument("model", type=PATH)
@source_option
@config_option
@click.option("--at", type=moment, metavar="TIME", help="Replay a file as if it began then.")
@click.option("--quiet", is_flag=True, help="Print no event that names a person, and no prompt.")
@json_option
def door(
    model: Path,
    source: str | None,
    config: Path | None,
    at: datetime | None,
    quiet: bool,
    as_json: bool,
) -> None:
    """Watch a camera and run a door. A video file is replayed, and then the command ends."""

    def stop(*_: Any) -> None:
        for number in stops:
            signal.signal(number, signal.SIG_IGN)  # a second signal must not cut the relock short
        sys.exit(0)

    stops = [
        getattr(signal, name)
        for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")
        if hasattr(signal, name)
    ]
    for number in stops:
        signal.signal(number, stop)
    share_one_heap()
    open_door(model, config, source, [Printer(as_json, quiet)], at, watchdog=LockWatchdog()).run()


@click.command()
@click.argument("name")
@click.option("--into", type=PATH, required=True, metavar="PHOTOS", help="The training folder.")
@source_option
@config_option
@click.option("--count", type=click.IntRange(1, 40), default=8, show_default=True, help="Photos.")
@click.option("--model", type=PATH, help="Find faces with this model's detector, as the door does.")
def enrol(
    name: str, into: Path, source: str | None, config: Path | None, count: int, model: Path | None
) -> None:
    """Take sharp, varied photos of NAME, who must agree to it."""
    folder, settings = enrolment.person_folder(into, name), load_settings(config)
    if model is None and os.access(INSTALLED_MODEL, os.R_OK):
        model = INSTALLED_MODEL
    recognizer = Recognizer.load(model) if model else None
    finder, alignment = eye_finder(recognizer)
    near = settings.recognition.near or NEEDED_SHARE
    with closing(open_source(settings.camera.with_source(source))) as frames:
        pictures = enrolment.capture(frames, recognizer, finder, alignment, near, count, tell)
    beside = ", beside those already there" if folder.exists() else ""
    enrolment.save(pictures, folder)
    say(f"Saved {len(pictures)} photos in {folder}{beside}. Train again to enrol them.")


@click.command()
@click.argument("model", type=PATH, required=False)
@source_option
@config_option
@click.option("--frame", type=PATH, default="aim.jpg", show_default=True, help="Picture to aim by.")
@click.option("--model", "named_model", type=PATH, help="The same as MODEL.  [default: the door's]")
@click.option("--models", type=PATH, metavar="DIR", help="Networks, to time OpenCV's own pipeline.")
@json_option
def doctor(
    model: Path | None,
    source: str | None,
    config: Path | None,
    frame: Path,
    named_model: Path | None,
    models: Path | None,
    as_json: bool,
) -> None:
    """Check the camera, GPIO, clock, disk, model, broker and console. Exits 1 if any fails."""
    from facevote_device.diagnostics.doctor import examine  # paho is slow to import

    if model and named_model:
        raise FacevoteError("name the model once: as MODEL, or with --model")
    check_writable(frame)
    model = model or named_model or DoorState(config).model() or INSTALLED_MODEL
    _show(examine(model, config, source, frame, models), as_json)


@click.command()
@click.option(
    "--adopt", is_flag=True, help="Take this view, with nobody in it, as the door's scene."
)
@config_option
@source_option
@click.option("--frame", type=PATH, default="aim.jpg", show_default=True, help="Picture to write.")
@json_option
def aim(adopt: bool, config: Path | None, source: str | None, frame: Path, as_json: bool) -> None:
    """Draw the camera's view, try a turn, and say what to change. The door may be running."""
    check_writable(frame)
    state = DoorState(config)
    settings, model = settings_in_force(state), state.model()
    recognizer = Recognizer.load(model) if model else None
    if adopt:
        tell("Keep out of view for a few seconds.")
    trial = None if adopt else TurnTrial(tell, settings.recognition.needs_turn)
    view = survey(state, settings, source, recognizer, adopt, trial).view
    draw(view, settings, frame)
    if adopt and not view.is_adopted:
        raise FacevoteError(f"nothing was adopted: {why_not_adopted(view)}; see {frame}")
    checks = [
        check for check in advise(view, settings.checks) if not (adopt and check.name == "aim")
    ]
    if trial:
        checks += advise_on_turn(view, settings.recognition.needs_turn)
    if view.fault:
        checks.insert(0, Check("camera", "fail", view.fault, "Check the cable and the lens."))
    try:
        load_settings(config)
    except SettingsError as error:
        checks.insert(
            0, Check("settings", "fail", str(error), "No face gets in until it is mended.")
        )
    if adopt and source:
        tell("The door will trust this view: it must be its own camera's.")
    tell(f"Saved {frame}")
    _show(checks, as_json)


def _show(checks: Iterable[Check], as_json: bool) -> None:
    failed = False
    for check in checks:
        failed |= check.status == "fail"
        if as_json:
            emit(check._asdict())
        else:
            say(*check.lines())
    sys.exit(failed)


@click.command()
@config_option
@model_option
def check(config: Path | None, model: Path | None) -> None:
    """Say in plain words who gets in, and when. Exits with an error on a fault."""
    say(*checking.check(config, model))


@click.command()
@click.argument("name")
@click.option("--undo", is_flag=True, help="Let the settings decide again.")
@config_option
@model_option
def revoke(name: str, undo: bool, config: Path | None, model: Path | None) -> None:
    """Refuse NAME at this door, whatever its settings say now or later."""
    if undo:
        say(revoking.restore(name, config, model))
    else:
        say(revoking.revoke(name, config, model))


@click.command()
@config_option
def relock(config: Path | None) -> None:
    """Drive the relay to locked. The service runs this after any exit."""
    lock = remembered_lock() or DoorState(config).wiring().lock
    if lock:
        Relay(system_pin, lock)  # making it drives the pin to locked
    say("locked" if lock else "no lock is set up")
