"""Loading the model and settings, and loading them again when either file changes."""

import threading
from pathlib import Path
from queue import SimpleQueue

import numpy as np
from msgspec.structs import replace

from facevote.batch.workers import cores
from facevote.recognizer import Recognizer
from facevote_device.config.settings_file import load_settings, refused_names
from facevote_device.vision.watch import Setup
from facevote_models.errors import FacevoteError

CHECK_EVERY = 0.3  # seconds; a file must also rest this long, in case it is still being written
MAX_THREADS = 4


def load_model(path: Path) -> Recognizer:
    """Load and run every stage once: it proves the file on this device, and warms it up."""
    recognizer = Recognizer.load(path, min(cores(), MAX_THREADS))
    recognizer.trial_run(np.random.default_rng(0).integers(0, 255, (128, 128, 3), np.uint8), 64)
    return recognizer


def _stamp(path: Path | None) -> tuple[int, ...] | None:
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns)


class Reloader:
    """Loads in the background, so the door misses no frame. `updates` gets the outcomes."""

    def __init__(self, model: Path, config: Path | None) -> None:
        self.updates: SimpleQueue[Setup | FacevoteError] = SimpleQueue()
        self._model, self._config = model, config
        self._loaded = self._stamps()
        self._recognizer = load_model(model)
        self.setup = Setup(self._recognizer, load_settings(config, self._recognizer.people))
        self._closed = threading.Event()
        threading.Thread(target=self._run, name="reloader", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _stamps(self) -> tuple[object, object]:
        return _stamp(self._model), _stamp(self._config)

    def _run(self) -> None:
        previous = self._loaded
        while not self._closed.wait(CHECK_EVERY):
            stamps = self._stamps()
            if stamps == previous != self._loaded:
                is_new_model, self._loaded = stamps[0] != self._loaded[0], stamps
                try:
                    self.setup = self._reload(self.setup, is_new_model)
                except Exception as error:  # were this thread to die, no revocation would apply
                    self.updates.put(FacevoteError(f"{type(error).__name__}: {error}"))
            previous = stamps

    def _reload(self, running: Setup, is_new_model: bool) -> Setup:
        """Try the newest pair first. A bad model must not hold up a revocation, nor the reverse."""
        if is_new_model:
            try:
                self._recognizer = load_model(self._model)
            except FacevoteError as error:
                self.updates.put(error)
        for recognizer in dict.fromkeys([self._recognizer, running.recognizer]):
            try:
                setup = Setup(recognizer, load_settings(self._config, recognizer.people))
            except FacevoteError as error:
                self.updates.put(error)
                continue
            if setup != running or not is_new_model:
                self.updates.put(setup)
            return setup
        # The old settings stay, but whatever only refuses more people is safe to take up.
        access = running.settings.access
        is_smaller = set(self._recognizer.people) <= set(running.recognizer.people)
        revoked = list(dict.fromkeys([*access.revoked, *refused_names(self._config)]))
        settings = replace(running.settings, access=replace(access, revoked=revoked))
        stricter = Setup(
            self._recognizer if is_smaller else running.recognizer, settings, is_partial=True
        )
        if stricter != running:
            self.updates.put(stricter)
        return stricter
