"""The way to the lock for standing open: decide, log, check again, lease, and renew or end."""

import threading
from dataclasses import replace
from functools import partial

from facevote_access.credentials import Remote
from facevote_access.events import Code, Event
from facevote_access.open_messages import LONGEST_HOLD, OpenState
from facevote_access.standing_open import REASONS, Verdict
from facevote_device.audit.journal import Entry
from facevote_device.gate.causes import Causes, Hold
from facevote_device.gate.console_wait import ConsoleWait
from facevote_device.gate.reporter import Reporter
from facevote_device.hardware.lease import Lease
from facevote_device.system.clock import Clock

RETRY = 10.0  # seconds after a failure, since each try may keep the main thread waiting
BEGINNINGS: dict[Code, str] = {
    "open-hours": "the open hours have begun",
    "hold": "held open",
    "fire": "released by the fire input",
    "evacuation": "released for an evacuation",
}
ENDS: dict[Code, str] = {
    "open-hours": "the open hours are over",
    "hold": "the hold is over",
    "fire": "the release by the fire input is over",
    "evacuation": "the evacuation is over",
}
UNWATCHED = Event("locked", "crash", "the lock's watchdog has died")
NOT_YET = Event("denied", "hold", f"not held open: {REASONS['starting']}")
OVERTAKEN = Event("fault", "command-ignored", "ignored a hold that is older than the last locking")
NOT_OPENED = "it was ended meanwhile, or the lock did not answer"


class StandingOpen:
    """Any thread may call it, but only the main thread may `renew`, so that a hang locks it."""

    def __init__(self, causes: Causes, reporter: Reporter, lease: Lease, clock: Clock) -> None:
        self.causes, self._reporter, self._lease, self._clock = causes, reporter, lease, clock
        self.console_wait = ConsoleWait(clock)
        self._cause: Code = "open-hours"  # that was logged for the latest lease
        self._ends = 0  # the count of `causes` when that last held
        self._retry_at = float("-inf")
        self._opening = threading.Lock()  # held from the log to the lock
        self.taken_back = 0

    @property
    def is_opening(self) -> bool:
        """Say whether the log may hold an opening that is about to be taken back."""
        return self._opening.locked()

    @property
    def is_wanted(self) -> bool:
        """Say whether the door stands open, or is about to."""
        return self._lease.is_held or self._verdict_once_started().cause is not None

    def renew(self) -> None:
        """Keep the lease going while the rule says so, and begin or end it when that changes."""
        self._lease.renew(self._objection)
        if self._unlogged_cause() and self._may_try:
            with self._opening:
                self._open()
        self.causes.endings.keep()

    def hold(self, command: Remote, minutes: float, age: float = 0) -> bool:
        """Stand open for so long, in place of any earlier hold. Say whether the door does."""
        if not 0 < minutes <= LONGEST_HOLD:
            reason = f"ignored a hold, which must last over 0 and at most {LONGEST_HOLD} minutes"
            self._reporter.report(Event("fault", "command-ignored", reason))
            return False
        self._verdict()  # an ending that came before this hold must not end it
        ends, hold = self.causes.ends, Hold(command, self._clock.seconds() + minutes * 60)
        if refusal := self.causes.refusal_of_hold(command) or (self._is_starting and NOT_YET):
            self._reporter.report(refusal)
            return False
        if self.causes.last_end_at > self._clock.seconds() - age:
            self._reporter.report(OVERTAKEN)
            return False
        with self._opening:
            entry = self._commit(Event("remote", "hold", f"{command.reason}, for {minutes:g} min"))
            if not entry:
                return False
            announce = partial(self._reporter.announce, entry.record)
            if self.causes.begin_hold(hold, ends) and self._open():
                announce()
                return True
            self.causes.drop_hold()
            self._take_back(entry, self._verdict().obstacle)
            return False

    def lock_now(self, reason: str) -> None:
        """Shut the lock first, since the disk may be slow."""
        event = Event("locked", "lock-now", reason)
        self.causes.end_all(event)
        if not self._lease.shut(event):
            self._reporter.report(event)
        self._verdict()
        self.causes.endings.keep()

    def state(self) -> OpenState:
        verdict = self._verdict()
        cause = self._cause if self._lease.is_held else None
        is_fire = self.causes.fire.since is not None
        until = verdict.until and verdict.until.replace(microsecond=0)
        return OpenState(
            cause, until, verdict.is_waiting, verdict.is_ended, is_fire, verdict.obstacle
        )

    @property
    def _may_try(self) -> bool:
        return self._clock.seconds() >= self._retry_at

    @property
    def _is_starting(self) -> bool:
        return self.causes.fire.is_unknown or not self.console_wait.is_over

    def _verdict(self) -> Verdict:
        is_starting = self._is_starting  # first, so that the verdict has what ended the wait
        verdict = self._verdict_once_started()
        return Verdict(obstacle=verdict.obstacle or "starting") if is_starting else verdict

    def _verdict_once_started(self) -> Verdict:
        verdict = self.causes.verdict()
        if self.causes.endings.is_failing:
            return Verdict(obstacle="state")
        if not self._reporter.journal.is_writing:
            self.causes.drop_hold()
            return Verdict(obstacle="log")
        return verdict

    def _objection(self) -> Event | None:
        """Return why the lease must end, if it must. It is asked while the lock is guarded."""
        if self._lease.has_lost_watchdog:  # the next might fail too, and the lock would chatter
            self.causes.end_all(UNWATCHED)
        verdict, ends = self._verdict(), self._ends
        self._ends = self.causes.ends
        # One cause may take over from another, but only if it is about to be logged.
        if verdict.cause and (verdict.cause == self._cause or self._may_try):
            return None
        if self._ends != ends and self.causes.last_end:
            return self.causes.last_end
        if code := verdict.obstacle:
            return Event("locked", code, REASONS[code])
        return Event("locked", self._cause, ENDS[self._cause])

    def _unlogged_cause(self) -> Code | None:
        cause = self._verdict().cause
        return None if self._lease.is_held and cause == self._cause else cause

    def _open(self) -> bool:
        """Log the cause and take the lease, unless that is done. Say whether the door is open."""
        if not self._unlogged_cause():
            return self._lease.is_held and self._verdict().cause is not None
        self.causes.endings.prove_writable()
        if not (cause := self._verdict().cause):
            return False
        if not (entry := self._commit(Event("unlocked", cause, BEGINNINGS[cause]))):
            self._lease.renew(lambda: Event("locked", "log", REASONS["log"]))
            return False

        def opened() -> None:
            self._cause, self._ends = cause, self.causes.ends
            self._reporter.announce(entry.record)

        if self._lease.take(lambda: self._verdict().cause == cause, opened):
            return True
        self._take_back(entry, self._verdict().obstacle)
        return False

    def _commit(self, event: Event) -> Entry | None:
        entry = Entry(self._reporter.record(event))
        if self._reporter.journal.commit(entry):
            return entry
        self._take_back(entry, "log")
        return None

    def _take_back(self, entry: Entry, code: Code | None) -> None:
        """Correct a logged opening. It did not happen, so nothing may say otherwise."""
        logged = entry.record.event
        reason = f"did not stand open: {REASONS[code] if code else NOT_OPENED}"
        instead = Event("denied" if logged.kind == "remote" else "fault", logged.code, reason)
        record = replace(entry.record, event=instead)
        self._reporter.journal.correct(entry, record)
        self.taken_back += 1
        self._retry_at = self._clock.seconds() + RETRY
        self._reporter.announce(record)
