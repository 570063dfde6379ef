"""Telling of a door's events: to the log, to the visitor and to the listeners."""

from dataclasses import replace

from facevote_access.events import Event, Record
from facevote_device.audit.journal import Journal
from facevote_device.gate.current_rules import CurrentRules
from facevote_device.gate.doorbell import Doorbell
from facevote_device.gate.signboard import Signboard
from facevote_device.integrations.listeners import Listeners
from facevote_device.system.clock import Clock


class Reporter:
    """Any thread may call it, and it never waits."""

    def __init__(self, rules: CurrentRules, clock: Clock) -> None:
        self._rules, self._clock = rules, clock
        self.journal = Journal(self.report)
        self.listeners = Listeners(self.report)
        self.signboard = Signboard(clock, self.listeners.prompt, self.listeners.ask_for_key)
        self.doorbell = Doorbell(clock, self.report)

    def report(self, event: Event) -> None:
        self.publish(self.record(event))

    def publish(self, record: Record) -> None:
        """Log a record, and announce it."""
        self.journal.note(record)
        self.announce(record)

    def announce(self, record: Record) -> None:
        if record.event.kind == "denied":
            # How close a stranger came, and to whom, would tell them what to try next.
            record = replace(record, event=replace(record.event, score=None, nearest=None))
            self.signboard.show("refused")
        elif record.event.kind in ("granted", "remote"):
            self.signboard.show("granted")
        elif record.event.kind == "ring":
            self.signboard.show_ring()
        self.listeners.send(record)

    def record(self, event: Event) -> Record:
        """Return the event with its time, its model and the console's ids of its people."""
        setup, clock = self._rules.setup, self._clock
        rules = setup.rules
        when = clock.calendar().astimezone(rules.own.zone)
        record = Record(event, when, setup.recognizer.id, clock.is_replay, clock.frame)
        if event.pass_id or not rules.site:
            return replace(record, person_id=event.pass_id)
        person_id = rules.ids.get(event.person or "")
        nearest_id = rules.ids.get(event.nearest or "")
        if event.nearest and not nearest_id:  # erased or renamed during this visit
            event = replace(event, nearest=None, score=None, snapshot=None)
        return replace(record, event=event, person_id=person_id, nearest_id=nearest_id)
