"""Reading the model and the rules again when they change, off the door's own thread."""

import threading
from pathlib import Path
from queue import SimpleQueue

from facevote_access.events import Event
from facevote_device.rules.loading import load_model
from facevote_device.rules.rulebook import Doubt, Rulebook, Setup
from facevote_device.state.folder import KEYS, PAIRING
from facevote_device.system.watching import Watcher
from facevote_models.errors import FacevoteError


class Reloader:
    """Watches the model and the rules on two threads, so a model holds up no revocation."""

    def __init__(self, model: Path, config: Path | None) -> None:
        self.updates: SimpleQueue[Setup | Doubt | Event] = SimpleQueue()
        self._model, self._rulebook = model, Rulebook(config)
        self._guard = threading.RLock()
        self.site, state = self._rulebook.site, self._rulebook.state
        rules = [state.revoked_folder, state.folder / PAIRING, state.folder / KEYS]
        if config:
            rules.append(config)
        self._watchers = Watcher([model], self.reload_model), Watcher(rules, self.reload_rules)
        self._recognizer = load_model(model)

    def start(self) -> None:
        for watcher in self._watchers:
            watcher.start()

    def close(self) -> None:
        for watcher in self._watchers:
            watcher.close()

    def read(self) -> Setup | Doubt:
        outcome = self._read_rules()
        self._remember_names()
        return outcome

    def reload_rules(self) -> None:
        with self._guard:
            self.updates.put(self._read_rules())  # first, so that a slow disk holds up no lock-down
            self._remember_names()

    def _read_rules(self) -> Setup | Doubt:
        try:
            if self._rulebook.own.put_back():
                self.updates.put(Event("fault", "state", "restored the door's deleted state"))
            return self._rulebook.read(self._recognizer)
        except Exception as error:  # whatever went wrong, the rules are not known
            return self._rulebook.doubt(self._recognizer, describe(error))

    def _remember_names(self) -> None:
        try:
            self._rulebook.keep(self._model)
        except (OSError, FacevoteError) as error:
            self.updates.put(Event("fault", "state", f"cannot remember former names: {error}"))

    def reload_model(self) -> None:
        try:
            recognizer = load_model(self._model)
        except Exception as error:  # were this thread to die, no later model would be loaded
            self.updates.put(Event("fault", "model", f"not reloaded: {describe(error)}"))
            return
        with self._guard:
            self._recognizer = recognizer
            self.reload_rules()


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, FacevoteError) else f"{type(error).__name__}: {error}"
