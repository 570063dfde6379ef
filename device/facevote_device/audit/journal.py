"""Passing events to the audit log in order, on a thread of its own.

What cannot be written waits in memory, and is written once the log works again.
"""

import threading
import time
from collections import deque
from dataclasses import dataclass, field
from itertools import islice

from facevote_access.events import Event, Record, Report
from facevote_device.audit.writer import LogWriter

COMMIT_TIMEOUT = 2.0  # seconds; a door that opens later than this opens for whoever came next
RETRY_EVERY = 1.0  # seconds; an idle log is checked as often
STUCK_AFTER = 5.0  # seconds that an event has waited
MAX_WAITING = 2000  # events


@dataclass(eq=False)
class Entry:
    record: Record
    must_sync: bool = False
    row: int | None = None  # once it is written
    is_corrected: bool = False
    made_at: float = field(default_factory=time.monotonic)


class Journal:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._writer: LogWriter | None = None
        self._waiting: deque[Entry] = deque()
        self._changed = threading.Condition()
        self._failures = 0
        self.is_failing = self._has_news = self._is_closing = False
        self._thread = threading.Thread(target=self._run, name="journal", daemon=True)

    def use(self, writer: LogWriter) -> None:
        is_first, self._writer = self._writer is None, writer
        if is_first:
            self._thread.start()

    def note(self, record: Record) -> None:
        """Have the record written. It never waits."""
        self._add(Entry(record))

    def commit(self, entry: Entry) -> bool:
        """Say whether it reached the disk in time. If not, it still may, so correct it."""
        with self._changed:
            failures, entry.must_sync = self._failures, True
            self._add(entry)
            is_answered = self._changed.wait_for(
                lambda: entry.row is not None or self._failures > failures, COMMIT_TIMEOUT
            )
            is_written = entry.row is not None
        if not is_answered:
            self._report(Event("fault", "log", "the audit log is slow: kept locked"))
        return is_written

    def correct(self, entry: Entry, record: Record) -> None:
        """Put `record` in the entry's place, whether or not that is written yet."""
        with self._changed:
            entry.record, entry.must_sync, entry.is_corrected = record, False, True
            if entry not in self._waiting:
                self._waiting.appendleft(entry)
            self._wake()

    @property
    def owes_correction(self) -> bool:
        with self._changed:
            return any(entry.is_corrected for entry in self._waiting)

    @property
    def is_writing(self) -> bool:
        """It is False while the log fails, and while a write hangs."""
        with self._changed:
            waited = time.monotonic() - self._waiting[0].made_at if self._waiting else 0
            return waited < STUCK_AFTER and not self.is_failing

    def close(self) -> None:
        with self._changed:
            self._is_closing = True
            self._wake()
        if self._thread.is_alive():
            self._thread.join()

    def _add(self, entry: Entry) -> None:
        with self._changed:
            self._waiting.append(entry)
            if len(self._waiting) > MAX_WAITING:
                self._drop_oldest()
            self._wake()

    def _drop_oldest(self) -> None:
        """Make room in memory. Alarms may fill half of it before any of them is dropped."""
        for entry in islice(self._waiting, MAX_WAITING // 2 + 1):
            if entry.record.event.kind != "alarm":
                self._waiting.remove(entry)
                return
        self._waiting.popleft()

    def _wake(self) -> None:
        self._has_news = True
        self._changed.notify_all()

    def _run(self) -> None:
        is_last = False
        while not is_last:
            with self._changed:
                self._changed.wait_for(lambda: self._has_news, RETRY_EVERY)
                self._has_news, is_last = False, self._is_closing
            try:
                self._write_all()
            except Exception as error:  # were this thread to die, nothing more would be logged
                self._fail(error)

    def _write_all(self) -> None:
        writer = self._writer
        assert writer
        while True:
            while self._write_one(writer):
                if self.is_failing:
                    self.is_failing = False
                    self._report(Event("recovered", "log", "audit log"))
            writer.tidy()
            if not self._waiting:
                return

    def _write_one(self, writer: LogWriter) -> bool:
        with self._changed:
            if not self._waiting:
                return False
            entry = self._waiting[0]
            record = entry.record
        row = writer.put(record, entry.row, entry.must_sync)
        with self._changed:
            entry.row = row
            if entry.record is record and entry in self._waiting:  # or it was corrected meanwhile
                self._waiting.remove(entry)
            self._changed.notify_all()
        return True

    def _fail(self, error: Exception) -> None:
        if not self.is_failing:
            self.is_failing = True
            self._report(Event("fault", "log", str(error)))
        with self._changed:
            self._failures += 1
            self._changed.notify_all()
