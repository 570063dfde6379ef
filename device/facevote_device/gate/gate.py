"""The one way to the lock: decide, log, unlock, announce."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from facevote_access.credentials import Credential, Face, Key
from facevote_access.decide import decide
from facevote_access.events import Code, Event, Record
from facevote_access.keys import KeyKind, card_ending, key_digest
from facevote_access.protocol import ShownCard
from facevote_access.rules import Rules
from facevote_access.signs import Shown
from facevote_device.audit.journal import Entry, Journal
from facevote_device.gate.factors import FactorTracker
from facevote_device.gate.signboard import Signboard
from facevote_device.hardware.locks.driver import LockDriver
from facevote_device.integrations.listeners import Delivery
from facevote_device.integrations.speaker import RunningSpeaker
from facevote_device.state.counters import Remembered
from facevote_device.system.clock import Clock


class Gate:
    """Any thread may call it."""

    def __init__(self, rules: Rules, model: str, clock: Clock, memory: Remembered) -> None:
        self.rules, self.model, self._clock = rules, model, clock
        self.journal, self.factors = Journal(self.report), FactorTracker(memory, clock, self.report)
        self.lacks_spoof_check = False  # the door sets it, with the rules and the model
        self.lock: LockDriver | None = None
        self.deliveries: tuple[Delivery, ...] = ()
        self.speaker: RunningSpeaker | None = None
        self.view_faults: Callable[[], Mapping[Code, str]] = dict  # each with its cause
        self._signboard = Signboard(clock, self._prompt)
        self._opening: list[Entry] = []
        self._taken_back = 0

    def would_count(self, credential: Credential) -> bool:
        decision = decide(self.rules, credential, self._clock.known_time())
        return decision.unlocks or decision.wants is not None

    def offer(self, kind: KeyKind, text: str) -> None:
        key = Key(kind, key_digest(kind, text, self.rules.keys.salt))
        if kind == "card" and key.digest not in self.rules.keys.people:
            card = ShownCard(key.digest, card_ending(text), self._clock.calendar().timestamp())
            self.factors.store(lambda: self.factors.memory.show_card(card))
        self.present(key)

    def present(self, credential: Credential) -> bool:
        is_admitted = self._answer(credential)
        if isinstance(credential, Face) and credential.person:
            # This member's wait is over, so a request that still stands is for someone else.
            self._signboard.resume_asking()
        elif is_admitted and isinstance(credential, Key) and credential.kind != "pass":
            self._signboard.pause_asking()
        return is_admitted

    def _answer(self, credential: Credential) -> bool:
        if not (decision := self.factors.weigh(self.rules, credential)):
            return False
        if decision.wants:
            self._signboard.show(decision.wants)
            return False
        if not decision.unlocks:
            self.report(decision.event)
            return False
        self._opening.append(entry := Entry(self._record(decision.event)))
        try:
            return self._open(entry)
        finally:
            self._opening.remove(entry)

    def _open(self, entry: Entry) -> bool:
        record = entry.record
        if not self.journal.commit(entry):
            return self._take_back(entry, "log", "the audit log cannot be written")
        if not (self.lock and self.lock.unlock(record.event.code, lambda: self._announce(record))):
            return self._take_back(entry, "gpio", "the lock cannot be driven")
        return True

    def ask_for_turn(self, is_wanted: bool) -> None:
        if is_wanted:
            self.factors.begin_wait_for_turn()
        self._signboard.ask_for_turn(is_wanted)

    def is_asking_for_turn(self) -> bool:
        return self._signboard.is_asking_for_turn

    def sign(self) -> Shown | None:
        return self._signboard.current()

    def mark(self) -> int | None:
        """Between two equal marks, the log holds no grant that is about to be taken back."""
        return None if self._opening or self.journal.owes_correction else self._taken_back

    def conditions(self) -> frozenset[Code]:
        others: dict[Code, object] = {
            "locked-down": self.rules.is_locked_down,
            "pin-paused": self.factors.memory.guesses.paused,
        }
        alarms = self.lock.state.alarms if self.lock else ()
        holding = (code for code, holds in others.items() if holds)
        return frozenset([*self.view_faults(), *alarms, *holding])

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
        self._taken_back += 1
        self.factors.refund(refusal)
        self._announce(record)
        return False

    def _announce(self, record: Record) -> None:
        if record.event.kind == "denied":
            # How close a stranger came, and to whom, would tell them what to try next.
            record = replace(record, event=replace(record.event, score=None, nearest=None))
            self._signboard.show("refused")
        elif record.event.kind in ("granted", "remote"):
            self._signboard.show("granted")
        for delivery in self.deliveries:
            delivery.send(record)

    def _prompt(self, is_turn_wanted: bool) -> None:
        if speaker := self.speaker:
            speaker.prompt(is_turn_wanted)
        for delivery in self.deliveries:
            delivery.prompt(is_turn_wanted)

    def _record(self, event: Event) -> Record:
        when = self._clock.calendar().astimezone(self.rules.own.zone)
        record = Record(event, when, self.model, self._clock.is_replay, self._clock.frame)
        if event.pass_id or not self.rules.site:
            return replace(record, person_id=event.pass_id)
        person, nearest = (self.rules.ids.get(name or "") for name in (event.person, event.nearest))
        if event.nearest and not nearest:  # erased or renamed during this visit
            record = replace(record, event=replace(event, nearest=None, score=None, snapshot=None))
        return replace(record, person_id=person, nearest_id=nearest)
