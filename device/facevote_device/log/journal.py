"""Passing events to the audit log and to listeners, in order, off the door's own threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from facevote_device.events import Event, Record
from facevote_device.log.audit import AuditLog, LogError

Listener = Callable[[Record], None]
COMMIT_TIMEOUT = 2.0  # seconds; a door that opens later than this opens for whoever came next


class Journal:
    def __init__(self, log: AuditLog, listeners: list[Listener]) -> None:
        self.listeners = listeners
        self._log = log
        self._is_failing = False
        # Apart, so that a stalled terminal cannot hold up the log, nor so a grant.
        self._writer, self._teller = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    def note(self, record: Record) -> None:
        """Never waits."""
        self._writer.submit(self._write, record, is_needed=False)

    def commit(self, record: Record) -> bool:
        """Whether the record is on disk. If not, listeners hear of a refusal in its place."""
        try:
            return self._writer.submit(self._write, record, is_needed=True).result(COMMIT_TIMEOUT)
        except TimeoutError:
            self.note(replace(record, event=Event("fault", "the audit log is slow: kept locked")))
            return False

    def tidy(self) -> None:
        if self._log.prune_is_due:
            self._writer.submit(self._log.prune)

    def close(self) -> None:
        self._writer.shutdown()
        self._teller.shutdown()
        self._log.close()

    def _write(self, record: Record, is_needed: bool) -> bool:
        try:
            self._log.append(record)
        except LogError as error:
            if not self._is_failing:
                self._tell(replace(record, event=Event("fault", str(error))))
            self._is_failing = True
            refusal = replace(record.event, kind="denied", reason="the audit log cannot be written")
            self._tell(replace(record, event=refusal) if is_needed else record)
            return False
        self._tell(record)
        if self._is_failing:
            self._is_failing = False
            self._write(replace(record, event=Event("recovered", "audit log")), is_needed=False)
        return True

    def _tell(self, record: Record) -> None:
        self._teller.submit(self._deliver, record)

    def _deliver(self, record: Record) -> None:
        for listener in self.listeners:
            with suppress(OSError):  # a closed terminal must not stop a door
                listener(record)
