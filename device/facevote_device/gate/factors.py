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
from facevote_access.protocol import ShownCard
from facevote_access.redaction import name_hash
from facevote_access.rules import Rules
from facevote_access.signs import WITHIN
from facevote_device.state.counters import Remembered
from facevote_device.system.clock import Clock
from facevote_models.errors import FacevoteError

GOING_IN = 5.0  # seconds after a grant in which that face begins nothing new


class Waiting(NamedTuple):
    """A first factor that waits for its second."""

    credential: Face | Key
    decision: Decision
    since: float

    @property
    def person(self) -> str | None:
        return self.decision.event.person


class Judgement(NamedTuple):
    decision: Decision
    context: Context  # what it was decided with, so that it can be decided again


class FactorTracker:
    """Any thread may call it."""

    def __init__(self, counters: Remembered, clock: Clock, report: Report) -> None:
        self._counters, self._clock, self._report = counters, clock, report
        self._waiting: list[Waiting] = []
        self._last_admitted: str | None = None
        self._last_admitted_at = 0.0
        self._entered_by_key: dict[str, float] = {}  # when each member last did
        self._turn_asked_at: float | None = None
        self._guard = threading.RLock()

    @property
    def awaited(self) -> Waiting | None:
        """The latest first factor that still waits."""
        return next(reversed(self._waiting), None)

    @property
    def is_paused(self) -> bool:
        return bool(self._counters.guesses.paused)

    @property
    def shown_card(self) -> ShownCard | None:
        """The card that nobody has, if one was shown just now."""
        return self._counters.cards.unknown

    @property
    def known_card(self) -> ShownCard | None:
        return self._counters.cards.known

    def judge(self, rules: Rules, credential: Credential) -> Judgement | None:
        """Decide, and remember what follows. It is None if there is nothing to do or to say."""
        with self._guard:
            self.tick()
            now, context = self._clock.seconds(), self._context(rules, credential)
            decision = decide(rules, credential, self._clock.known_time(), context)
            person = decision.event.person
            self.notice_duress(rules, credential)
            if decision.event.code == "no-turn" and person and self._needs_no_turn(person):
                return None
            if decision.guessed:
                self._count_guess(decision, now)
            elif decision.wants and isinstance(credential, Face | Key):
                if isinstance(credential, Face) and self._is_going_in(person, now):
                    return None
                self._waiting.append(Waiting(credential, decision, now))
            elif isinstance(credential, Key) and credential.is_way_out:
                pass  # it says nothing about whoever waits outside
            elif decision.unlocks and person and not decision.event.pass_id:
                self._waiting = [each for each in self._waiting if each.person != person]
                self._last_admitted, self._last_admitted_at = person, now
                if isinstance(credential, Key):
                    self._entered_by_key[person] = now
            return Judgement(self._spend(rules, credential, decision), context)

    def notice_duress(self, rules: Rules, credential: Credential) -> None:
        """Raise a duress PIN's alarm, whatever the decision. The visitor sees no sign of it."""
        if isinstance(credential, Key) and credential.digest in rules.keys.duress:
            self._report(Event("alarm", "duress", "a duress PIN", whose(rules, credential)))

    def refund(self, grant: Event) -> None:
        """Undo what a grant used up, since the lock stayed shut."""
        with self._guard:
            self._entered_by_key.pop(grant.person or "", None)
            pass_id = grant.pass_id
            if pass_id and self._counters.has_spent(pass_id):
                self._store(lambda: self._counters.spend(pass_id, False))

    def tick(self) -> None:
        """Refuse whoever's second factor has not come in time."""
        with self._guard:
            now = self._clock.seconds()
            with suppress(FacevoteError):
                self._counters.tick(now)
            if not self._waiting:
                return
            late = {each.person: each for each in self._waiting if now - each.since > WITHIN}
            self._waiting = [each for each in self._waiting if now - each.since <= WITHIN]
            for person in late.keys() - {each.person for each in self._waiting}:
                self._report(late[person].decision.event)

    def begin_wait_for_turn(self) -> None:
        self._turn_asked_at = self._clock.seconds()

    def show_card(self, card: ShownCard, is_known: bool) -> None:
        """Remember a card for a while, so that it can be given to someone, or its holder found."""
        with self._guard:
            self._store(lambda: self._counters.cards.add(card, is_known, self._clock.seconds()))

    def forget_departed(self, rules: Rules) -> None:
        """Drop the first factors of whoever has left, so that no erased name reaches the log."""
        with self._guard:
            self._waiting = [each for each in self._waiting if each.person in rules.ids]

    def forgive(self) -> None:
        """End the pause after wrong PINs."""
        with self._guard:
            self._counters.guesses.forgive()

    def _is_going_in(self, person: str | None, now: float) -> bool:
        return person == self._last_admitted and now - self._last_admitted_at < GOING_IN

    def _needs_no_turn(self, person: str) -> bool:
        """Say whether this member used a PIN or a card instead, or is being asked for one."""
        wanted = [each.decision.wants for each in self._waiting if each.person == person]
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
            return Context(used=[guest.id] if self._counters.has_spent(guest.id) else [])
        names = [ANYONE, *(each.person for each in self._waiting if each.person)]
        paused = self._counters.guesses.paused
        return Context(earlier, {name for name in names if _account(name) in paused})

    def _count_guess(self, decision: Decision, now: float) -> None:
        """Count a wrong PIN, and store that before the visitor learns that it was wrong."""
        has_begun_pausing = self._counters.guesses.add(map(_account, decision.guessed), now)
        self._store(self._counters.keep_guesses)
        if has_begun_pausing:
            reason = f"many wrong PINs: each now pauses the keypad for up to {PAUSE:g} s"
            self._report(Event("alarm", "pin-guessing", reason, decision.event.person))

    def _spend(self, rules: Rules, credential: Credential, decision: Decision) -> Decision:
        """Use up a one-use pass. If that cannot be stored, the pass is refused."""
        guest = rules.keys.guests.get(credential.digest) if isinstance(credential, Key) else None
        if not (guest and guest.is_single and decision.unlocks):
            return decision
        if self._store(lambda: self._counters.spend(guest.id)):
            return decision
        reason = "the door cannot note that the pass is used"
        return Decision(False, replace(decision.event, kind="denied", code="state", reason=reason))

    def _store(self, write: Callable[[], None]) -> bool:
        try:
            write()
        except (OSError, FacevoteError) as error:
            self._report(Event("fault", "state", f"cannot write the door's state: {error}"))
            return False
        return True


def _account(name: str) -> str:
    """Return what a person's wrong PINs are stored under, which is never their name."""
    return ANYONE if name == ANYONE else name_hash(name)
