"""What `decide` cannot keep for itself: first factors, recent entries, wrong PINs, spent passes."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from facevote_access.credentials import Credential, Face, Key
from facevote_access.decide import Context, Decision, decide, whose
from facevote_access.events import Event, Report
from facevote_access.guessing import ANYONE, PAUSE
from facevote_access.redaction import name_hash
from facevote_access.rules import Rules
from facevote_access.signs import WITHIN
from facevote_device.state.counters import Remembered
from facevote_device.system.clock import Clock
from facevote_models.errors import FacevoteError

GOING_IN = 5.0  # seconds after a grant in which that face begins nothing new


class Waiting(NamedTuple):
    credential: Face | Key
    decision: Decision
    since: float


class FactorTracker:
    """Any thread may call it."""

    def __init__(self, memory: Remembered, clock: Clock, report: Report) -> None:
        self.memory, self._clock, self._report = memory, clock, report
        self._waiting: list[Waiting] = []
        self._granted: tuple[str | None, float] = None, 0.0
        self._entered_by_key: dict[str, float] = {}  # when each member last did
        self._turn_asked_at: float | None = None
        self._guard = threading.RLock()

    def weigh(self, rules: Rules, credential: Credential) -> Decision | None:
        """None if there is nothing to do or to say."""
        with self._guard:
            self.tick()
            now, context = self._clock.seconds(), self._context(rules, credential)
            decision = decide(rules, credential, self._clock.known_time(), context)
            person = decision.event.person
            if isinstance(credential, Key) and credential.digest in rules.keys.duress:
                # Whatever comes of it, and with no sign at the door.
                self._report(Event("alarm", "duress", "a duress PIN", whose(rules, credential)))
            if decision.event.code == "no-turn" and person and self._needs_no_turn(person):
                return None
            if decision.guessed:
                self._count(decision, now)
            elif decision.wants and isinstance(credential, Face | Key):
                is_going_in = self._granted[0] == person and now - self._granted[1] < GOING_IN
                if is_going_in and isinstance(credential, Face):
                    return None
                self._waiting.append(Waiting(credential, decision, now))
            elif decision.unlocks and person and not decision.event.pass_id:
                self._waiting = [x for x in self._waiting if x.decision.event.person != person]
                self._granted = person, now
                if isinstance(credential, Key):
                    self._entered_by_key[person] = now
            return self._spend(rules, credential, decision)

    def begin_wait_for_turn(self) -> None:
        self._turn_asked_at = self._clock.seconds()

    def _needs_no_turn(self, person: str) -> bool:
        """Say whether this member used a PIN or a card instead, or is being asked for one."""
        wanted = [x.decision.wants for x in self._waiting if x.decision.event.person == person]
        if wanted and wanted[-1] != "face":
            return True
        entered_at, asked_at = self._entered_by_key.get(person), self._turn_asked_at
        if entered_at is None or asked_at is None:
            return False
        # The camera may name someone only as they go in.
        return entered_at > asked_at - GOING_IN

    def _context(self, rules: Rules, credential: Credential) -> Context:
        earlier = tuple(each.credential for each in self._waiting)
        if not isinstance(credential, Key):
            return Context(earlier)
        if guest := rules.keys.guests.get(credential.digest):
            return Context(used=[guest.id] if self.memory.has_spent(guest.id) else [])
        names = ANYONE, *(each.decision.event.person or "" for each in self._waiting)
        return Context(earlier, {x for x in names if _account(x) in self.memory.guesses.paused})

    def _count(self, decision: Decision, now: float) -> None:
        """It is stored before the visitor learns that the PIN was wrong."""
        is_news = self.memory.guesses.add(map(_account, decision.guessed), now)
        self.store(self.memory.keep_guesses)
        if is_news:
            reason = f"many wrong PINs: each now pauses the keypad for up to {PAUSE:g} s"
            self._report(Event("alarm", "pin-guessing", reason, decision.event.person))

    def _spend(self, rules: Rules, credential: Credential, decision: Decision) -> Decision:
        guest = rules.keys.guests.get(credential.digest) if isinstance(credential, Key) else None
        if not (guest and guest.is_single and decision.unlocks):
            return decision
        if self.store(lambda: self.memory.spend(guest.id)):
            return decision
        reason = "the door cannot note that the pass is used"
        return Decision(False, replace(decision.event, kind="denied", code="state", reason=reason))

    def refund(self, event: Event) -> None:
        """The lock stayed shut."""
        with self._guard:
            self._entered_by_key.pop(event.person or "", None)
            if (id := event.pass_id) and self.memory.has_spent(id):
                self.store(lambda: self.memory.spend(id, False))

    def store(self, write: Callable[[], None]) -> bool:
        try:
            write()
        except (OSError, FacevoteError) as error:
            self._report(Event("fault", "state", f"cannot write the door's state: {error}"))
            return False
        return True

    def tick(self) -> None:
        """Refuses whoever's second factor has not come."""
        with self._guard:
            now = self._clock.seconds()
            with suppress(FacevoteError):
                self.memory.tick(now)
            late = {x.decision.event.person: x for x in self._waiting if now - x.since > WITHIN}
            self._waiting = [each for each in self._waiting if now - each.since <= WITHIN]
            for person in late.keys() - {each.decision.event.person for each in self._waiting}:
                self._report(late[person].decision.event)

    def forget_departed(self, rules: Rules) -> None:
        """An erased name must not reach the log."""
        with self._guard:
            self._waiting = [x for x in self._waiting if x.decision.event.person in rules.ids]

    @property
    def awaited(self) -> Waiting | None:
        return next(reversed(self._waiting), None)

    def forgive(self) -> None:
        with self._guard:
            self.memory.guesses.forgive()


def _account(name: str) -> str:
    return name and name_hash(name)
