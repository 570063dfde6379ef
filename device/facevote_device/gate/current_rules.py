"""The rules that are in force, and newer ones that the main thread has yet to put in force."""

import threading
from queue import SimpleQueue

from facevote_access.events import Event
from facevote_access.rules import Rules
from facevote_device.rules.rulebook import Doubt, Setup

Update = Setup | Doubt | Event


class CurrentRules:
    """Any thread may read it. Only the main thread takes updates and puts them in force.

    That thread may be waiting for the disk or a camera, so the gate asks for the `newest` rules
    too. New rules then refuse at once, but grant only when they are in force.
    """

    def __init__(self, setup: Setup, updates: SimpleQueue[Update]) -> None:
        self.setup, self._updates = setup, updates
        self._newest = setup.rules
        self._waiting: list[Update] = []
        self._guard = threading.Lock()

    @property
    def in_force(self) -> Rules:
        return self.setup.rules

    def newest(self) -> Rules:
        """Return the rules that were read last, in force or not. It never waits for the disk."""
        with self._guard:
            self._receive()
            return self._newest

    def take_update(self) -> Update | None:
        with self._guard:
            self._receive()
            return self._waiting.pop(0) if self._waiting else None

    def put_in_force(self, setup: Setup) -> None:
        with self._guard:
            self.setup = setup
            if all(isinstance(update, Event) for update in self._waiting):
                self._newest = setup.rules

    def _receive(self) -> None:
        while not self._updates.empty():
            update = self._updates.get()
            self._waiting.append(update)
            if isinstance(update, Setup):
                self._newest = update.rules
            elif isinstance(update, Doubt):
                self._newest = update.on(self.setup.settings).rules
