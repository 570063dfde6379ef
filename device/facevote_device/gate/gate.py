"""The one way to the lock: decide, log, check again, unlock, announce."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from facevote_access.card_digests import of_read
from facevote_access.credentials import Credential, Face, Key, Remote
from facevote_access.decide import Context, Decision, decide
from facevote_access.events import Code, Event
from facevote_access.keys import KeyKind, key_digest
from facevote_access.open_messages import OpenState
from facevote_access.protocol import ShownCard
from facevote_access.signs import Shown
from facevote_device.audit.journal import Entry
from facevote_device.gate.current_rules import CurrentRules
from facevote_device.gate.factors import FactorTracker
from facevote_device.gate.learner import Learner
from facevote_device.gate.reporter import Reporter
from facevote_device.gate.standing import StandingOpen
from facevote_device.gate.unknown_keys import UnknownKeys
from facevote_device.hardware.doorway import Doorway
from facevote_device.state.sighting_queue import SightingQueue
from facevote_device.system.clock import Clock

NO_LOG = Event("denied", "log", "the audit log cannot be written")
NO_LOCK = Event("denied", "gpio", "the lock cannot be driven")


class Gate:
    """The door's `Entrance`. Any thread may call it."""

    def __init__(
        self,
        rules: CurrentRules,
        factors: FactorTracker,
        reporter: Reporter,
        doorway: Doorway,
        standing: StandingOpen,
        clock: Clock,
        view_faults: Callable[[], Collection[Code]],
    ) -> None:
        self._rules, self.factors, self._reporter = rules, factors, reporter
        self._doorway, self._clock, self._view_faults = doorway, clock, view_faults
        self._standing, self._causes = standing, standing.causes
        self._journal, self._signboard = reporter.journal, reporter.signboard
        self.unknown_keys, self.sightings = UnknownKeys(), SightingQueue()
        self.learner = Learner(rules, self._signboard, clock, self.sightings)
        self._opening: list[Entry] = []  # the grants that are between the log and the lock
        self._taken_back = 0

    def would_count(self, credential: Credential) -> bool:
        decision = decide(self._rules.in_force, credential, self._clock.known_time())
        return decision.unlocks or decision.wants is not None

    def offer(
        self, kind: KeyKind, text: str, bits: int | None = None, is_way_out: bool = False
    ) -> None:
        keys = self._rules.in_force.keys
        if kind != "card":
            self.present(Key(kind, key_digest(kind, text, keys.salt), is_way_out))
            return
        card = of_read(text, bits, keys.salt)
        digest = keys.digest_of_card(card)
        shown = ShownCard(card.read, "", self._clock.calendar().timestamp(), card.number)
        self.factors.show_card(shown, is_known=digest in keys.people)
        self.present(Key(kind, digest, is_way_out))

    def refuse_pin(self, text: str, refusal: Event) -> None:
        rules = self._rules.in_force
        pin = Key("pin", key_digest("pin", text, rules.keys.salt))
        self.factors.notice_duress(rules, pin)
        self.learner.hear_duress(pin)
        self._causes.notice_duress(pin)
        self._refuse(pin, refusal)

    def present(self, credential: Credential) -> bool:
        is_admitted = self._answer(credential)
        if isinstance(credential, Face) and credential.person:
            # This member's wait is over, so a request that still stands is for someone else.
            self._signboard.resume_asking()
        elif is_admitted and isinstance(credential, Key) and _is_members_way_in(credential):
            self._signboard.pause_asking()
        return is_admitted

    def ask_for_turn(self, is_wanted: bool) -> None:
        if is_wanted:
            self.factors.begin_wait_for_turn()
        self._signboard.ask_for_turn(is_wanted)

    def is_asking_for_turn(self) -> bool:
        return self._signboard.is_asking_for_turn

    def sign(self) -> Shown | None:
        return self._signboard.current()

    def conditions(self) -> frozenset[Code]:
        standing = {*self._view_faults(), *self._doorway.alarms}
        if self._rules.in_force.is_locked_down:
            standing.add("locked-down")
        if self.factors.is_paused:
            standing.add("pin-paused")
        return frozenset(standing)

    def is_unlocked(self) -> bool:
        return self._doorway.is_unlocked

    def is_open(self) -> bool | None:
        return self._doorway.is_open

    def relock(self) -> None:
        if self._standing.is_wanted:  # or the lock would open again at once
            self.lock_now("locked remotely")
        self._doorway.lock("remote")

    def hold(self, command: Remote, minutes: float, age: float = 0) -> bool:
        return self._standing.hold(command, minutes, age)

    def lock_now(self, reason: str) -> None:
        self._standing.lock_now(reason)

    def open_state(self) -> OpenState:
        return self._standing.state()

    def ring(self, code: Code) -> None:
        self._reporter.doorbell.ring(code)

    def report(self, event: Event) -> None:
        self._reporter.report(event)

    def mark(self) -> int | None:
        """Between two equal marks, the log holds no grant that is about to be taken back."""
        if self._opening or self._standing.is_opening or self._journal.owes_correction:
            return None
        return self._taken_back + self._standing.taken_back

    def _answer(self, credential: Credential) -> bool:
        self._causes.notice_duress(credential)
        judgement = self.factors.judge(self._rules.in_force, credential)
        if judgement is None:
            return False
        decision, context = judgement
        has_opened = self._carry_out(credential, decision, context)
        if has_opened:
            self._causes.notice_grant(decision.event)
            self.learner.hear_grant(decision.event, (*context.earlier, credential))
        if isinstance(credential, Key):
            self.learner.hear_key(credential, decision, has_opened)
        return has_opened

    def _carry_out(self, credential: Credential, decision: Decision, context: Context) -> bool:
        if decision.wants:
            self._signboard.show(decision.wants)
            return False
        if not decision.unlocks:
            self._refuse(credential, decision.event)
            return False
        if refusal := self._recheck(credential, context):
            self.factors.refund(decision.event)
            self.report(_refused(decision.event, refusal))
            return False
        entry = Entry(self._reporter.record(decision.event))
        self._opening.append(entry)
        try:
            return self._open(entry, credential, context)
        finally:
            self._opening.remove(entry)

    def _refuse(self, credential: Credential, refusal: Event) -> None:
        record, rules = self._reporter.record(refusal), self._rules.in_force
        if isinstance(credential, Key) and credential.kind != "pass":
            is_known = credential.digest in rules.keys.people
            if rules.site and not is_known:
                self.unknown_keys.add(record.time, credential.digest)
        self._reporter.publish(record)

    def _open(self, entry: Entry, credential: Credential, context: Context) -> bool:
        grant, refusal = entry.record, None

        def may_open() -> bool:
            nonlocal refusal
            refusal = self._recheck(credential, context)
            return refusal is None

        if not self._journal.commit(entry):
            self._take_back(entry, NO_LOG)
            return False
        announce = partial(self._reporter.announce, grant)
        if not self._doorway.unlock(grant.event.code, may_open, announce):
            self._take_back(entry, refusal or NO_LOCK)
            return False
        return True

    def _recheck(self, credential: Credential, context: Context) -> Event | None:
        """Return why a grant no longer holds. The rules may have changed since it was decided."""
        now = self._clock.known_time()
        for rules in (self._rules.newest(), self._rules.in_force):
            decision = decide(rules, credential, now, context)
            if not decision.unlocks:
                return decision.event
        return self._causes.refusal_in_a_fire() if isinstance(credential, Remote) else None

    def _take_back(self, entry: Entry, refusal: Event) -> None:
        """Correct a logged grant. The lock stayed shut, so nothing may say otherwise."""
        grant = entry.record
        record = replace(grant, event=_refused(grant.event, refusal))
        self._journal.correct(entry, record)
        self._taken_back += 1
        self.factors.refund(grant.event)
        self._reporter.announce(record)


def _is_members_way_in(key: Key) -> bool:
    return key.kind != "pass" and not key.is_way_out


def _refused(grant: Event, refusal: Event) -> Event:
    """Return the refusal, with all that the grant knew of the visitor."""
    return replace(grant, kind="denied", code=refusal.code, reason=refusal.reason)
