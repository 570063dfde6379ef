"""A sound that asks for a turn of the head. aplay plays it, and the door never waits for that."""

import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from queue import Empty, SimpleQueue

from facevote_access.events import Event, Report
from facevote_device.integrations.sounds import LONGEST, chime, read_sound, silence
from facevote_device.settings.schema import Speaker
from facevote_models.errors import FacevoteError

RETRY = 30.0  # seconds between silent trials of a speaker that has a fault
STUCK_AFTER = LONGEST + 2
POLL = 0.02
NO_PLAYER = "aplay is not installed: install alsa-utils"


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
    def __init__(self, settings: Speaker, report: Report) -> None:
        self._settings, self._report = settings, report
        self.fault: str | None = None
        self._requests: SimpleQueue[bool | None] = SimpleQueue()  # None ends the thread
        self._thread = threading.Thread(target=self._run, name="speaker", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def prompt(self, is_turn_wanted: bool) -> None:
        self._requests.put(is_turn_wanted)

    def close(self) -> None:
        self._requests.put(None)
        if self._thread.is_alive():
            self._thread.join(0.5)

    def _run(self) -> None:
        self._play(is_trial=True)
        while True:
            try:
                is_turn_wanted = self._requests.get(timeout=RETRY if self.fault else None)
            except Empty:
                self._play(is_trial=True)
                continue
            if is_turn_wanted is None:
                return
            if is_turn_wanted and not self._has_newer_request():
                self._play(is_trial=False)

    def _has_newer_request(self) -> bool:
        return not self._requests.empty()

    def _play(self, is_trial: bool) -> None:
        """A trial is silent, and finds a fault before a visitor does."""
        sound, problem = _sound(self._settings)
        try:
            is_whole = play(
                self._settings.device, silence() if is_trial else sound, self._has_newer_request
            )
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
