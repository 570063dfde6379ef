"""Checking a door's set-up, and saying how to mend what fails. It never touches the lock."""

import errno
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from queue import Empty, SimpleQueue

from facevote_access.advice import Check, missing_proofs
from facevote_access.decide import REASONS
from facevote_device.diagnostics.camera_checks import check_camera, compare_with_stock
from facevote_device.diagnostics.clock_worth import clock_check
from facevote_device.diagnostics.who_gets_in import NOBODY_YET
from facevote_device.hardware.locks.gpio import are_mock, header_chip
from facevote_device.hardware.readers.condition import Condition
from facevote_device.hardware.readers.reader import explain, open_device
from facevote_device.integrations.mqtt import make_client
from facevote_device.integrations.sounds import silence
from facevote_device.integrations.speaker import play, speaker_problems
from facevote_device.rules.loading import load_model
from facevote_device.rules.rulebook import Rulebook, Setup
from facevote_device.settings.reading import load_settings, log_path
from facevote_device.settings.schema import Reader, Settings, Speaker
from facevote_device.state.clock import DoorClock
from facevote_device.state.folder import DoorState, Pairing
from facevote_device.sync.console_client import ConsoleClient, LinkError, Unwelcome
from facevote_models.errors import FacevoteError

SERVICE_USER = "facevote"
BOOT_CONFIG = Path("/boot/firmware/config.txt")
LEAST_FREE_MB = 200


def examine(
    model: Path, config: Path | None, source: str | None, picture: Path, networks: Path | None
) -> Iterator[Check]:
    recognizer = None
    try:
        recognizer = load_model(model)
        yield Check("model", "ok", f"{recognizer.id}, {len(recognizer.people)} enrolled")
    except FacevoteError as error:
        yield Check(
            "model", "fail", str(error), "Run `facevote deploy MODEL HOST`, or name a model."
        )
    try:
        setup = Rulebook(config).read(recognizer) if recognizer else None
        settings = setup.settings if setup else load_settings(config)
    except FacevoteError as error:
        yield Check("settings", "fail", str(error), "Mend that; the other checks need it.")
        return
    if setup and setup.lacks_spoof_check:
        yield Check("settings", "fail", REASONS["no-spoof-check"], "Train with the deep profile.")
    else:
        yield Check("settings", "ok", str(config or "defaults"))
    yield from missing_proofs(settings.checks)
    yield from check_camera(DoorState(config), settings, source, recognizer, picture)
    if recognizer and recognizer.metadata.profile == "deep":
        yield from compare_with_stock(recognizer, networks)
    yield _gpio(settings)
    yield clock_check(DoorClock(DoorState(config)), settings, setup.rules if setup else None)
    yield from (_disk(settings), _broker(settings))
    if settings.speaker:
        yield _speaker(settings.speaker)
    if pairing := DoorState(config).pairing():
        yield _console(pairing, setup)
    yield from (_reader(name, reader) for name, reader in settings.readers.items())
    if setup and (lacking := setup.lacks_reader):
        yield Check("reader", "fail", f"a mode needs a {lacking}", "Add one under [readers].")


def _console(pairing: Pairing, setup: Setup | None) -> Check:
    try:
        with closing(ConsoleClient(pairing)) as calls:
            calls.send("events", [])  # a poll would speak for the running door
    except Unwelcome as error:
        return Check("console", "fail", str(error), "Pair again, with a code from its Doors page.")
    except LinkError as error:
        fix = "Check the network, and that it runs. Until then the door goes by its last rules."
        return Check("console", "warn", str(error), fix)
    if setup and not setup.rules.names:
        return Check("console", "warn", "it lets nobody use this door", NOBODY_YET)
    return Check("console", "ok", f"{pairing.url} answers, and gets this door's events")


def _speaker(speaker: Speaker) -> Check:
    if problems := speaker_problems(speaker):
        return Check("speaker", "warn", "; ".join(problems), "This keeps nobody out.")
    try:
        play(speaker.device, silence())
    except (FacevoteError, OSError) as error:
        fix = "Plug it in, and check speaker.device. This keeps nobody out."
        return Check("speaker", "warn", str(error), fix)
    return Check("speaker", "ok", f'"{speaker.device}" took a moment of silence')


