"""The device's commands: door, enrol, log, doctor, deploy, receive, relock."""

import os
import signal
import sys
from contextlib import closing
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any, get_args

import click

from facevote.batch.spreadsheet import write_csv
from facevote.cli.terminal import PATH, check_output, emit, json_option, say, tell
from facevote.recognizer import Recognizer
from facevote_device.admin import deployment, enrolment, receiving
from facevote_device.admin.aiming import eye_finder
from facevote_device.app import run_door
from facevote_device.camera.sources import open_source
from facevote_device.config.settings_file import default_path, load_settings, log_path
from facevote_device.events import Kind, Record
from facevote_device.lock.pins import Relay
from facevote_device.log.audit import AuditLog
from facevote_device.system import systemd
from facevote_device.system.memory import return_large_blocks
from facevote_device.system.owner import hand_back
from facevote_models.errors import FacevoteError
from facevote_models.names import suggestion
from facevote_models.private import check_writable, private_folder, replacing, write_private

INSTALLED_MODEL = Path("/var/lib/facevote/model.onnx")
LOG_COLUMNS = ("time", "event", "person", "reason", "score", "model", "replay", "frame")


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not like 2027-03-01 or 2027-03-01T08:00") from None


config_option = click.option(
    "--config",
    type=PATH,
    default=default_path,
    metavar="door.toml",
    help="Settings.  [default: $FACEVOTE_CONFIG, or the installed ones]",
)
source_option = click.option(
    "--source", metavar="CAMERA|URL|FILE", help="In place of the settings' camera."
)


@click.command()
@click.argument("model", type=PATH)
@source_option
@config_option
@click.option("--at", type=_moment, metavar="TIME", help="Replay a file as if it began then.")
@click.option("--quiet", is_flag=True, help="Print no event that names a person.")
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

    def show(record: Record) -> None:
        if not (quiet and record.event.person):
            emit(record.to_json()) if as_json else say(str(record))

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
    return_large_blocks()
    run_door(model, config, source, show, at)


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
    model = model or (INSTALLED_MODEL if os.access(INSTALLED_MODEL, os.R_OK) else None)
    finder, alignment = eye_finder(Recognizer.load(model) if model else None)
    with closing(open_source(settings.camera.with_source(source))) as frames:
        pictures = enrolment.capture(
            frames, finder, alignment, settings.recognition.near, count, tell
        )
    beside = ", beside those already there" * folder.exists()
    enrolment.save(pictures, folder)
    say(f"Saved {len(pictures)} photos in {folder}{beside}. Train again to enrol them.")


@click.command()
@click.argument("file", type=PATH, required=False)
@config_option
@click.option("--person", metavar="NAME")
@click.option("--event", "kind", type=click.Choice(get_args(Kind), case_sensitive=False))
@click.option(
    "--since", type=_moment, metavar="TIME", help="Such as 2027-03-01 or 2027-03-01T08:00."
)
@click.option("--until", type=_moment, metavar="TIME", help="Not included.")
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the newest N.")
@click.option("-o", "--output", type=PATH, metavar="FILE.csv", help="Export as CSV.")
@click.option("--snapshots", type=PATH, metavar="DIR", help="Export the stored faces.")
@click.option("--erase", metavar="NAME", help="Delete every event that names this person.")
@click.option("--erase-snapshots", is_flag=True, help="Delete every stored face.")
@json_option
def log(
    file: Path | None,
    config: Path | None,
    output: Path | None,
    snapshots: Path | None,
    erase: str | None,
    erase_snapshots: bool,
    as_json: bool,
    **filters: Any,
) -> None:
    """Read, export or erase the audit log: FILE, or the one that the settings name."""
    path = file or log_path(load_settings(config))
    check_output(output, path)
    is_reading = output or snapshots or any(value is not None for value in filters.values())
    is_erasing = erase is not None or erase_snapshots
    if is_erasing and is_reading:
        raise FacevoteError("erasing takes no filter and no export: export first, then erase")
    with closing(AuditLog(path)) as audit:
        if erase_snapshots:
            say(f"Erased {audit.erase_snapshots()} snapshots.")
        if erase is not None:
            if not (count := audit.erase(erase)):
                raise FacevoteError(f'no event names "{erase}"{suggestion(erase, audit.people())}')
            say(f"Erased {count} events.")
        if is_erasing:
            return
        if output:
            with replacing(output) as sheet:
                rows = (record.to_json().values() for record in audit.read(**filters))
                write_csv(sheet, chain([LOG_COLUMNS], rows))
            hand_back(output)
        else:
            for record in audit.read(**filters):
                emit(record.to_json()) if as_json else say(str(record))
        for number, record in enumerate(audit.read(**filters) if snapshots else ()):
            if snapshots and record.event.snapshot:
                name = f"{record.time:%Y%m%d-%H%M%S}-{number}-{record.event.kind}.jpg"
                write_private(private_folder(snapshots) / name, record.event.snapshot)


