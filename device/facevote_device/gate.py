"""The one way to the lock: decide, log, unlock, announce."""

from dataclasses import replace

from facevote_device.access.credentials import Credential
from facevote_device.access.decide import decide
from facevote_device.access.rules import Rules
from facevote_device.events import Code, Event, Record
from facevote_device.integrations.listeners import Delivery
from facevote_device.lock.driver import LockDriver
from facevote_device.log.journal import Entry, Journal
from facevote_device.system.clock import Clock


class Gate:
    """Any thread may call it."""

    def __init__(self, rules: Rules, model: str, clock: Clock) -> None:
        self.rules, self.model, self._clock = rules, model, clock
        self.journal = Journal(self.report)
        self.lock: LockDriver | None = None
        self.deliveries: tuple[Delivery, ...] = ()

    def would_pass(self, credential: Credential) -> bool:
        return decide(self.rules, credential, self._clock.calendar()).unlocks

    def present(self, credential: Credential) -> bool:
        unlocks, event = decide(self.rules, credential, self._clock.calendar())
        if not unlocks:
            self.report(event)
            return False
        entry = Entry(record := self._record(event))
        if not self.journal.commit(entry):
            return self._take_back(entry, "log", "the audit log cannot be written")
        if not (self.lock and self.lock.unlock(event.code, lambda: self._announce(record))):
            return self._take_back(entry, "gpio", "the lock cannot be driven")
        return True

    def relock(self) -> None:
        if self.lock:
            self.lock.lock("remote")

    def switch_lamp(self, is_lit: bool) -> None:
        if self.lock:
            self.lock.switch_lamp(is_lit)

    def report(self, event: Event) -> None:
        self.journal.note(record := self._record(event))
        self._announce(record)

    def _take_back(self, entry: Entry, code: Code, reason: str) -> bool:
        """The lock stayed shut, so neither the log nor a listener may say otherwise."""
        refusal = replace(entry.record.event, kind="denied", code=code, reason=reason)
        self.journal.correct(entry, record := replace(entry.record, event=refusal))
        self._announce(record)
        return False

    def _announce(self, record: Record) -> None:
        if record.event.kind == "denied":
            # How close a stranger came, and to whom, would tell them what to try next.
            record = replace(record, event=replace(record.event, score=None, nearest=None))
            if self.lock:
                self.lock.show_refusal()
        for delivery in self.deliveries:
            delivery.send(record)

    def _record(self, event: Event) -> Record:
        when = self._clock.calendar().astimezone(self.rules.zone)
        record = Record(event, when, self.model, self._clock.is_replay, self._clock.frame)
        if not (site := self.rules.site):
            return record
        person, nearest = (site.people.get(name or "") for name in (event.person, event.nearest))
        if event.nearest and not nearest:  # erased or renamed during this visit
            record = replace(record, event=replace(event, nearest=None, score=None, snapshot=None))
        return replace(record, person_id=person and person.id, nearest_id=nearest and nearest.id)
