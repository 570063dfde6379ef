"""What `standing_open` cannot keep for itself: the hold, the first person, and what has ended."""

import threading
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from facevote_access.credentials import Credential, Key, Remote
from facevote_access.decide import decide
from facevote_access.events import Event
from facevote_access.open_messages import LOCKED_IN_CONSOLE, LONGEST_HOLD
from facevote_access.periods import MINUTE, REACH
from facevote_access.rules import Rules
from facevote_access.standing_open import (
    REASONS,
    Facts,
    Verdict,
    barred_by_fire,
    current_period,
    emergency,
    obstacle,
    opening_of,
    standing_open,
)
from facevote_device.gate.current_rules import CurrentRules
from facevote_device.hardware.fire import FireAlarm
from facevote_device.state.endings import EndingsFile
from facevote_device.system.clock import Clock

AFTER_DURESS = 15 * 60.0  # seconds in which no grant makes a first person
LOCKED_DOWN = Event("locked", "locked-down", REASONS["locked-down"])
LOCKED_NOW = Event("locked", "lock-now", LOCKED_IN_CONSOLE)


class Hold(NamedTuple):
    command: Remote
    ends_at: float


class Causes:
    """Any thread may call it. It never waits, and never touches the lock or the disk."""

    def __init__(
        self, rules: CurrentRules, fire: FireAlarm, endings: EndingsFile, clock: Clock
    ) -> None:
        self._rules, self.fire, self.endings, self._clock = rules, fire, endings, clock
        self.ends = 0  # how often holds were ended, so that one on its way can be stopped too
        self.last_end: Event | None = None
        self.last_end_at = float("-inf")
        self._hold: Hold | None = None
        self._came_in: datetime | None = None
        # A wait that a restart cut short begins anew, so that no wrong calendar can shorten it.
        self._duress_at = clock.seconds()
        self._ended_at: float | None = None  # when a period was last ended
        self._fires = 0
        self._evacuation: datetime | None = None
        self._guard = threading.RLock()

    def verdict(self) -> Verdict:
        """Ask the rule. New rules refuse as soon as they are read, and open only once in force."""
        with self._guard:
            newest, now = self._rules.newest(), self._clock.known_time()
            self._follow(newest, now)
            facts = self._facts(now)
            verdict = standing_open(newest, now, facts)
            return standing_open(self._rules.in_force, now, facts) if verdict.cause else verdict

    def follow(self) -> None:
        """Take in rules that have just come into force. Newer ones may be waiting already."""
        with self._guard:
            now = self._clock.known_time()
            if self._rules.in_force.is_locked_down:
                self.end_all(LOCKED_DOWN)
            self._follow(self._rules.newest(), now)

    def end_all(self, why: Event) -> None:
        """End the hold, the period and any release."""
        with self._guard:
            self._end_hold(why)
            self._end_period()
            self._remember(is_release_ended=not self.fire.is_seen_inactive)
            if until := opening_of(self._rules.newest()).evacuation_until:
                self._remember(evacuation=until)

    def refusal_of_hold(self, command: Remote) -> Event | None:
        now = self._clock.known_time()
        for rules in (self._rules.newest(), self._rules.in_force):
            if not (decision := decide(rules, command, now)).unlocks:
                return decision.event
            if code := obstacle(rules, now):
                return Event("denied", "hold", f"not held open: {REASONS[code]}")
        return self.refusal_in_a_fire()

    def refusal_in_a_fire(self) -> Event | None:
        is_fire = self.fire.since is not None
        code = barred_by_fire(self._rules.newest(), self._clock.known_time(), is_fire)
        return Event("denied", code, "this door stays locked until the all-clear") if code else None

    def begin_hold(self, hold: Hold, ends: int) -> bool:
        """Take the hold, unless something has ended holds since their count was `ends`."""
        with self._guard:
            if ends == self.ends:
                self._hold = hold
            return ends == self.ends

    def drop_hold(self) -> None:
        self._hold = None

    def notice_duress(self, credential: Credential) -> None:
        """Whoever is made to type a duress PIN is likely to be seen by the camera next."""
        if isinstance(credential, Key) and credential.digest in self._rules.in_force.keys.duress:
            with self._guard:
                self._duress_at = self._clock.seconds()
                self._remember(is_settling=True)

    def notice_grant(self, grant: Event) -> None:
        """Take note of a grant for which the lock has opened."""
        is_member = grant.kind == "granted" and not (grant.pass_id or grant.is_way_out)
        with self._guard:
            self._follow_duress()
            if is_member and not self.endings.value.is_settling:
                self._came_in = self._clock.known_time()
                self._follow(self._rules.newest(), self._came_in)

    def _facts(self, now: datetime | None) -> Facts:
        ended = self.endings.value
        return Facts(
            self._came_in,
            ended.until,
            ended.evacuation,
            hold_left=self._hold.ends_at - self._clock.seconds() if self._hold else 0,
            is_fire=self.fire.since is not None,
            release_left=self._release_left(now),
        )

    def _release_left(self, now: datetime | None) -> float:
        since, ended = self.fire.since, self.endings.value
        if since is None or ended.is_release_ended:
            return 0
        left = since + LONGEST_HOLD * 60 - self._clock.seconds()
        if now and ended.release_until:
            return min(left, (ended.release_until - now).total_seconds())
        return left

    def _follow(self, rules: Rules, now: datetime | None) -> None:
        self._follow_locking(rules)
        self._follow_fire(rules, now)
        self._follow_release(now)
        self._follow_duress()
        if self._hold and self.refusal_of_hold(self._hold.command):
            self._hold = None
        period = current_period(rules, now) if now and not obstacle(rules, now) else None
        if not (period and self._came_in and period.start <= self._came_in < period.end):
            self._came_in = None
        if now and (rules.site or rules.doubt is None):
            self._date_the_ending(rules, now)

    def _follow_locking(self, rules: Rules) -> None:
        locked_at = opening_of(rules).locked_at
        if locked_at and locked_at != self.endings.value.locked_at:
            self._remember(locked_at=locked_at)
            self.end_all(LOCKED_NOW)
        if rules.is_locked_down:
            self.end_all(LOCKED_DOWN)
        if self.endings.is_failing:  # the last run may have failed to store an ending, too
            self.end_all(Event("locked", "state", REASONS["state"]))

    def _follow_fire(self, rules: Rules, now: datetime | None) -> None:
        """An alarm ends a hold as it begins, and every period for as long as it lasts."""
        count, until = self.fire.count, opening_of(rules).evacuation_until
        is_fire, is_new_fire = self.fire.since is not None, count != self._fires
        code = emergency(rules, now, is_fire or is_new_fire)
        if code and (is_new_fire or (until and until != self._evacuation)):
            self._end_hold(Event("locked", code, REASONS[code]))
        self._fires, self._evacuation = count, until
        # With the time unknown, an evacuation may be long over.
        if code == "fire" or (code and now):
            self._end_period()
        overruled = self.endings.value.evacuation
        if overruled and now and now < overruled and rules.site:
            self._remember(evacuation=until)  # it is the same one, renewed, until an all-clear

    def _follow_release(self, now: datetime | None) -> None:
        """The input releases the door once. Only seeing it inactive allows another release."""
        if self.fire.is_seen_inactive:
            self._remember(is_release_ended=False, release_until=None)
        elif self.fire.since is not None:
            if (left := self._release_left(now)) <= 0:
                self._remember(is_release_ended=True)
            elif now and not self.endings.value.release_until:
                self._remember(release_until=now + timedelta(seconds=left))

    def _follow_duress(self) -> None:
        if self._clock.seconds() - self._duress_at > AFTER_DURESS:
            self._remember(is_settling=False)

    def _end_hold(self, why: Event) -> None:
        self._hold, self.last_end = None, why
        self.last_end_at = self._clock.seconds()
        self.ends += 1

    def _end_period(self) -> None:
        self._ended_at = self._clock.seconds()
        self._remember(is_pending=True)

    def _date_the_ending(self, rules: Rules, now: datetime) -> None:
        """Work out before which moment no period may have begun, if it is to open."""
        until, is_pending = self.endings.value.until, self.endings.value.is_pending
        if until and until > now + timedelta(days=REACH):  # the clock was wrong, then or now
            until, is_pending = None, True
        if is_pending:
            period = current_period(rules, now)
            # Between periods, whole minutes keep a long lock-down from writing at every step.
            end = period.end if period else now.replace(second=0, microsecond=1)
            self._remember(until=max(end, until or end), is_pending=False)
        elif until and self._ended_at is not None:
            ended_at = now - timedelta(seconds=self._clock.seconds() - self._ended_at)
            if ended_at > until + MINUTE:  # the clock was slow then, and has been put right
                self._remember(until=ended_at)

    def _remember(self, **endings: datetime | bool | None) -> None:
        self.endings.value = replace(self.endings.value, **endings)