@click.command()
@click.argument("model", type=PATH, default=INSTALLED_MODEL)
@source_option
@config_option
@click.option("--frame", type=PATH, default="aim.jpg", show_default=True, help="Picture to aim by.")
@json_option
def doctor(
    model: Path, source: str | None, config: Path | None, frame: Path, as_json: bool
) -> None:
    """Check the camera, GPIO, clock, disk, model and broker. Exits 1 if any fails."""
    from facevote_device.admin.doctor import examine  # paho is slow to import

    check_writable(frame)
    failed = False
    for check in examine(model, config, source, frame):
        failed |= check.status == "fail"
        if as_json:
            emit(check._asdict())
        else:
            say(
                f"{check.status:5}{check.name:9}{check.detail}",
                *([f"{'':14}{check.fix}"] if check.fix else []),
            )
    sys.exit(failed)


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="MODEL HOST...")
@click.option("--rollback", is_flag=True, help="Go back to the previous model; name only hosts.")
@click.option("--forget-previous", is_flag=True, help="Keep no copy to roll back to.")
@click.option("--ssh", default="ssh", show_default=True, help='Such as "ssh -i key -p 2222".')
@click.option("--receiver", default=deployment.RECEIVER, show_default=True, help="Command there.")
@json_option
def deploy(
    arguments: tuple[str, ...], rollback: bool, forget_previous: bool, as_json: bool, **how: str
) -> None:
    """Send MODEL to each HOST, which checks it and switches to it. Exits 1 if any fails."""
    has_model = (
        Path(arguments[0]).is_file()
        or arguments[0].lower().endswith(".onnx")
        or not (rollback or forget_previous)
    )
    model, hosts = Path(arguments[0]) if has_model and not rollback else None, arguments[has_model:]
    if not hosts:
        raise click.UsageError("name at least one HOST")
    flags = ["--rollback"] * rollback + ["--forget-previous"] * forget_previous
    failed = False
    for outcome in deployment.deploy(model, hosts, flags, **how):
        failed |= not outcome.ok
        line = f"{outcome.host}: {'' if outcome.ok else 'FAILED: '}{outcome.message}"
        emit(outcome._asdict()) if as_json else say(line)
    sys.exit(failed)


@click.command()
@click.option("--model", type=PATH, default=INSTALLED_MODEL, show_default=True)
@config_option
@click.option("--checksum", help="Read a model with this checksum from standard input.")
@click.option("--rollback", is_flag=True)
@click.option("--forget-previous", is_flag=True)
def receive(
    model: Path, config: Path | None, checksum: str | None, rollback: bool, forget_previous: bool
) -> None:
    """The device's side of `facevote deploy`."""
    done = [receiving.receive(sys.stdin.buffer, checksum, model, config)] if checksum else []
    done += [receiving.roll_back(model, config)] if rollback else []
    done += [receiving.forget_previous(model)] if forget_previous else []
    say(", and ".join(done) or "nothing to do")


@click.command()
@config_option
def relock(config: Path | None) -> None:
    """Drive the relay to locked. The service runs this after any exit."""
    if lock := systemd.remembered_lock() or load_settings(config).lock:
        Relay(lock)
    say("locked" if lock else "no lock is set up")
