"""One outcome for each visit. A pure state machine: looks and time in, outcomes out."""

from collections.abc import Callable, Collection
from dataclasses import replace

from facevote_access.credentials import Face
from facevote_access.events import Event
from facevote_device.vision.visit import (
    LOOKS_TO_GRANT,
    SLOWEST_RECHECK,
    UNSTEADY,
    Visit,
    fail,
    is_another,
    is_late,
    is_owed_one,
    is_same,
    verdict_of,
)

TURNS_A_VISIT = 2  # each is one search, so holding up a print gives a stranger no better chance
STREAK_GAP = 2.0  # seconds after which earlier looks are no evidence
PATIENCE = 8.0  # seconds with no usable frame before a refusal
AWAY = 1.5  # seconds out of sight before someone is granted again
ANYWAY = 3.0  # seconds; two people in one place can differ too little to show as a change
FREE_REFUSALS = 5  # in a row; then each one pauses the door
PAUSES = 2.0, 4.0  # seconds: the first, and the rest. Short, since members wait them out too
FORGIVEN_AFTER = 300.0

SEEN_BADLY = "too-dark", "too-small", "turned-away", "covered", "unsteady"

Outcome = Face | Event  # a credential to present, or news


class Visits:
    def __init__(self, needs_turn: Callable[[Face], bool] = lambda _: False) -> None:
        self._needs_turn = needs_turn
        self._visits: dict[int, Visit] = {}
        self._granted_seen: dict[str, float] = {}
        self._refusals = 0
        self._last_refusal = self._paused_until = float("-inf")

    def update(self, tracks: Collection[int], now: float) -> list[Outcome]:
        """End the visits of all but these tracks, and those whose turn has not come."""
        ended = [self._visits.pop(track) for track in list(self._visits) if track not in tracks]
        late = [visit for visit in self._visits.values() if is_late(visit, now)]
        owed = [*filter(is_owed_one, ended), *late]
        return [outcome for visit in owed for outcome in self._refuse(visit, now)]

    @property
    def is_asking_for_turn(self) -> bool:
        return any(x.named and not (x.has_turned or x.outcome) for x in self._visits.values())

    def is_decided(self, track: int) -> bool:
        return track in self._visits and self._visits[track].outcome is not None

    def was_admitted(self, track: int) -> bool:
        return track in self._visits and self._visits[track].granted is not None

    def saw(self, track: int, now: float, has_stopped: bool, has_changed: bool) -> None:
        visit = self._visits.setdefault(track, Visit(now))
        visit.last_seen = now
        visit.may_be_another |= has_changed and visit.outcome is not None
        if has_stopped and visit.stopped_at is None:
            visit.stopped_at = now
        if visit.granted:
            self._granted_seen[visit.granted] = now

    def saw_turn(self, track: int, followed_since: float, has_turned: bool) -> None:
        visit = self._visits[track]
        visit.followed_since, visit.has_turned = followed_since, has_turned

    def stand_aside(self, track: int) -> None:
        """A face that is not at the door, and was never tried, is a bystander's."""
        if (visit := self._visits.get(track)) and not (
            visit.looks or visit.outcome or visit.follows
        ):
            del self._visits[track]

    def wants_look(self, track: int, now: float) -> bool:
        """A pause holds up no visit that is under way, so all who waited get their turn."""
        visit = self._visits.get(track)
        if not visit or visit.outcome or now < visit.next_look:
            return False
        if visit.named:
            return visit.has_turned and not visit.is_still_named
        return bool(visit.looks) or now >= self._paused_until

    def turn_to_judge(self, track: int, now: float) -> str | None:
        """The member who was named on this track, if the same face has now turned."""
        visit = self._visits[track]
        is_due = visit.has_turned and not visit.outcome and now >= visit.next_look
        return visit.named.person if visit.named and visit.is_still_named and is_due else None

    def wants_recheck(self, track: int, now: float) -> bool:
        visit = self._visits.get(track)
        if not (visit and visit.outcome and now >= max(visit.next_look, self._paused_until)):
            return False
        return visit.may_be_another or not visit.looks or now - visit.last_look >= ANYWAY

    def is_untried(self, track: int) -> bool:
        return not self._visits[track].looks

    def looks_left(self, track: int) -> int:
        """Of the visit's eight. One that was already asked for a turn is not asked again."""
        visit = self._visits[track]
        return visit.looks_left if visit.asked_at is None else 0

    def last_failure(self, track: int) -> Face | None:
        return next(reversed(self._visits[track].failures), None)

    def hinder(self, track: int, flaw: Face, now: float) -> list[Outcome]:
        visit = self._visits[track]
        visit.hindrances[flaw] += 1
        since = max(
            visit.last_look,
            self._paused_until,
            now if visit.stopped_at is None else visit.stopped_at,
        )
        return self._refuse(visit, now) if now - since >= PATIENCE else []

    def look(self, track: int, look: Face, now: float) -> list[Outcome]:
        if not self.wants_look(track, now):
            return []
        visit = self._visits[track]
        if visit.follows and is_same(look, visit.follows):
            visit.outcome, visit.looks = visit.follows, 1
            return []
        is_stale = now - visit.last_look > STREAK_GAP
        is_lost = len(visit.streak) == LOOKS_TO_GRANT  # else it would want no more looks
        if visit.streak and (visit.streak[0].person != look.person or is_stale or is_lost):
            visit.streak.clear()
        visit.looks, visit.last_look = visit.looks + 1, now
        if look.person is None:
            fail(visit, look, now)
        else:
            if not visit.streak:
                visit.streak_began = now
            visit.streak.append(look)
            if len(visit.streak) == LOOKS_TO_GRANT:
                return self._recognised(visit, look.person, now)
        is_hopeless = visit.looks_left + len(visit.streak) < LOOKS_TO_GRANT
        return self._refuse(visit, now) if is_hopeless else []

    def judge_turn(self, track: int, doubt: Face | None, now: float) -> list[Outcome]:
        """The `turn_to_judge` was looked at, which found this doubt or none."""
        visit = self._visits[track]
        assert visit.named
        visit.looks, visit.last_look = visit.looks + 1, now
        if doubt is None:
            visit.outcome, visit.next_look = replace(visit.named, is_solid=True), now
            return [visit.outcome]
        fail(visit, doubt, now)
        visit.turns += doubt.code == UNSTEADY.code
        is_hopeless = visit.turns == TURNS_A_VISIT or visit.looks_left <= 0
        return self._refuse(visit, now) if is_hopeless else []

    def recheck(self, track: int, match: Face, now: float) -> None:
        """A decided visit's face may have changed. Only another face begins another visit."""
        visit = self._visits[track]
        assert visit.outcome
        visit.may_be_another, visit.next_look = False, now + visit.recheck_wait
        visit.recheck_wait, visit.last_look = min(2 * visit.recheck_wait, SLOWEST_RECHECK), now
        if visit.outcome.person and not is_same(match, visit.outcome):
            self._visits[track] = Visit(now, follows=visit.outcome, granted=visit.granted)
        elif not visit.outcome.person and (not visit.looks or is_another(match, visit.outcome)):
            self._visits[track] = Visit(now)

    def admitted(self, track: int, person: str, now: float) -> None:
        self._visits[track].granted, self._granted_seen[person] = person, now
        self._refusals = 0

    def forget_evidence(self) -> None:
        """A member who was named may since have been renamed or erased."""
        for visit in self._visits.values():
            visit.streak.clear()
            visit.named = None

    def recheck_all(self) -> None:
        """A new model may know someone who is still waiting."""
        for visit in self._visits.values():
            visit.may_be_another |= visit.outcome is not None

    def begin_again(self, now: float) -> None:
        """A face is wanted, so one that was named earlier need not step away."""
        self._granted_seen.clear()
        for track, visit in self._visits.items():
            if visit.outcome and visit.outcome.person:
                self._visits[track] = Visit(now)

    def reconsider(self, would_pass: Callable[[Face], bool], now: float) -> None:
        """Something has changed for the better, so whoever it had refused need not step away."""
        for track, visit in self._visits.items():
            if visit.outcome and not visit.granted and would_pass(visit.outcome):
                self._visits[track] = Visit(now)

    def _recognised(self, visit: Visit, person: str, now: float) -> list[Outcome]:
        # The look with the most against it speaks for the three.
        worst = min(
            reversed(visit.streak), key=lambda look: (look.code == "face", look.is_by_infrared)
        )
        named = replace(worst, score=min(look.score or 0.0 for look in visit.streak))
        visit.granted, visit.next_look = None, now
        if visit.began - self._granted_seen.get(person, float("-inf")) < AWAY:  # they never left
            visit.outcome, visit.granted, self._granted_seen[person] = named, person, now
            return []
        if not self._needs_turn(named):
            visit.outcome = named
            return [named]
        visit.named, visit.spare_looks = named, visit.spare_looks + LOOKS_TO_GRANT
        visit.asked_at = now if visit.asked_at is None else visit.asked_at
        visit.failures.clear()
        return []

    def _refuse(self, visit: Visit, now: float) -> list[Outcome]:
        verdict, before = verdict_of(visit), visit.follows
        if before and verdict.code in SEEN_BADLY and verdict.nearest in (None, before.person):
            visit.outcome, visit.looks = before, 1
            return []
        visit.outcome, visit.granted = verdict, None
        if not visit.looks:  # nothing was tried, so there is nothing to slow down
            return [visit.outcome]
        self._refusals = 1 + (self._refusals if now - self._last_refusal < FORGIVEN_AFTER else 0)
        self._last_refusal = now
        if self._refusals < FREE_REFUSALS or now < self._paused_until:
            return [visit.outcome]
        pause = PAUSES[self._refusals > FREE_REFUSALS]
        self._paused_until = now + pause
        reason = f"{self._refusals} refusals in a row: {pause:g} s pause"
        return [visit.outcome, Event("throttled", "many-refusals", reason)]
