"""Sounds for a wanted turn and for a ring. aplay plays them, and the door never waits for that."""

import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Literal

from facevote_access.events import Event, Record, Report
from facevote_device.integrations.sounds import DING_DONG, LONGEST, chime, read_sound, silence
from facevote_device.settings.schema import Speaker
from facevote_models.errors import FacevoteError

RETRY = 30.0  # seconds between silent trials of a speaker that has a fault
STUCK_AFTER = LONGEST + 2
POLL = 0.02
NO_PLAYER = "aplay is not installed: install alsa-utils"

Request = Literal["turn", "ring", "quiet"]


def play(device: str, sound: bytes, should_stop: Callable[[], bool] = lambda: False) -> bool:
    """Play a WAV, and return False if `should_stop` cut it short. A failure is raised."""
    # Files stand in for pipes, which a player that hangs would leave full.
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as errors:
        source.write(sound)
        source.seek(0)
        command = ["aplay", "--quiet", f"--device={device}"]
        try:
            player = subprocess.Popen(command, stdin=source, stdout=errors, stderr=errors)
        except FileNotFoundError:
            raise FacevoteError(NO_PLAYER) from None
        deadline = time.monotonic() + STUCK_AFTER
        try:
            while player.poll() is None:
                if should_stop():
                    return False
                if time.monotonic() > deadline:
                    raise FacevoteError(f'the device "{device}" does not answer')
                time.sleep(POLL)
        finally:
            player.kill()
            player.wait()
        if player.returncode:
            errors.seek(0)
            said = errors.read(4096).decode(errors="replace").strip()
            cause = said.rpartition(": ")[2] or "aplay failed"
            raise FacevoteError(f'cannot play on "{device}": {cause}; `aplay -L` lists the devices')
    return True


def speaker_problems(settings: Speaker) -> list[str]:
    """Return what can be found wrong without playing anything."""
    problems = [] if shutil.which("aplay") else [NO_PLAYER]
    _, problem_with_sound = _sound(settings)
    if problem_with_sound:
        problems.append(problem_with_sound)
    return problems


def _sound(settings: Speaker) -> tuple[bytes, str | None]:
    """Return the sound to play, and why it is not the owner's own if it should have been."""
    if not settings.sound:
        return chime(), None
    try:
        return read_sound(Path(settings.sound)), None
    except FacevoteError as error:
        return chime(), f"{error}; the chime plays instead"


class RunningSpeaker:
    name = "the speaker"

    def __init__(self, settings: Speaker, report: Report) -> None:
        self._settings, self._report = settings, report
        self.fault: str | None = None
        self._requests: SimpleQueue[Request | None] = SimpleQueue()  # None ends the thread
        self._thread = threading.Thread(target=self._run, name="speaker", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def prompt(self, is_turn_wanted: bool) -> None:
        self._requests.put("turn" if is_turn_wanted else "quiet")

    def hear(self, record: Record) -> None:
        if record.event.kind == "ring":
            self._requests.put("ring")

    def close(self) -> None:
        self._requests.put(None)
        if self._thread.is_alive():
            self._thread.join(0.5)

    def _run(self) -> None:
        self._play("quiet")
        while True:
            try:
                request = self._requests.get(timeout=RETRY if self.fault else None)
            except Empty:
                self._play("quiet")
                continue
            if request is None:
                return
            if request == "ring" or (request == "turn" and not self._has_newer_request()):
                self._play(request)

    def _has_newer_request(self) -> bool:
        return not self._requests.empty()

    def _play(self, request: Request) -> None:
        """To play "quiet" is a trial, which finds a fault before a visitor does."""
        sound, problem = _sound(self._settings)
        device = self._settings.device
        try:
            if request == "ring":  # it is short, so nothing cuts it off
                is_whole = play(device, chime(DING_DONG))
            else:
                sound = sound if request == "turn" else silence()
                is_whole = play(device, sound, self._has_newer_request)
        except (FacevoteError, OSError) as error:
            self._note(str(error))
        else:
            if is_whole or problem:  # a sound that was cut short proves nothing of the device
                self._note(problem)

    def _note(self, problem: str | None) -> None:
        before = self.fault
        self.fault = f"the speaker: {problem}" if problem else None
        if self.fault and self.fault != before:
            self._report(Event("fault", "listener", self.fault))
        elif before and not self.fault:
            self._report(Event("recovered", "listener", "the speaker"))
