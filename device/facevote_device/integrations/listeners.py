"""The one interface for whatever hears of a door's events, and their delivery."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from queue import Queue
from typing import Literal, Protocol, runtime_checkable

from facevote_access.events import Event, Record, Report

MAX_WAITING = 10_000  # events for one listener
SLOW = 5.0  # seconds over one event
CLOSING_WAIT = 2.0  # seconds for a listener of a live door to hear what is left for it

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


@runtime_checkable
class KeyAsker(Protocol):
    """A listener that can also tell the visitor to use their PIN or their card."""

    def ask_for_key(self) -> None:
        """Called in order with the events."""


class Delivery:
    """A thread and a queue for one listener, so that it holds up neither the door nor another."""

    def __init__(self, listener: Listener, report: Report) -> None:
        self._listener, self._report = listener, report
        self._waiting: Queue[Record | bool | Literal["key"] | None] = Queue()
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

    def ask_for_key(self) -> None:
        if isinstance(self._listener, KeyAsker) and self._waiting.qsize() < MAX_WAITING:
            self._waiting.put("key")

    def check(self) -> None:
        since = self._busy_since
        if since is not None and time.monotonic() - since > SLOW:
            self._fail("is not keeping up")

    def close(self, patience: float | None) -> None:
        """Wait up to `patience` seconds for the listener to hear the rest. None is no limit."""
        self._waiting.put(None)
        self._thread.join(patience)

    def _run(self) -> None:
        while (item := self._waiting.get()) is not None:
            self._busy_since = time.monotonic()
            try:
                if isinstance(item, Record):
                    self._listener.hear(item)
                elif isinstance(item, bool) and isinstance(self._listener, Prompter):
                    self._listener.prompt(item)
                elif isinstance(self._listener, KeyAsker):
                    self._listener.ask_for_key()
            except Exception as error:
                if not self._is_failing:
                    logger.warning("%s failed: %s", self._listener.name, error)
                self._fail(f"failed: {type(error).__name__}: {error}")
            else:
                # Hearing of its own fault proves nothing, and would go round for ever.
                if self._is_failing and isinstance(item, Record) and item.event.code != "listener":
                    self._is_failing, self._busy_since = False, None
                    self._report(Event("recovered", "listener", self._listener.name))
            self._busy_since = None

    def _fail(self, how: str) -> None:
        if not self._is_failing:
            self._is_failing = True
            self._report(Event("fault", "listener", f"{self._listener.name} {how}"))


class Listeners:
    """All who listen to a door just now. One thread adds and removes them, and any may send."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._deliveries: tuple[Delivery, ...] = ()
        self._prompters: tuple[Prompter, ...] = ()

    @contextmanager
    def delivering_to(self, listener: Listener, patience: float | None) -> Iterator[None]:
        """Deliver events and prompts within the block. `patience` is as for `Delivery.close`."""
        delivery = Delivery(listener, self._report)
        self._deliveries += (delivery,)
        try:
            with self.prompting(delivery):
                yield
        finally:
            self._deliveries = tuple(each for each in self._deliveries if each is not delivery)
            delivery.close(patience)

    @contextmanager
    def prompting(self, prompter: Prompter) -> Iterator[None]:
        """Pass prompts straight on within the block. The prompter must never wait."""
        self._prompters += (prompter,)
        try:
            yield
        finally:
            self._prompters = tuple(each for each in self._prompters if each is not prompter)

    def send(self, record: Record) -> None:
        for delivery in self._deliveries:
            delivery.send(record)

    def prompt(self, is_turn_wanted: bool) -> None:
        for prompter in self._prompters:
            prompter.prompt(is_turn_wanted)

    def ask_for_key(self) -> None:
        for delivery in self._deliveries:
            delivery.ask_for_key()

    def check(self) -> None:
        """Report each listener that is not keeping up."""
        for delivery in self._deliveries:
            delivery.check()
