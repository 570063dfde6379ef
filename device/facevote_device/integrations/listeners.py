"""The one interface for whatever hears of a door's events, and their delivery."""

import logging
import threading
import time
from queue import Queue
from typing import Protocol, runtime_checkable

from facevote_access.events import Event, Record, Report

MAX_WAITING = 10_000  # events for one listener
SLOW = 5.0  # seconds over one event

logger = logging.getLogger(__name__)


class Listener(Protocol):
    name: str

    def hear(self, record: Record) -> None:
        """Called in order, on a thread that nothing else waits for."""


@runtime_checkable
class Prompter(Protocol):
    """A listener that can also tell the visitor to turn their head."""

    def prompt(self, is_turn_wanted: bool) -> None:
        """Called on each change, in order with the events."""


class Delivery:
    """A thread and a queue for one listener, so that it holds up neither the door nor another."""

    def __init__(self, listener: Listener, report: Report) -> None:
        self._listener, self._report = listener, report
        self._waiting: Queue[Record | bool | None] = Queue()
        self._busy_since: float | None = None
        self._is_failing = False
        self._thread = threading.Thread(target=self._run, name=listener.name, daemon=True)
        self._thread.start()

    def send(self, record: Record) -> None:
        if self._waiting.qsize() < MAX_WAITING:
            self._waiting.put(record)

    def prompt(self, is_turn_wanted: bool) -> None:
        if isinstance(self._listener, Prompter) and self._waiting.qsize() < MAX_WAITING:
            self._waiting.put(is_turn_wanted)

    def check(self) -> None:
        if (since := self._busy_since) is not None and time.monotonic() - since > SLOW:
            self._fail("is not keeping up")

    def close(self, patience: float | None) -> None:
        """Wait that many seconds for it to hear the rest."""
        self._waiting.put(None)
        self._thread.join(patience)

    def _run(self) -> None:
        while (news := self._waiting.get()) is not None:
            self._busy_since = time.monotonic()
            try:
                if isinstance(news, Record):
                    self._listener.hear(news)
                elif isinstance(self._listener, Prompter):
                    self._listener.prompt(news)
            except Exception as error:
                if not self._is_failing:
                    logger.warning("%s failed: %s", self._listener.name, error)
                self._fail(f"failed: {type(error).__name__}: {error}")
            else:
                # Hearing of its own fault proves nothing, and would go round for ever.
                if self._is_failing and isinstance(news, Record) and news.event.code != "listener":
                    self._is_failing, self._busy_since = False, None
                    self._report(Event("recovered", "listener", self._listener.name))
            self._busy_since = None

    def _fail(self, how: str) -> None:
        if not self._is_failing:
            self._is_failing = True
            self._report(Event("fault", "listener", f"{self._listener.name} {how}"))