def _reader(name: str, reader: Reader) -> Check:
    fix = "Check its cable, and its device; `ls /dev/input/by-id /dev/serial/by-id` lists them."
    condition = Condition(name, lambda _: None)
    try:
        if Path(reader.device).exists() and not may_use(Path(reader.device)):
            group = "dialout" if reader.kind == "osdp" else "input"
            fix = f"Run `sudo adduser {SERVICE_USER} {group}`, or the same for the door's user."
            return Check("reader", "fail", f"{name}: no right to use {reader.device}", fix)
        open_device(reader, condition).close()
    except (OSError, FacevoteError) as error:
        if getattr(error, "errno", None) in (errno.EBUSY, errno.EAGAIN):
            fix = "If that is the door, `facevote log --event fault` lists its readers' faults."
            return Check("reader", "warn", f"{name} is there, and another program holds it", fix)
        return Check("reader", "fail", f"{name}: {explain(error)}", fix)
    if condition.tamper:
        fix = "Look for anything added to its wires, then close it and fix it to its wall."
        return Check("reader", "warn" if reader.works_when_open else "fail", condition.tamper, fix)
    how = "the secure channel works" if reader.kind == "osdp" else "it can be grabbed"
    return Check("reader", "ok", f"{name}: {how}")


def _gpio(settings: Settings) -> Check:
    if not settings.pins:
        return Check("gpio", "warn", "no pins set: the door only watches", "Fill in [lock].")
    if are_mock():
        return Check("gpio", "warn", "mock pins", "Unset GPIOZERO_PIN_FACTORY on a real door.")
    if not any(Path("/dev").glob("gpiochip*")):
        return Check("gpio", "fail", "this machine has no GPIO", "Run on a Pi, or remove the pins.")
    if not find_spec("lgpio"):
        return Check("gpio", "fail", "lgpio is missing", "Run install.sh again.")
    fix = f"Run `sudo adduser {SERVICE_USER} gpio`, or the same for whoever runs the door."
    try:
        chip = Path(f"/dev/gpiochip{header_chip()}")
    except FacevoteError as error:
        return Check("gpio", "fail", str(error), fix)
    if not may_use(chip):
        return Check("gpio", "fail", f"no right to use {chip}", fix)
    if BOOT_CONFIG.exists() and "dtparam=strict_gpiod" not in BOOT_CONFIG.read_text().split():
        fix = f"Add the line dtparam=strict_gpiod to {BOOT_CONFIG}, and reboot."
        return Check("gpio", "warn", "a crash leaves pins as they were until the relock", fix)
    return Check("gpio", "ok", ", ".join(f"{part} on {pin}" for part, pin in settings.pins.items()))


def may_use(path: Path) -> bool:
    """Say whether the door may write there. Under sudo, the service's rights count, not root's."""
    if os.geteuid() == 0 and _succeeds("id", SERVICE_USER):
        return _succeeds("runuser", "-u", SERVICE_USER, "--", "test", "-w", str(path))
    return os.access(path, os.W_OK)


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def _disk(settings: Settings) -> Check:
    folder = next(each for each in log_path(settings).absolute().parents if each.exists())
    free = shutil.disk_usage(folder).free >> 20
    if not may_use(folder):
        return Check("disk", "fail", f"cannot write in {folder}", "Change log.path, or use sudo.")
    if free < LEAST_FREE_MB:
        fix = "Free some space: with a full disk, no face opens the door."
        return Check("disk", "fail", f"{free} MB free in {folder}", fix)
    return Check("disk", "ok", f"{free:,} MB free in {folder}")


def _broker(settings: Settings) -> Check:
    if not settings.mqtt:
        return Check("broker", "ok", "not set up")
    answers: SimpleQueue[str] = SimpleQueue()
    try:
        client = make_client(settings.mqtt)
        client.on_connect = lambda _client, _data, _flags, reason, _more: answers.put(str(reason))
        client.reconnect()
        deadline = time.monotonic() + 5
        while answers.empty() and time.monotonic() < deadline and not client.loop(0.2):
            pass
        client.disconnect()
        answer = answers.get_nowait()
    except (FacevoteError, OSError, ValueError) as error:
        answer = str(error)
    except Empty:
        answer = "no MQTT 5 answer"
    if answer == "Success":
        return Check("broker", "ok", settings.mqtt.host)
    fix = "Check host, port, tls, ca_file, username and password in [mqtt]."
    return Check("broker", "fail", f"{settings.mqtt.host}: {answer}", fix)
